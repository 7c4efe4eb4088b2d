"""Playing by keys and mouse, against a real server."""

import pytest
from textual import events
from textual._xterm_parser import XTermParser

from milligan_client.ui import activities
from milligan_client.ui.tableau import STOCK, Spot
from milligan_protocol.messages import Ack
from tests.support.data import ENDINGS, winning_line
from tests.support.proxy import TcpProxy
from tests.support.waiting import until

LINE = winning_line("miss-milligan", "1")


@pytest.fixture
def practice(terminal):
    async def begin(server, seed="1", variant="miss-milligan", *, auto=False, bots=()):
        settings = {"variant": variant, "seed": seed}
        fox = await terminal(server, "Fox", activities.play, settings, bots, auto=auto)
        await fox.sees("New to the game?")
        fox.played = []
        fox.client.subscribe(lambda e: isinstance(e, Ack) and fox.played.append(" ".join(e.moves)))
        return fox

    return begin


async def test_a_game_is_won_by_keys_alone(server, practice):
    fox = await practice(server)
    await fox.play_by_keys(LINE)
    await fox.sees("You won! All 104 cards", "matches the commitment and the 13 rows you saw")
    assert fox.played == LINE


async def test_a_game_is_won_by_mouse_alone(server, practice):
    line = winning_line("miss-milligan", "3")
    fox = await practice(server, "3")
    await fox.play_by_mouse(line)
    await fox.sees("You won!")
    assert fox.played == line


async def test_ten_typed_moves_all_leave_before_the_first_is_answered(server, practice, player):
    async with TcpProxy(server.port, delay=0.1) as proxy:
        fox = await practice(proxy)
        # The answers are held back altogether, so no move can have waited for one.
        held = []
        proxy.filter = lambda data, upstream: data if upstream else held.append(data) or b""
        fox.type(*"".join(move[:2] for move in LINE[:10]))
        await until(lambda: b"".join(held).count(b"\xa3ack") == 10)
        assert fox.client.board.seq == 0

        proxy.filter = None
        proxy.cut()
        await until(lambda: fox.played == LINE[:10])


async def test_a_refusal_says_why_and_drops_what_was_typed_after_it(server, practice):
    async with TcpProxy(server.port, delay=0.1) as proxy:
        fox = await practice(proxy)
        fox.type(*"65", *"1r", "d", *"38", after=0.001)
        await fox.sees("The reserve opens when the stock is empty.")
        await fox.settle()
        assert fox.played == ["65"]
        assert (fox.client.pending, fox.client.board.rows_left) == ([], 12)

        fox.type("d")
        await until(lambda: fox.played == ["65", "d"])


async def test_a_shorter_count_typed_ahead_is_taken_from_the_board_to_come(server, practice):
    async with TcpProxy(server.port, delay=0.05) as proxy:
        fox = await practice(proxy, variant="millie")
        fox.type(*"65", *"5-6")
        await until(lambda: len(fox.played) == 2)
        assert fox.played == ["65", "56"]


async def test_the_longest_run_is_the_default_and_a_key_changes_it(server, practice):
    fox = await practice(server, variant="millie")
    await fox.play_by_keys(["65"])
    fox.type("5")
    await fox.sees("3♠ to 2♡ (2 cards). It can go to 6.", "-+ count")
    fox.type("6", "u")
    await until(lambda: fox.played[1:] == ["56x2", "u"])
    fox.type(*"5+6")
    await until(lambda: fox.played[3:] == ["56"])


async def test_twice_means_the_best_place_and_arrows_and_dragging_work(server, practice):
    fox = await practice(server)
    fox.type(*"66", "u")
    fox.type("right", *["right"] * 5, "enter", "left", "space", "u")
    await fox.reaches(4)
    fox.mouse(events.MouseDown, await fox.find(Spot(5, 1)))
    fox.mouse(events.MouseUp, await fox.find(Spot(4, 1)))
    await until(lambda: fox.played == ["65", "u", "65", "u", "65"])


