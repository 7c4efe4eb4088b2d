"""The host's controls: seeds, ghosts, bots and the role itself."""

import pytest
from playwright.async_api import expect

from tests.support.waiting import until
from tests.web.tab import PHONE


@pytest.fixture
async def host(server, owl, open_tab):
    """Fox's tab, as the host of a lobby in which Owl sits."""
    await server.stock("2", "3")
    fox = await open_tab(server.http_url, device=PHONE)
    await fox.give_name("Fox")
    await fox.choose_race("Classic")
    await fox.press("Host a race")
    await fox.page.wait_for_url("**/r/*")
    await owl.join(fox.page.url.rpartition("/")[2])
    return fox


async def type_seed(tab, seed):
    await tab.page.get_by_label("Seed").fill(seed)
    await tab.page.get_by_label("Seed").press("Enter")


async def test_a_doubtful_seed_is_asked_about_and_goes_only_when_the_host_says(host, owl):
    await type_seed(host, "friday\u00a0")
    await host.press("As typed")
    await until(lambda: owl.room.seed == "friday\u00a0")
    await type_seed(host, "pysol 617")
    await host.press("Yes")
    await until(lambda: owl.room.seed == "pysol:617")

    await host.page.locator("#set-variant").select_option("Millie")
    await until(lambda: owl.room.variant == "millie")
    assert owl.room.seed == "pysol:617"
    await host.page.locator("#set-variant").select_option("Miss Milligan")

    difficulty = host.page.get_by_label("Difficulty")
    await difficulty.select_option("Easy")
    await host.sees("The seed will be dropped")
    await host.press("Cancel")
    await expect(difficulty).to_have_value("any")
    assert owl.room.seed == "pysol:617"
    await difficulty.select_option("Easy")
    await host.press("Change it")
    await until(lambda: owl.room.seed is None)
    await expect(host.page.get_by_label("Seed")).to_have_value("")


async def test_a_cleared_seed_brings_a_secret_deal(host, owl):
    await type_seed(host, "friday")
    await until(lambda: owl.room.seed == "friday")

    await type_seed(host, " ")

    await until(lambda: owl.room.seed is None)
    await host.sees("A secret deal")


async def test_start_waits_for_the_typed_seed_and_stops_at_a_refused_one(host, owl):
    seed = host.page.get_by_label("Seed")
    await seed.fill("pysol:abc")
    for _ in range(2):
        await host.press("Start the race")
        await host.sees("A PySolFC seed is")
        await expect(seed).to_be_focused()
    await expect(seed).to_have_value("pysol:abc")

    await seed.fill("friday")
    await host.press("Start the race")

    await until(lambda: owl.room.phase == "countdown")
    assert owl.room.seed == "friday"


async def test_ghosts_leave_only_when_the_host_agrees(server, owl, open_tab):
    room = await owl.create(seed="1", countdown=0)
    await owl.start()
    await owl.wait_for_board()
    await owl.resign()
    await owl.wait_for_result()
    fox = await open_tab(f"{server.http_url}/c/{room.race}")
    await fox.give_name("Fox")
    await fox.press("Host it for several")
    await fox.sees("A ghost replays")
    game, seats = fox.page.locator("#set-variant"), fox.page.locator("#seats .name")
    await expect(seats).to_have_count(2)

    await game.select_option("Millie")
    await fox.sees("so they will leave")
    await fox.press("Cancel")
    await expect(game).to_have_value("miss-milligan")
    await expect(seats).to_have_count(2)

    await game.select_option("Millie")
    await fox.press("Change it")
    await expect(seats).to_have_text(["Fox"])


@pytest.mark.parametrize("which", [0, 1])
async def test_a_double_tap_on_a_bots_cross_removes_that_bot_alone(host, owl, which):
    for count in (3, 4):
        await host.press("Add a bot")
        await expect(host.page.locator("#seats li")).to_have_count(count)
    cross = host.page.locator("#seats .remove:visible").nth(1 + which)
    await cross.scroll_into_view_if_needed()
    box = await cross.bounding_box()
    spot = box["x"] + box["width"] / 2, box["y"] + box["height"] - 2

    seats = expect(host.page.locator("#seats li"))
    await host.double_tap(*spot, gap=0.25, between=lambda: seats.to_have_count(3))

    await host.page.get_by_label("Undo").click()  # Answered after whatever the taps sent.
    await until(lambda: not owl.room.undo)
    assert len(owl.room.players) == 3


async def test_the_role_is_lent_comes_back_and_can_be_handed_over(server, host, open_tab):
    await host.press("Make host: Owl", "Hand over")
    await host.sees("Owl is the host.")
    await expect(host.button("Start the race")).to_be_hidden()

    await host.press("Leave the room", "Host a race")
    await expect(host.button("Start the race")).to_be_visible()
    link = host.page.url
    elk = await open_tab(link)
    await elk.accept("Elk")
    await host.page.goto("about:blank")
    await elk.sees("offline")
    await server.advance(31)
    await elk.sees("You are the host until Fox is back.")
    await expect(elk.button("Remove Fox")).to_be_hidden()

    await host.page.goto(link)

    await expect(host.page.locator("#notice")).to_have_text("You are the host.")
    await elk.sees("Fox is the host.")
    await expect(host.button("Start the race")).to_be_visible()


async def test_the_host_is_told_who_is_offline_and_they_race_if_back_in_time(
    server, host, owl, open_tab
):
    link = host.page.url
    elk = await open_tab(link)
    await elk.accept("Elk")
    await elk.page.goto("about:blank")
    await host.sees("offline")
    await host.press("Start the race")
    await host.sees("Start without Elk?")
    assert owl.room.phase == "lobby"

    await host.press("Start")
    await until(lambda: owl.room.phase == "countdown")
    await elk.page.goto(link)
    await expect(elk.page.locator("#countdown")).to_be_visible()
    await server.advance(5)

    await expect(elk.cards).to_have_count(8)
