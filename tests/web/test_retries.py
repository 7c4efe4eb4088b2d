"""What the page does when the server fails it."""

import json

import pytest
from playwright.async_api import expect

from milligan_protocol import limits
from tests.web.tab import LAN_HOST

CHANGES = {"create", "configure", "add_bot", "remove", "start", "resign", "rematch", "forget"}


async def refuse_each_change_at_first(tab):
    """Returns the requests that the page sends. A change gets `unavailable`, and then through."""
    sent = []

    def relay(route):
        server = route.connect_to_server()

        def pass_on(frame):
            request = json.loads(frame)
            sent.append(request)
            if request["t"] in CHANGES and [r["t"] for r in sent].count(request["t"]) % 2:
                refusal = {"t": "error", "code": "unavailable", "message": "Away.", "retry_ms": 1}
                route.send(json.dumps(refusal | {"ref": request["ref"]}))
            else:
                server.send(frame)

        route.on_message(pass_on)

    await tab.page.route_web_socket("**", relay)
    return sent


async def test_each_change_has_its_own_once_and_keeps_it_on_a_retry(server, open_tab):
    await server.stock("1", "2")
    fox = await open_tab("about:blank")
    sent = await refuse_each_change_at_first(fox)
    await fox.page.goto(f"http://{LAN_HOST}:{server.port}")
    assert await fox.page.evaluate("isSecureContext") is False
    await fox.give_name("Fox")
    await fox.choose_race("Classic")
    await fox.press("Host a race")
    await fox.page.get_by_label("Undo").click()
    await fox.press("Add a bot", "Remove Regular bot")
    await expect(fox.page.locator("#seats li")).to_have_count(1)
    await fox.press("Start the race")
    await expect(fox.page.locator("#countdown")).to_be_visible()
    await server.advance(5)
    await fox.press("Deal", "Menu", "Resign", "Resign", "Rematch", "Leave the room")
    await fox.press("Your record", "Remove my record", "Remove")
    await fox.sees("has been removed")

    marked = [(request["t"], request["once"]) for request in sent if "once" in request]
    assert {name for name, _ in marked} == CHANGES
    assert marked[::2] == marked[1::2]
    assert len({once for _, once in marked}) == len(CHANGES)
    assert max(len(once) for _, once in marked) <= limits.ONCE_LENGTH


@pytest.mark.parametrize(
    ("button", "content"),
    [("Your record", "No finished games yet"), ("Daily challenge and leaderboards", "no results")],
)
async def test_a_screen_that_fails_to_load_says_so_and_fills_when_the_server_is_back(
    server, start_server, open_tab, button, content
):
    fox = await open_tab(server.http_url)
    await expect(fox.button(button)).to_be_visible()
    await server.stop()
    await fox.press(button)
    await fox.sees("cannot be reached. Trying again")

    await start_server(port=server.port)

    await fox.sees(content)
    await expect(fox.page.locator("#load-failed")).to_be_empty()
    fox.forgive_refused_connections()