async def test_nothing_deals_by_accident(server, practice):
    fox = await practice(server)
    fox.type("3", "d")
    await fox.sees("nothing was dealt")
    fox.type("d")
    fox.type("d", after=0.66)
    fox.type(*"d" * 60, after=0.04)
    fox.type(*"1f")
    await fox.sees("No foundation is ready")
    assert fox.played == ["d"]


async def test_a_double_click_deals_one_row(server, practice):
    fox = await practice(server)
    await fox.click(Spot(STOCK), times=2)
    await fox.sees("One row at a time")
    await until(lambda: not fox.client.pending)
    assert fox.played == ["d"]


@pytest.mark.parametrize("gap", [0.12, 0.25])
async def test_the_tail_of_a_double_click_begins_no_other_move(server, practice, gap):
    fox = await practice(server, variant="millie")
    await fox.click(Spot(5, 1))
    await fox.click(Spot(4, 1), times=3, gap=gap)
    fox.type("u")
    await until(lambda: fox.played == ["65", "u"])
    await fox.click(Spot(5, 1), times=4, gap=gap)
    fox.type("u")
    await fox.reaches(4)
    assert fox.played == ["65", "u", "65", "u"]


async def test_a_held_column_key_makes_one_move(server, practice):
    fox = await practice(server, variant="millie")
    fox.type("6")
    fox.type("6", after=0.5)
    fox.type(*"6" * 20, after=0.03)
    fox.type("u")
    await until(lambda: fox.played == ["65", "u"])
    assert "is empty" not in fox.text


async def test_a_held_target_key_makes_one_move(server, practice):
    fox = await practice(server, variant="millie")
    fox.type("6", "5")
    fox.type("5", after=0.5)
    fox.type(*"5" * 20, after=0.03)
    fox.type("u")
    await until(lambda: fox.played[-1:] == ["u"])
    assert fox.played == ["65", "u"]


async def test_the_best_place_is_for_the_cards_chosen_and_none_under_them(server, practice):
    fox = await practice(server, variant="millie")
    await fox.play_by_keys(["65"])
    await fox.click(Spot(4, 1), times=2)
    fox.type("u", *"5+5", "u", *"55")
    await until(lambda: fox.played == ["65", "56", "u", "56", "u", "56x2"])


async def test_the_best_place_is_not_for_what_auto_play_uncovers(server, practice):
    fox = await practice(server, "3")
    column = fox.client.board.safe[0]
    fox.type(column, "a", column)
    await fox.sees("Auto-play took the card that you had picked")
    assert fox.client.board.seq == 1


async def test_a_card_with_no_place_of_its_own_stays(server, practice):
    fox = await practice(server)
    await fox.play_by_keys(["65"])
    await fox.click(Spot(4, 1), times=2)
    await fox.sees("2♡ has no place of its own to go to.")
    assert fox.played == ["65"]


async def test_auto_play_acts_at_the_start_and_can_be_switched_off_for_good(server, practice):
    fox = await practice(server, "3", auto=True)
    await until(lambda: sum(fox.client.board.foundations))
    await fox.sees("New to the game?")
    fox.type("u", "a", *"16")
    await until(lambda: fox.played[-2:] == ["u", "16"])
    assert sum(fox.client.board.foundations) == 0
    await until(lambda: not fox.app.user.profile.saved.auto_play)


async def test_auto_play_acts_when_it_is_switched_on_and_after_each_move(server, practice):
    fox = await practice(server, "3")
    fox.type("a")
    await fox.reaches(1)
    fox.type("u", *"16")
    await fox.reaches(3)
    assert fox.played == [fox.played[0], "u", f"16 {fox.played[0]}"]


async def test_resigning_asks_first_and_the_deal_can_be_tried_again(server, practice):
    fox = await practice(server)
    opening = fox.client.board.columns
    fox.type("d", "q")
    await fox.sees("Resign?")
    fox.type("n", "d")
    await fox.reaches(2)
    fox.type("q", "y")
    await fox.sees("You put up 0 cards")
    fox.type("t")
    await fox.sees("New to the game?")
    assert fox.client.board.columns == opening


