"""Replays, and "where it slipped"."""

from playwright.async_api import expect

from tests.support.data import sprint_of, winning_line
from tests.support.servers import STOCKED
from tests.web.tab import PHONE, play

LINE = winning_line("miss-milligan", "1")
COLUMNS = """(table) => [..."12345678"].map((pile) =>
    [...table.querySelectorAll(`[data-pile="${pile}"] .card`)].map((card) => card.dataset.card))"""


async def replayed(tab):
    return await tab.page.locator("#replay-table").evaluate(COLUMNS)


async def test_a_result_leads_to_everyones_game_and_to_the_win_that_was_left(server, race, owl):
    await server.stock("1")
    fox = await race(device=PHONE, deal=STOCKED)
    boards = [owl.board.columns]
    for move in [*LINE[:3], "u", *LINE[2:10]]:
        boards.append((await play(owl, [move])).columns)
    await owl.resign()
    await fox.switch_auto_play_off()
    await fox.type_moves(LINE[:2])
    await fox.press("Menu", "Resign", "Resign", "Watch the replay")
    await fox.sees("move 0 of 2")

    await fox.press("Owl 0")
    for board in boards:
        assert await replayed(fox) == board
        await fox.page.keyboard.press("ArrowRight")
    await fox.sees("The end, with 1 card up")
    await expect(fox.page.locator("#replay-chart path[stroke]")).to_have_count(2)

    await fox.page.locator("#replay-slip").click()
    await fox.sees("still a win from where you stopped")
    kept = int(await fox.page.get_by_role("slider").input_value())
    assert await replayed(fox) == boards[:3][kept]
    await fox.page.keyboard.press("End")
    await fox.sees("The end, with 104 cards up")

    await fox.press("Close", "Leave", "Your record", "Replay: Classic · Miss Milligan")
    await fox.press("Play")
    await fox.sees("move 2 of 2")


async def test_a_link_opens_a_sprints_replay_for_a_stranger(server, connect, open_tab):
    opening, rest = sprint_of()
    owl = await connect(server, "<b>Owl</b>")
    room = await owl.do("create", format="sprint", seed="1", opening=opening, countdown=0)
    await owl.do("start")
    start = await owl.expect("board")
    await owl.play(*rest[:20], "z")
    await owl.do("resign")
    await owl.expect("result")
    link = f"{server.http_url}/c/{room['race']}#replay"

    elk = await open_tab(link)

    await elk.sees("move 0 of 21")
    assert await replayed(elk) == start["columns"]
    await elk.page.keyboard.press("End")
    await elk.sees(f"The end, with {sum(start['foundations'])} cards up")
    assert await replayed(elk) == start["columns"]
    await expect(elk.page.locator("#replay-counts .name")).to_have_text("<b>Owl</b>")
    await expect(elk.button("Where it slipped")).to_be_hidden()
    await elk.press("Copy the replay\u2019s link")
    await expect(elk.page.locator("#replay-link")).to_have_value(link)


async def test_a_leaderboards_names_open_replays_once_its_deal_is_public(server, owl, open_tab):
    await server.stock("2")
    room = await owl.daily()
    await owl.move("8f")
    await owl.resign()
    await owl.wait_for_result()
    await server.advance(2 * 24 * 3600)
    fox = await open_tab(f"{server.http_url}/#daily/miss-milligan")
    await fox.sees("no results")
    await fox.page.get_by_label("Date").fill(room.date)

    await fox.press("Replay: Owl")

    await fox.sees("Next: ace of")
