"""Sprints, in the library and on the screen."""

import asyncio
import datetime
import json

import pytest
from msgspec.structs import replace

from milligan_client import Invitation, MilliganError
from milligan_client.app import replays
from milligan_client.app.audit import DealAudit
from milligan_client.ui import activities
from milligan_client.ui.menu import menu
from milligan_seeds import find_practice_sprint
from tests.client.test_cli import milligan
from tests.client.test_rooms import hosted
from tests.support.waiting import until

SPRINT = find_practice_sprint("miss-milligan", "standard", "sprint-5")
OPENING = " ".join(SPRINT.opening)
KNOWN = {"format": "sprint", "seed": SPRINT.seed, "opening": OPENING, "countdown": 0}
DEAD_END = ["7r", "3f", "6f", "1f", "2f", "2f", "72"]
START = replays.starting_board(SPRINT.seed, OPENING)


@pytest.fixture
def sprinter(server, player):
    return lambda name: player(server, name, legal=True)


@pytest.fixture
def practice(server, terminal):
    async def begin(bots=(), **changes):
        fox = await terminal(
            server, "Fox", activities.play, KNOWN | changes | {"coach": False}, bots, auto=False
        )
        await fox.sees("Miss Milligan sprint", "First to 104", "New to the game?")
        return fox

    return begin


async def test_moves_sent_behind_a_restart_land_on_the_starting_board(sprinter):
    fox = await sprinter("Fox")
    await fox.create(**KNOWN)
    await fox.start()
    start = await fox.wait_for_board()
    await asyncio.gather(*map(fox.move, [*SPRINT.line[:9], "z"]))
    assert fox.board == replace(start, seq=10)
    await asyncio.gather(*map(fox.move, [SPRINT.line[0], "z", *SPRINT.line]))
    assert fox.board.foundations == [13] * 8


async def test_the_audit_checks_the_position_that_an_opening_leads_to(sprinter):
    fox = await sprinter("Fox")
    audit = DealAudit(await fox.create(**KNOWN))
    await fox.start()
    audit.see(await fox.wait_for_board())
    assert audit.verdict(SPRINT.seed, OPENING)[0]
    for opening in (None, f"{OPENING} {SPRINT.line[0]}", "1f 1f", "\x1b[2J"):
        assert not audit.verdict(SPRINT.seed, opening)[0]
    audit.see(replace(fox.board, foundations=fox.board.foundations[::-1]))
    assert not audit.verdict(SPRINT.seed, OPENING)[0]


def test_a_restart_leaves_nothing_to_undo_and_is_for_sprints_only():
    with pytest.raises(MilliganError, match="Move 3 of Fox"):
        replays.play_through(SPRINT.seed, [SPRINT.line[0], "z", "u"], "Fox", OPENING)
    with pytest.raises(MilliganError, match="Move 2 of Fox"):
        replays.play_through("1", ["65", "z"], "Fox")


async def test_a_win_starts_the_grace_and_the_record_counts_it(server, terminal):
    fox, link = await hosted(terminal, server, KNOWN)
    owl = await terminal(None, "Owl", activities.join, link, auto=False)
    await owl.sees("sprint: first to 104", "Grace 90 s after a win")
    fox.type("s")
    await fox.sees("New to the game?")
    await fox.play_by_keys(SPRINT.line)
    await fox.sees("You win, in", "The race ends in 1:")
    await owl.sees("Fox cleared the table, so the race ends in 1:")
    await server.advance(90)
    await fox.sees("You won!", "cleared", "timed out", "commitment and your starting cards")

    record = await terminal(server, "Fox", activities.stats)
    await record.sees("Sprint Played Races won Tables cleared", "Miss Milligan 1 1 1")
    await record.sees("sprint race 1 of 2 104")