async def test_a_break_in_mid_race_is_shown_and_costs_no_move(server, practice):
    async with TcpProxy(server.port) as proxy:
        fox = await practice(proxy)
        await fox.play_by_keys(LINE[:3])
        proxy.filter = lambda data, upstream: None
        proxy.cut()
        await fox.sees("Reconnecting")
        fox.type(*"".join(move[:2] for move in LINE[3:7]))
        await fox.sees("Reconnecting, with 4 moves kept")
        proxy.filter = None
        await until(lambda: fox.played == LINE[:7])


async def test_moves_kept_while_the_game_went_on_elsewhere_are_counted(server, practice, player):
    async with TcpProxy(server.port) as proxy:
        fox = await practice(proxy)
        proxy.filter = lambda data, upstream: None
        proxy.cut()
        await fox.sees("Reconnecting")
        fox.type(*"65u")
        await fox.sees("2 moves kept")
        twin = await player(server, "Fox", token=fox.client.welcome.token)
        await twin.join(fox.client.room.code)
        await twin.move("d")
        await twin.close()
        proxy.filter = None
        await fox.sees("The game had moved on", "2 moves made here went unplayed.", "11 rows")


async def test_a_hint_is_shown_and_a_second_press_plays_it(server, practice):
    fox = await practice(server, bots=["beginner"])
    fox.type("h")
    await fox.sees("Hint:", "Beginner bot")
    fox.type("h")
    await fox.reaches(1)


async def test_a_dead_end_offers_undo_or_resigning(server, practice):
    dead = min((each for each in ENDINGS if each["dead"]), key=lambda each: each["reachable"])
    fox = await practice(server, dead["seed"], dead["variant"])
    for move in dead["moves"]:
        fox.client.move(move)
    await fox.sees("A dead end", "Undo (u) or resign (q)")


async def test_the_help_tells_this_variant_s_rules(server, practice):
    fox = await practice(server, variant="millie")
    fox.type("?")
    await fox.sees("An empty column takes any card or run", "Reserve This game has none")
    fox.type("space")
    await fox.sees("Send to the best place")


async def test_any_window_size_is_safe(server, practice):
    fox = await practice(server)
    for move in LINE[:100]:
        fox.client.move(move)
    await fox.reaches(100)
    for size in [(1, 1), (20, 5), (40, 12), (55, 17), (300, 90), (80, 24)]:
        await fox.pilot.resize_terminal(*size)
        await until(lambda size=size: (len(fox.lines[0]), len(fox.lines)) == size)
    await fox.play_by_keys(LINE[100:102])


async def test_escape_run_together_with_the_next_key_still_cancels_the_pick(server, practice):
    fox = await practice(server)
    for event in XTermParser().feed("1\x1b65"):
        fox.app.post_message(event)
    await until(lambda: fox.played == ["65"])


async def test_a_long_message_neither_hides_nor_moves_a_card(server, practice):
    fox = await practice(server)
    for move in LINE:
        await fox.client.move(move)
        columns = fox.client.board.columns
        if max(map(len, columns)) >= 18:
            break
    await fox.settle()
    table = fox.lines[1:-2]
    fox.room_page.say("All these words take two lines. " * 4)
    await fox.sees("two lines")
    assert [line[:50] for line in fox.lines[1:-2]] == [line[:50] for line in table]


async def test_the_screen_says_when_to_deal_and_when_the_reserve_opens(server, practice):
    fox = await practice(server)
    await fox.sees("d deal")
    for move in LINE:
        await fox.client.move(move)
        if set(fox.client.board.legal) - {"u"} == {"d"}:
            break
    await fox.sees("No card can move. Press d")
    while fox.client.board.rows_left:
        await fox.client.move("d")
    await fox.sees("r reserve")
    assert "d deal" not in fox.text


@pytest.mark.parametrize(("bots", "seconds"), [((), 7200), (["beginner"], 1800)])
async def test_only_a_player_alone_gets_the_longest_clock(server, practice, bots, seconds):
    assert (await practice(server, bots=bots)).client.room.time_limit == seconds
