"""`axe-core` finds no serious or critical fault on any screen, on a phone or a laptop."""

from pathlib import Path

import pytest
from playwright.async_api import expect

from tests.support.clubs import DAY, club_of, play, start_contest
from tests.support.data import ENDINGS, sprint_of
from tests.support.slips import KNOWN, novices_slip
from tests.web.conftest import chromium, open_tab  # noqa: F401
from tests.web.tab import LAPTOP, PHONE

pytestmark = pytest.mark.timeout(600)

AXE = Path(__file__).parents[2] / "client" / "node_modules" / "axe-core" / "axe.min.js"
FAULTS = """async () => (await axe.run({resultTypes: ["violations"]})).violations
    .filter(({impact}) => ["serious", "critical"].includes(impact))
    .flatMap(({id, nodes}) => nodes.map(({target}) => `${id} at ${target}`))"""


@pytest.fixture
def audit():
    """`await audit(tab, text)` waits for the screen that has the text. Faults fail the test."""
    faults = []

    async def audit(tab, text):
        await tab.sees(text)
        if not await tab.page.evaluate("'axe' in window"):
            await tab.page.evaluate(AXE.read_text())
        for device in (LAPTOP, PHONE):
            await tab.page.set_viewport_size(device["viewport"])
            faults.extend(f"{text}: {fault}" for fault in await tab.page.evaluate(FAULTS))

    yield audit
    assert not faults, "\n".join(faults)


@pytest.fixture
def visit(server, open_tab):  # noqa: F811
    return lambda path="", **options: open_tab(f"{server.http_url}/{path}", **options)


async def test_the_front_page_and_all_that_it_leads_to(server, visit, audit):
    await server.stock_sprints("1")
    fox = await visit()
    await fox.give_name("Fox")
    await audit(fox, "Quick match")
    await fox.press("How to play")
    await audit(fox, "Got it")
    await fox.press("Learn by playing, in two minutes")
    await audit(fox, "Send up the 9 of diamonds")
    await fox.press("Skip", "Your devices", "Get a link code")
    await audit(fox, "Good once")
    await fox.page.go_back()
    await fox.press("Daily challenge and leaderboards", "Play today\u2019s deal")
    await audit(fox, "Start the daily?")
    await fox.press("Start", "Menu", "Resign", "Resign")
    await audit(fox, "of 1 so far")
    await fox.press("Leaderboard")
    await audit(fox, "1 player")
    await fox.press("Other games")
    await fox.page.locator("#quick").click()
    await audit(fox, "Bots fill the room")
    await audit(await visit("r/K7"), "names no room")


async def test_a_night_and_what_it_leaves(server, connect, visit, audit):
    await server.stock_sprints("1")
    owl = await connect(server, "Owl")
    room = await owl.do("create", format="sprint", rounds=1, listed=True, countdown=60)
    elk, screen = await visit("#rooms"), await visit(f"tv/{room['code']}")
    await audit(elk, "1 player")
    fox = await visit(f"r/{room['code']}")
    await audit(fox, "You are invited")
    await fox.accept("Fox")
    await owl.do("say", text="Hello")
    await audit(fox, "Owl starts the race")
    await audit(screen, "2 players here")
    guest = (await owl.expect("room", where=lambda room: len(room["players"]) == 2))["players"][1]
    await owl.do("hand_over", player=guest["id"])
    await audit(fox, "Start the night")
    await fox.press("Start the night")
    await audit(fox, "First to put all 104")
    await server.advance(60)
    await owl.expect("board")
    await audit(fox, "to go")
    await audit(screen, "Time left")
    await elk.page.goto(f"{server.http_url}/r/{room['code']}#watch")
    await audit(elk, "You are watching")
    await fox.press("Menu")
    await audit(fox, "Back to the table")
    await fox.press("Who is here")
    await audit(fox, "Make host")
    await fox.press("Close", "Menu", "Talk")
    await audit(fox, "Back to the race")
    await fox.press("Back to the race", "Menu", "Resign", "Resign")
    await audit(fox, "Your run is over")
    await owl.play(*sprint_of()[1])
    await audit(fox, "Owl wins the night")
    await audit(screen, "Owl wins the night")
    await fox.press("Watch the replay")
    await audit(fox, "move 0 of")
    await fox.press("Close", "Leave", "Your record")
    await audit(fox, "Your rating is")
    await fox.press("Back", "Ratings")
    await audit(fox, "Your rating is")


async def test_a_club_and_its_contests(server, connect, visit, audit):
    await server.stock(*"1" * 6)
    owl, elk = await connect(server, "Owl"), await connect(server, "Elk")
    club = await club_of(owl, elk)
    fox = await visit(f"#club={club['invite']}")
    await audit(fox, "You are invited to a club")
    await fox.give_name("Fox")
    await fox.press("Join the club")
    await audit(fox, "An organiser starts them")
    members = (await owl.do("club", id=club["id"]))["members"]
    await owl.do("edit_club", club=club["id"], appoint=members[-1]["id"])
    league = await start_contest(owl, club, rounds=2, every=DAY)
    await start_contest(owl, club, "new_cup", name="Plate", window=2 * DAY)
    await play(owl, league["events"][0]["id"], 1)
    await fox.page.reload()
    await fox.unfold("Members")
    await fox.unfold("Deadlines")
    await audit(fox, "Subscribe on this device")
    await fox.press("Start a league")
    await fox.unfold("More choices")
    await audit(fox, "First round opens")
    await fox.press("Cancel")
    await fox.page.get_by_role("link", name="Plate").first.click()
    await audit(fox, "The draw")
    await fox.follow("The club", "Your clubs")
    await audit(fox, "A new club")
    await fox.follow("Front page")
    await audit(fox, "You have not played")
    await fox.follow("Winter")
    await fox.unfold("Remind")
    await audit(fox, "A point for playing")
    await fox.follow("Round 1")
    await fox.unfold("Extend")
    await audit(fox, "yet to play")
    await fox.press("Play", "Start", "Menu", "Resign", "Resign")
    await audit(fox, "You are 2nd of 2")


async def test_a_dead_end_and_a_seat_that_was_taken(owl, visit, audit):
    ending = min((game for game in ENDINGS if game["dead"]), key=lambda game: len(game["moves"]))
    room = await owl.create(variant=ending["variant"], seed=ending["seed"], countdown=0)
    fox = await visit(f"r/{room.code}")
    await fox.accept("Fox")
    await owl.start()
    await fox.sees("Tap a card")
    await fox.switch_auto_play_off()
    await fox.type_exactly(ending["moves"])
    await audit(fox, "A dead end")
    await visit(f"r/{room.code}", beside=fox)
    await audit(fox, "You are playing elsewhere")


async def test_a_slip_and_a_lost_practice_game(owl, visit, audit):
    sound, losing = novices_slip()
    room = await owl.create(countdown=0, **KNOWN)
    fox = await visit(f"r/{room.code}")
    await fox.page.evaluate("localStorage.setItem('milligan:1:/', '{\"auto\": false}')")
    await fox.accept("Fox")
    await owl.start()
    await owl.resign()
    await fox.sees("to go")
    await fox.type_exactly([*sound, *losing])
    await expect(fox.page.locator("#table .waiting")).to_have_count(0)
    await fox.press("Menu", "Resign", "Resign", "Where it slipped")
    await audit(fox, "lost the game")
    await fox.press("Play from here")
    await fox.sees("Play on from here")
    await fox.type_exactly(losing)
    await audit(fox, "can no longer be won")
