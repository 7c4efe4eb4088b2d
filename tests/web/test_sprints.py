"""Sprints, and standings that tell one story. The start is cut from seed 1's winning line."""

from types import SimpleNamespace

import pytest
from playwright.async_api import expect

from tests.support.data import ENDINGS, winning_line
from tests.web.tab import PHONE


def cut(line):
    """The opening, up to the last deal, and the moves after it."""
    end = len(line) - line[::-1].index("d")
    return " ".join(line[:end]), line[end:]


OPENING, REST = cut(winning_line("miss-milligan", "1"))
START = OPENING.count("f")


def line_adding(cards):
    """The start of the win, up to where it has put up that many more cards."""
    ups = [number for number, move in enumerate(REST, start=1) if move.endswith("f")]
    return REST[: ups[cards - 1]]


def dead_ending():
    dead = (game for game in ENDINGS if game["dead"] and game["moves"][-1] != "d")
    ending = min(dead, key=lambda game: len(game["moves"]))
    return ending, *cut(ending["moves"])


async def board_of(wire):
    wire.forget_unread()
    await wire.do("join", code=wire.received("room")[-1]["code"])
    return SimpleNamespace(**await wire.expect("board"))


@pytest.fixture
async def rival(server, connect):
    return await connect(server, "Owl", legal=True)


@pytest.fixture
def sprint(server, rival, open_tab):
    """`await sprint()` is Fox's phone, with auto-play off, in a sprint that Owl hosts."""

    async def sprint(*, bot=None, seed="1", opening=OPENING, **settings):
        settings |= {"format": "sprint", "seed": seed, "opening": opening, "countdown": 0}
        room = await rival.do("create", **settings)
        fox = await open_tab(f"{server.http_url}/r/{room['code']}", device=PHONE)
        await fox.page.evaluate("localStorage.setItem('milligan:1:/', '{\"auto\": false}')")
        await fox.accept("Fox")
        if bot:
            await rival.do("add_bot", strength=bot)
        await rival.do("start")
        fox.start = await rival.expect("board")
        await expect(fox.cards).to_have_count(104)
        return fox

    return sprint


async def test_the_page_offers_a_sprint_first_and_the_lobby_sets_it_up(server, rival, open_tab):
    fox = await open_tab(server.http_url, device=PHONE)
    await fox.give_name("Fox")
    await fox.press("Host a race")
    await fox.page.wait_for_url("**/r/*")
    room = await rival.do("join", code=fox.page.url.rpartition("/")[2])
    assert (room["format"], room["length"], room["grace"]) == ("sprint", "standard", 90)

    await fox.page.get_by_label("After a win").select_option("Full time")
    await rival.expect("room", grace=None)
    await fox.choose_race("Short sprint")
    await rival.expect("room", format="sprint", length="short")
    await expect(fox.page.locator("#set-limit")).to_have_value("300")
    await fox.choose_race("Classic")
    await rival.expect("room", format="classic")


async def test_a_win_starts_everyones_countdown_and_goes_on_record(server, sprint, rival, open_tab):
    fox = await sprint()
    elk = await open_tab(fox.page.url)
    await elk.press("Just watch")
    await expect(fox.button("Deal")).to_be_hidden()
    await expect(fox.page.locator("#rivals .mine")).to_contain_text(f"{104 - START} to go")

    await fox.type_exactly(REST)

    await fox.sees("The others have")
    await elk.sees("Fox finished!")
    await expect(elk.page.locator("#clock")).to_contain_text("1:")
    await server.advance(90)
    await fox.sees("You win!")
    await fox.press("Leave", "Your record")
    figures = fox.page.locator("#record-rows td")
    await expect(figures).to_contain_text(["Sprint", "1", "1", "1", "\u2013"])  # A chosen start.


async def test_a_restart_needs_a_yes_and_keeps_the_score(sprint):
    fox = await sprint()
    await fox.type_exactly(line_adding(2))
    mine = fox.page.locator("#rivals .mine")
    await expect(mine.locator(".count")).to_have_text(f"{START + 2}")
    await fox.press("Restart", "Cancel")
    assert await fox.columns() != fox.start["columns"]

    await fox.page.keyboard.press("z")
    await fox.press("Start again")

    await expect(mine).to_contain_text(f"back at {START}")
    await expect(mine.locator(".count")).to_have_text(f"{START + 2}")
    assert await fox.columns() == fox.start["columns"]
    await fox.type_exactly(line_adding(3))
    await expect(mine.locator(".count")).to_have_text(f"{START + 3}")


async def test_a_stuck_player_is_offered_a_restart(sprint):
    ending, opening, rest = dead_ending()
    fox = await sprint(variant=ending["variant"], seed=ending["seed"], opening=opening)
    await fox.type_exactly(rest)
    await fox.sees("A dead end")

    await fox.press("start again")

    await fox.shows(SimpleNamespace(**fox.start))


