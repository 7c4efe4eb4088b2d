"""`/tv/CODE`, which nobody touches once it is open."""

import asyncio
import json

import pytest
import segno
from playwright.async_api import expect

from tests.support.data import sprint_of
from tests.support.proxy import TcpProxy
from tests.support.wire import gather_in_room, start, start_race

TELEVISION = {"viewport": {"width": 1920, "height": 1080}}
RESULT_MS = 8000
DARK_SQUARES = """(path, size) => Array.from({length: size}, (_, y) =>
    Array.from({length: size}, (_, x) => +path.isPointInFill(new DOMPoint(x + 0.5, y + 0.5))))"""
BOXES = "(rows) => rows.map((row) => row.getBoundingClientRect().toJSON())"


@pytest.fixture
def open_screen(open_tab):
    async def open_screen(address, room, **options):
        screen = await open_tab("about:blank", device=TELEVISION, **options)
        await screen.page.clock.install()
        await screen.page.goto(f"{address}/tv/{room['code']}")
        screen.names = screen.page.locator("#rows .label")
        return screen

    return open_screen


async def test_it_follows_a_night_from_the_qr_code_to_the_podium(server, connect, open_screen):
    await server.stock_sprints("1", "2")
    fox, owl = [await connect(server, name) for name in ("Fox", "<i>Owl</i>")]
    room = await gather_in_room(fox, owl, format="sprint", rounds=2, pause=3)
    screen = await open_screen(f"{server.http_url}/games", room)
    await expect(screen.names).to_have_text(["Fox", "<i>Owl</i>"])
    code = segno.make(f"{server.http_url}/games/r/{room['code']}", micro=False, mask=2).matrix
    drawn = await screen.page.locator("#qr path").evaluate(DARK_SQUARES, len(code))
    assert drawn == [list(row) for row in code]

    await start(fox, owl)
    await fox.do("hold")
    line = sprint_of(seed="1")[1]
    ack = (await fox.play(*line[:30]))[-1]
    await expect(screen.page.locator("#rows .value").first).to_have_text(str(ack["foundation"]))
    await owl.play(*line[:-1])
    await screen.sees("<i>Owl</i> takes the lead!")
    await expect(screen.names).to_have_text(["<i>Owl</i>", "Fox"])
    await fox.do("react", reaction="wow")
    await screen.sees("😮")
    await owl.play(line[-1])
    await screen.sees("<i>Owl</i> finishes 1st")
    await screen.sees("Last chance")
    await fox.do("resign")
    await screen.sees("After round 1 of 2")
    await screen.sees("The host is holding the next round.")
    await expect(screen.page.locator("#rows .value")).to_have_text(["2", "1"])

    await start(fox, owl)
    await screen.sees("The last round")
    await owl.play(*sprint_of(seed="2")[1])
    await fox.do("resign")
    await screen.sees("<i>Owl</i> wins!")
    await screen.page.clock.fast_forward(RESULT_MS)
    await screen.sees("<i>Owl</i> wins the night!")
    steps = screen.page.get_by_role("list", name="Podium").get_by_role("listitem")
    await expect(steps).to_contain_text(["Owl</i>1st4 pts", "Fox2nd2 pts"])
    assert len(fox.received("room")[-1]["players"]) == 2
    assert screen.page.url.endswith(f"/games/tv/{room['code']}")


async def test_after_a_rematch_the_series_table_follows_the_result(server, connect, open_screen):
    fox, owl = await connect(server, "Fox"), await connect(server, "Owl")
    screen = await open_screen(server.http_url, await start_race(fox, owl))
    await screen.sees("12 rows left")
    await fox.do("end")
    await screen.sees("Nobody scored")
    await fox.do("rematch")
    await fox.do("configure", seed="2")
    await screen.sees("Scan to join")
    await start(fox, owl)
    await owl.play("8f")
    await fox.do("end")
    await screen.sees("Owl wins!")
    await screen.page.clock.fast_forward(RESULT_MS)
    await screen.sees("After 2 races")
    await expect(screen.names).to_have_text(["Owl", "Fox"])


async def test_a_full_room_fits_and_namesakes_keep_their_numbers(server, connect, open_screen):
    racers = await asyncio.gather(*(connect(server, "W" * 24) for _ in range(64)))
    screen = await open_screen(server.http_url, await start_race(*racers, seed="1"))
    await expect(screen.names).to_have_count(64)
    rows = await screen.page.locator("#rows li").evaluate_all(BOXES)
    numbers = await screen.page.locator("#rows .number").evaluate_all(BOXES)
    assert len({(row["x"], row["y"]) for row in rows}) == 64
    assert sum(number["width"] > 0 for number in numbers) >= 63
    for row, number in zip(rows, numbers, strict=True):
        assert number["right"] <= row["right"] <= 1920
        assert (row["bottom"] <= 1080, row["height"] >= 40) == (True, True)


async def test_it_catches_up_after_a_cut_and_says_when_the_room_is_gone(
    server, connect, open_screen
):
    fox = await connect(server, "Fox")
    room = await gather_in_room(fox, seed="1")
    async with TcpProxy(server.port) as proxy:
        screen = await open_screen(f"http://127.0.0.1:{proxy.port}", room)
        await expect(screen.names).to_have_text(["Fox"])
        proxy.cut()
        await (await connect(server, "Owl")).do("join", code=room["code"])
        await expect(screen.names).to_have_text(["Fox", "Owl"])
        await screen.page.goto(f"{server.http_url}/tv/222-222/")
    await screen.sees("Cannot show room 222-222")


async def test_it_waits_to_be_let_in_and_then_starts_by_itself(
    start_server, connect, open_screen, open_tab
):
    server = await start_server(password="sesame")
    fox = await connect(server, "Fox", password="sesame")
    screen = await open_screen(server.http_url, await gather_in_room(fox, seed="1"))
    await screen.sees("Give the password in another tab of this browser.")
    other = await open_tab(f"{server.http_url}/", beside=screen)
    memory = json.dumps({"name": "Fox", "token": fox.token, "password": "sesame"})
    await other.page.evaluate("(memory) => localStorage.setItem('milligan:1:/', memory)", memory)
    await expect(screen.names).to_have_text(["Fox"])
    await start(fox)  # The host's own browser has not taken the host's seat.
    await screen.sees("Time left")


async def test_a_members_server_says_whom_to_ask(start_server, open_screen):
    server = await start_server(members_only=True)
    screen = await open_screen(server.http_url, {"code": "K7MQ4X"})
    await screen.sees("for its members only")
    await screen.sees("Open your invitation in another tab")
