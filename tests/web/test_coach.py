"""The slip, playing on from it, and being told in practice that a game is lost."""

from types import SimpleNamespace

import pytest
from playwright.async_api import expect

from tests.support.data import ENDINGS
from tests.support.slips import KNOWN, novices_slip
from tests.web.tab import SMALL_PHONE


@pytest.fixture(scope="module")
def slip():
    return novices_slip()


@pytest.fixture
async def loser(slip, server, connect, open_tab):
    """Fox at the result of a sprint that Fox slipped in, and the board just before the slip."""
    sound, losing = slip
    owl = await connect(server, "Owl")
    room = await owl.do("create", countdown=0, **KNOWN)
    fox = await open_tab(f"{server.http_url}/r/{room['code']}", device=SMALL_PHONE)
    await fox.page.evaluate("localStorage.setItem('milligan:1:/', '{\"auto\": false}')")
    await fox.accept("Fox")
    await owl.do("start")
    await owl.expect("board")
    await owl.play(*sound)
    owl.forget_unread()
    await owl.do("join", code=room["code"])
    before = SimpleNamespace(**await owl.expect("board"))
    await owl.do("resign")
    await expect(fox.cards).to_have_count(104)
    await fox.type_exactly([*sound, *losing])
    await expect(fox.page.locator("#table .waiting")).to_have_count(0)
    await fox.press("Menu", "Resign", "Resign")
    return fox, before


async def table_shows(tab, board):
    for number, column in enumerate(board.columns, 1):
        cards = tab.page.locator(f'#table [data-pile="{number}"] .card')
        await expect(cards).to_have_count(len(column))
        assert await cards.evaluate_all("(all) => all.map((card) => card.dataset.card)") == column


async def test_a_result_shows_the_slip_and_the_coach_leads_back_to_it(slip, loser):
    (sound, losing), (fox, before) = slip, loser
    await fox.press("Where it slipped")
    await fox.sees(f"Your move {len(sound) + 1} lost the game.")
    await fox.sees("Better: ")
    arrows = fox.page.locator(".arrows path")
    await expect(arrows).to_have_class(["slipped", "better"])
    await fox.page.keyboard.press("End")
    await fox.sees("The end, with 104 cards up")
    await expect(arrows).to_have_count(0)

    await fox.press("Play from the slip")
    await table_shows(fox, before)
    table = await fox.page.locator("#table").bounding_box()
    await fox.type_exactly(losing)
    await expect(fox.button("Go back 3 moves")).to_be_in_viewport(ratio=1)
    assert await fox.page.locator("#table").bounding_box() == table
    await fox.press("Go back 3 moves")
    await table_shows(fox, before)
    await expect(fox.page.locator("#lost")).to_be_hidden()

    await fox.type_exactly(losing[:1])
    await fox.press("Stop telling me")
    await expect(fox.page.locator("#lost")).to_be_hidden()
    await fox.press("Menu", "Resign", "Resign", "Try again")
    await table_shows(fox, before)
    await fox.press("Menu")
    await expect(fox.page.get_by_label("Coach")).not_to_be_checked()
    await fox.press("Back to the table")

    await fox.type_exactly(losing[:1])
    await fox.press("Hint")
    await fox.sees("no move wins from here")
    await fox.type_exactly(losing[1:])
    await fox.press("Go back")
    await table_shows(fox, before)


async def test_the_record_leads_to_the_slip_and_a_replay_marks_it(slip, loser):
    (sound, _), (fox, before) = slip, loser
    await fox.press("Leave", "Your record", "Play from the slip")
    await table_shows(fox, before)

    await fox.press("Menu", "Leave the room", "Leave", "Your record")
    await fox.press("Replay: Sprint · Miss Milligan")
    await expect(fox.page.locator("#replay-mark")).to_be_visible()
    await fox.page.get_by_role("slider").fill(str(len(sound)))
    await fox.sees("Better: ")
    await fox.press("Previous move", "Play from here")
    await fox.sees("Play on from here")
    await fox.type_exactly(sound[-1:])
    await table_shows(fox, before)


async def test_where_undo_does_not_reach_going_back_starts_a_game_from_there(race, owl):
    ending = min((game for game in ENDINGS if game["dead"]), key=lambda game: len(game["moves"]))
    fox = await race(variant=ending["variant"], seed=ending["seed"])
    await owl.resign()
    await fox.switch_auto_play_off()
    await fox.press("Menu", "Resign", "Resign", "Watch the replay", "Play from here")
    await fox.sees("Play on from here")
    await fox.type_exactly(ending["moves"])
    await fox.sees("can no longer be won")
    await expect(fox.page.locator("#deal")).to_be_disabled()

    await fox.page.keyboard.press("b")

    await expect(fox.page.locator("#deal")).to_be_enabled()
    await expect(fox.page.locator("#lost")).to_be_hidden()


async def test_a_deal_can_be_the_slip_and_playing_on_leaves_a_way_back_to_the_room(race, owl):
    fox = await race()
    await owl.resign()
    await fox.switch_auto_play_off()
    await fox.type_exactly(["d"] * 12)
    await expect(fox.cards).to_have_count(104)
    await fox.press("Menu", "Resign", "Resign", "Where it slipped")
    await fox.sees("You: deal a row")
    await expect(fox.page.locator(".arrows path")).to_have_class(["slipped", "better"])

    await fox.press("Play from here")
    await fox.sees("Play on from here")
    await fox.press("Menu", "Resign", "Resign", "Leave")
    await owl.rematch()
    await fox.page.get_by_role("button", name="Return to room").click()
    await fox.sees("Owl starts the race")
