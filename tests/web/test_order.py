"""What is at stake, who is in a race and on its tables, and the host's say outside the lobby."""

import asyncio

from playwright.async_api import expect

from tests.support.nights import play_round
from tests.support.servers import STOCKED
from tests.support.wire import all_resign, gather_in_room
from tests.web.tab import PHONE, SMALL_PHONE


async def host_in(tab, owl):
    """Seat Fox in Owl's room, as its host."""
    await tab.accept("Fox")
    room = await owl.expect("room", lambda room: room["players"][-1]["name"] == "Fox")
    await owl.do("hand_over", player=room["players"][-1]["id"])


async def test_the_stakes_and_the_cost_of_ending_are_told_first(server, connect, open_tab):
    await server.stock("1", "2")
    owl = await connect(server, "Owl")
    room = await owl.do("create", countdown=60, **STOCKED)
    fox = await open_tab(f"{server.http_url}/r/{room['code']}")
    await host_in(fox, owl)
    stakes = (await owl.expect("room", lambda room: room["stakes"]["rated"]))["stakes"]["text"]
    await expect(fox.page.locator("#lobby-stakes")).to_have_text(stakes)

    await fox.press("Start the race", "Menu", "End the race for everyone")
    await fox.sees("costs nothing")
    await fox.press("End the race")
    await fox.sees("The race was called off")
    await expect(fox.button("Watch the replay")).to_be_hidden()

    await fox.press("Rematch", "Start the race")
    await expect(fox.page.locator("#countdown")).to_be_visible()
    await server.advance(60)
    await owl.expect("board")
    await owl.play("8f")
    await fox.press("Menu", "End the race for everyone")
    await fox.sees("Whoever you stop loses nothing")


async def test_a_newcomer_to_a_countdown_is_not_counted_down(server, owl, open_tab):
    room = await owl.create(seed="1", countdown=60)
    await owl.start()
    fox = await open_tab(f"{server.http_url}/r/{room.code}")
    await fox.accept("Fox")

    await fox.sees("You are in the next race.")
    await expect(fox.page.locator("#countdown")).to_be_hidden()
    await expect(fox.page.locator("#rivals .name")).to_have_text(["Owl"])


async def test_a_series_keeps_whoever_sat_out_and_a_night_asks_before_it_drops_the_points(
    server, connect, open_tab
):
    owl, elk, wren = [await connect(server, name) for name in ("Owl", "Elk", "Wren")]
    room = await gather_in_room(owl, elk, wren, seed="1")
    await owl.do("start")
    await play_round(1, {wren: 3, owl: 2, elk: 1})
    await wren.do("leave")
    await owl.do("rematch")
    await owl.do("configure", seed="1")
    await owl.do("start")
    await play_round(2, {elk: 2, owl: 1})
    fox = await open_tab(f"{server.http_url}/r/{room['code']}", device=PHONE)
    await host_in(fox, owl)

    rows = fox.page.locator("#series-rows tr")
    await expect(rows).to_have_count(3)
    await expect(rows.filter(has_text="Wren").locator("td")).to_have_text(
        ["1st", "Wren", "31 first"]
    )
    await expect(rows.last.locator("td")).to_have_text(["3rd", "Owl", "30 firsts"])

    await fox.press("Rematch")
    await fox.page.get_by_role("combobox", name="Rounds").select_option("3 rounds")
    await fox.press("Start the night")
    await fox.sees("A night begins from 0")


async def test_between_rounds_talk_is_in_reach_and_the_host_keeps_order(server, connect, open_tab):
    await server.stock("1", "2")
    owl, *crowd = await asyncio.gather(*(connect(server, f"Racer {n}") for n in range(19)))
    room = await gather_in_room(owl, *crowd, rounds=2, pause=600, **STOCKED)
    fox = await open_tab(f"{server.http_url}/r/{room['code']}", device=SMALL_PHONE)
    await host_in(fox, owl)
    await fox.press("Start the night")
    await fox.sees("and 17 more")
    await fox.press("Menu", "Resign", "Resign")
    await expect(fox.page.locator("#rivals .mine .place")).to_be_visible()
    await expect(fox.page.locator("#rivals .mine .place")).to_have_text("1st")
    assert await fox.page.locator("#rivals .name span").evaluate_all(
        "(names) => names.every((name) => name.scrollWidth <= name.clientWidth)"
    )
    await all_resign(owl, *crowd)
    await fox.sees("After 1 round")
    assert (await fox.page.locator("#talk").bounding_box())["y"] < 2 * 568
    await fox.page.locator("#night-table-all").click()
    await expect(fox.page.locator("#night-table-rows tr:visible")).to_have_count(20)

    heckler = await connect(server, "Heckler")
    await heckler.do("watch", code=room["code"])
    await fox.press("Who is here, and the room\u2019s link")
    await expect(fox.page.locator("#people-link")).to_have_value(fox.page.url)
    await fox.press("Remove Heckler", "Remove")
    await heckler.expect("left", reason="removed")
    await fox.press("Make host: Racer 0", "Hand over")
    await owl.expect("room", host=owl.id, phase="finished")