async def test_with_no_undo_a_restart_is_refused_at_once_and_a_dead_end_is_named(sprint):
    ending, opening, rest = dead_ending()
    fox = await sprint(variant=ending["variant"], seed=ending["seed"], opening=opening, undo=False)
    await fox.page.keyboard.press("z")
    await expect(fox.remark).to_contain_text("no undo")
    await expect(fox.page.get_by_role("dialog")).to_be_hidden()

    await fox.type_exactly(rest)

    await expect(fox.page.locator("#outcome-title")).to_have_text("A dead end")


async def test_the_cards_that_the_foundations_need_are_marked(sprint):
    fox = await sprint()
    heights = fox.start["foundations"]
    needed = {"A23456789TJQK"[height] + "CDHS"[pile // 2] for pile, height in enumerate(heights)}
    marked = await fox.page.locator(".card.next").evaluate_all(
        "(cards) => cards.map((card) => card.dataset.card)"
    )
    assert marked == [card for column in fox.start["columns"] for card in column if card in needed]


async def test_a_line_parts_the_run_that_can_be_lifted_from_the_card_under_it(sprint):
    fox = await sprint()
    for pile in "12345678":
        await fox.page.keyboard.press(pile)  # Picks the longest run, as the reserve is free.
        marks = await fox.pile(pile).evaluate_all(
            "(cards) => cards.map((card) => ['.breaks', '.picked'].map((m) => card.matches(m)))"
        )
        breaks = [index for index, (parted, _) in enumerate(marks) if parted]
        picked = [index for index, (_, lifted) in enumerate(marks) if lifted]
        assert picked == list(range(max(breaks, default=0), len(marks)))
        await fox.page.keyboard.press("Escape")


async def test_a_tapped_card_goes_to_its_own_place_and_takes_none_from_under_it(sprint, rival):
    fox = await sprint()
    for played, move in enumerate(REST, start=1):
        (ack,) = await rival.play(move)
        # A run's last card that fits on another card, though the pile's best move is the run's.
        own = [
            move
            for best in ack["best"]
            for move in ack["legal"]
            if "x" in best and move[0] == best[0] and move[1:].isdigit()
        ]
        if own:
            await fox.type_exactly(REST[:played])
            break
    await fox.shows(await board_of(rival))

    await fox.page.touchscreen.tap(*await fox.grip(own[0][0]))

    await rival.play(own[0])
    await fox.shows(await board_of(rival))


async def test_a_leader_who_leaves_stays_in_the_standings(sprint, rival):
    fox = await sprint()
    await rival.play(*line_adding(3))
    await rival.do("leave")
    await fox.type_exactly(line_adding(1))

    rows = fox.page.locator("#rivals li")
    await expect(rows.locator(".count")).to_have_text([f"{START + 3}", f"{START + 1}"])
    await expect(rows.first).to_contain_text("left")
    await fox.press("Menu", "Resign", "Resign")
    await fox.sees("Owl wins")
    await expect(fox.page.locator("#standings-rows tr").first).to_contain_text("left")


async def test_a_bot_that_overtakes_after_the_people_have_finished_is_said_to(sprint, rival):
    fox = await sprint(bot="expert")
    await rival.do("resign")
    await fox.press("Menu", "Resign")
    await fox.sees("Bots and ghosts play on")
    await fox.press("Resign")

    await expect(fox.page.locator("#standings-rows tr").first).to_contain_text("played on from")
    await fox.sees("the bots played out")


async def test_the_daily_sprint_has_its_own_attempt_table_and_practice(server, rival, open_tab):
    day = (await rival.do("daily", format="sprint"))["date"]
    start = await rival.expect("board")
    await rival.do("resign")
    await rival.expect("result")
    fox = await open_tab(server.http_url, device=PHONE)
    await fox.page.evaluate("localStorage.setItem('milligan:1:/', '{\"auto\": false}')")
    await fox.give_name("Fox")
    await fox.press("Daily challenge and leaderboards", "Play today\u2019s deal", "Start")
    await expect(fox.page.locator("#rivals li", has_text="Owl")).to_contain_text("ghost")
    await fox.press("Menu", "Resign", "Resign")
    await fox.sees("of 2 so far")
    shared = await fox.page.get_by_label("To paste into a chat").input_value()
    assert shared.endswith("/#daily/miss-milligan/sprint")
    await fox.press("Leaderboard")
    await expect(fox.page.locator("#board-rows tr")).to_have_count(2)
    await fox.choose_race("Classic")
    await fox.sees("no results")
    await expect(fox.button("Play today\u2019s deal")).to_be_visible()

    await server.advance(2 * 24 * 3600)
    await fox.choose_race("Sprint")
    await expect(fox.page.get_by_label("Date")).not_to_have_attribute("max", day)
    await fox.page.get_by_label("Date").fill(day)
    await fox.press("Practise this deal")

    await expect(fox.cards).to_have_count(104)
    assert await fox.columns() == start["columns"]