async def test_a_restart_asks_first_and_is_replayed(practice):
    fox = await practice()
    await fox.play_by_keys(SPRINT.line[:25])
    best = sum(fox.client.board.foundations)
    fox.type("z")
    await fox.sees("Back to the start?")
    fox.type("n", "z", "z")
    await fox.sees(f"Fox you {best}", f"now {sum(START.foundations)}")
    assert (fox.client.board.seq, fox.client.board.columns) == (26, START.columns)

    fox.type("q", "y")
    await fox.sees(f"You put up {best} cards")
    fox.type("v")
    await fox.sees("Replay", "Miss Milligan sprint", "move 0 of 26")
    fox.type("end", "left")
    await fox.sees("Next: back to the start")
    fox.type("q")
    await fox.sees("where it slipped")
    fox.type("w")
    await fox.sees("There was still a win")
    fox.type("end")
    await fox.sees("The end, with 104 cards up.")


async def test_a_stuck_player_is_offered_the_start(practice):
    fox = await practice()
    await fox.play_by_keys(DEAD_END)
    await fox.sees("A dead end", "Undo (u), restart (z) or resign (q)")
    fox.type("z")
    await until(lambda: fox.client.board.columns == START.columns)


async def test_with_undo_off_z_refuses_at_once_and_a_dead_end_says_so(practice):
    fox = await practice(undo=False)
    await fox.play_by_keys(DEAD_END[:1])
    fox.type("z")
    await fox.sees("Undo is off in this room")
    for move in DEAD_END[1:]:
        fox.client.move(move)
    await fox.sees("A dead end: no more cards can go up.", "stuck")


async def test_a_sprint_is_tried_again_and_taken_up_as_a_challenge(practice, terminal):
    fox = await practice()
    await fox.play_by_keys(SPRINT.line[:12])
    fox.type("q", "y")
    await fox.sees("You put up")
    fox.type("c", "t")
    await fox.sees("New to the game?")
    assert fox.client.board.columns == START.columns

    owl = await terminal(None, "Owl", activities.join, Invitation.parse(fox.app.clipboard))
    await owl.sees("Miss Milligan sprint", "To beat: Fox")
    owl.type("h")
    await owl.sees("Invite a friend", "Fox ghost")
    assert owl.client.room.opening == OPENING


async def test_the_menu_offers_sprints_first(server, terminal):
    fox = await terminal(server, "Fox", menu)
    await fox.sees("b Sprint against bots", "d Daily sprint")
    fox.type("f")
    await fox.sees("now short sprint")
    fox.type("f")
    await fox.sees("b Race bots", "now classic")
    fox.type("l")
    await fox.sees("Miss Milligan daily, ")
    fox.type("f")
    await fox.sees("Miss Milligan daily sprint, ")


async def test_the_lobby_changes_the_format_and_keeps_the_seed(server, terminal):
    fox, _ = await hosted(terminal, server, {"seed": SPRINT.seed})
    await fox.sees("Format classic", "Time limit 30 minutes", "Grace none")
    fox.type("f")
    await fox.sees("Format sprint", "Length about 3 minutes", "Time limit 10 minutes")
    fox.type("l")
    await fox.sees("Miss Milligan short sprint", "Time limit 5 minutes", f"Seed {SPRINT.seed}")
    fox.type("a", "a")
    await fox.sees("Grace none")


async def test_the_daily_sprint_has_its_own_attempt_and_table(server, terminal):
    noon = datetime.datetime.now(datetime.UTC).replace(hour=12) + datetime.timedelta(days=1)
    await server.travel_to(noon)
    fox = await terminal(server, "Fox", activities.daily, None, None, "sprint", auto=False)
    await fox.sees("Daily sprint", "one attempt, of 10 minutes")
    fox.type("y")
    await fox.sees("First to 104")
    start = fox.client.board.columns
    fox.type("q", "y")
    await fox.sees("You are 1st of 1", "Miss Milligan daily sprint")
    fox.type("f")
    await fox.sees("Daily challenge", "one attempt, of 30 minutes", "Daily streak: 1 day")
    printed = await milligan("leaderboard", "--sprint", "--json", "--server", server.url)
    assert [entry["name"] for entry in json.loads(printed.stdout)["entries"]] == ["Fox"]

    await server.advance(24 * 3600)
    again = await terminal(server, "Fox", activities.daily, None, noon.date(), "sprint", auto=False)
    await again.sees("Its deal is open")
    again.type("p")
    await again.sees("practice", "First to 104")
    assert again.client.board.columns == start
