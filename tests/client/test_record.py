"""The daily, and what can be done with a finished race."""

import asyncio
import datetime
import re
import time
from pathlib import Path

import pytest
from msgspec.structs import replace

from milligan_client import Invitation, MilliganError
from milligan_client.app import replays, words
from milligan_client.app.audit import DealAudit
from milligan_client.ui import activities
from tests.support.data import winning_line
from tests.support.waiting import until

LINE = winning_line("miss-milligan", "1")


async def attempt(client, deals):
    await client.daily()
    await asyncio.gather(*(client.move("d", auto=True) for _ in range(deals)))
    await client.resign()
    await client.wait_for_result()


async def lost_race(terminal, server, moves=12):
    fox = await terminal(server, "Fox", activities.play, {"seed": "1"}, auto=False)
    await fox.sees("New to the game?")
    await fox.play_by_keys(LINE[:moves])
    fox.type("q", "y")
    await fox.sees("You put up")
    return fox


async def test_a_daily_from_the_question_to_practising_it_next_day(server, terminal, player):
    noon = datetime.datetime.now(datetime.UTC).replace(hour=12) + datetime.timedelta(days=1)
    await server.travel_to(noon)
    owl = await player(server, "Owl")
    await attempt(owl, deals=12)
    await until(lambda: finished(owl))

    fox = await terminal(server, "Fox", activities.daily, auto=False)
    await fox.sees("one attempt", f"127.0.0.1:{server.port}", "The next opens")
    fox.type("y")
    await fox.sees("Owl ghost")
    opening = fox.client.board.columns
    fox.type("q", "y")
    await fox.sees("of 2:", "Daily streak: 1 day", "To paste into a chat")
    await fox.sees(server.http_url, 'Your replay, "where it slipped" and the deal open')
    fox.type("c", "l")
    await fox.sees("Place Player", "Owl", "Fox")
    assert re.fullmatch(
        rf"Miss Milligan daily \S+\n\S{{13}} 0/104 in 0:00\n.+ of 2, streak 1\n{server.http_url}",
        fox.app.clipboard,
    )

    await server.advance(24 * 3600)
    again = await terminal(server, "Fox", activities.daily, None, noon.date(), auto=False)
    await again.sees("Its deal is open")
    again.type("p")
    await again.sees("practice", "New to the game?")
    assert again.client.board.columns == opening


async def finished(client):
    return (await client.daily_info()).me


@pytest.mark.parametrize("running", [False, True])
async def test_a_daily_left_open_turns_to_the_new_day_and_starts_nothing(server, terminal, running):
    tomorrow = datetime.datetime.now(datetime.UTC) + datetime.timedelta(days=1)
    await server.travel_to(late := tomorrow.replace(hour=23, minute=50))
    if running:
        first = await terminal(server, "Fox", activities.daily, auto=False)
        await first.sees("Start it now?")
        first.type("y")
        await first.sees("New to the game?")
    fox = await terminal(server, "Fox", activities.daily)
    await fox.sees(f"{late:%A}", "under way" if running else "Start it now?")
    client = fox.app.screen._visit.client
    await server.advance(3600)
    client._session._clock_offset += 3600
    if running:
        fox.type("enter")
    await fox.sees(f"{late + datetime.timedelta(days=1):%A}", "Start it now?")
    assert (await client.daily_info()).attempt == "open"


async def test_a_daily_left_running_is_resumed(server, terminal):
    fox = await terminal(server, "Fox", activities.daily, auto=False)
    await fox.sees("Start it now?")
    fox.type("y")
    await fox.sees("New to the game?")
    fox.type("d")
    await fox.reaches(1)
    fox.type("q", "l")
    await fox.exits()

    again = await terminal(server, "Fox", activities.daily, auto=False)
    await again.sees("Your attempt is under way")
    again.type("y")
    await again.sees("11 rows")


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="needs a way to change the time zone")
def test_times_are_told_in_the_player_s_zone(monkeypatch):
    midnight = datetime.datetime(2027, 3, 1, tzinfo=datetime.UTC).timestamp() * 1000
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "IST-5:30")
        time.tzset()
        told = words.local_time(midnight)
    time.tzset()
    assert told == "Mon 01 Mar, 05:30"


async def test_a_saved_race_replays_without_a_server(server, terminal):
    fox = await lost_race(terminal, server)
    final = fox.client.board
    fox.type("s")
    await fox.sees("Saved as")
    (path,) = await asyncio.to_thread(lambda: list(Path().glob("milligan-*.json")))

    viewer = await terminal(None, "Owl", activities.replay, path)
    await viewer.sees("move 0 of 12", "Next: 2♡ from column 6 to column 5")
    viewer.type("right")
    await viewer.sees("Next: deal a row")
    viewer.type("+", "+", "space")
    await viewer.sees("move 12 of 12")
    assert viewer.app.screen.boards[-1].columns == final.columns
    viewer.type("c")
    await viewer.sees("Cards on the foundations", "1 Fox")


async def test_a_challenge_brings_the_deal_and_its_ghosts(server, terminal):
    fox = await lost_race(terminal, server)
    fox.type("c")
    await fox.sees("Copied a challenge")

    owl = await terminal(None, "Owl", activities.join, Invitation.parse(fox.app.clipboard))
    await owl.sees("To beat: Fox, 1 card")
    owl.type("enter")
    await owl.sees("The race starts in", "Fox ghost", "Known deal")
    await server.advance(5)
    await owl.sees("New to the game?")
    owl.type("q", "y")
    await owl.sees("You are 2nd of 2: 0 cards in 0:00.", "1st Fox", "2nd Owl")
    assert not owl.app.user.seats()


async def test_where_it_slipped_plays_the_solver_s_win(server, terminal):
    fox = await lost_race(terminal, server, moves=150)
    fox.type("w")
    await fox.sees("the solver's win", "There was still a win")
    fox.type("end")
    await fox.sees("The end, with 104 cards up.")


def test_replay_follows_undo_and_names_a_move_that_does_not_fit():
    shown = replays.play_through("1", ["65", "u", "65", "d"], "Fox")
    assert shown[2].columns == shown[0].columns != shown[1].columns
    for turn in ("u", "1f", "12x9", "3*", "d d", "\x1b[2J"):
        with pytest.raises(MilliganError, match=r"^Move 2 of Fox does not fit the deal\.$"):
            replays.play_through("1", ["d", turn], "Fox")


async def test_the_audit_catches_another_seed_and_other_cards(server, player):
    fox = await player(server, "Fox")
    audit = DealAudit(await fox.create(seed="1", countdown=0))
    await fox.start()
    audit.see(await fox.wait_for_board())
    ack = await fox.move("d")
    audit.see(fox.board, ack)

    assert audit.verdict("1") == (
        True,
        "Checked: the seed matches the commitment and the 2 rows you saw.",
    )
    assert not audit.verdict("2")[0]
    audit.see(fox.board, replace(ack, dealt=ack.dealt[::-1]))
    assert not audit.verdict("1")[0]


async def test_coming_back_to_a_daily_that_has_ended_tells_its_outcome(server, terminal):
    fox = await terminal(server, "Fox", activities.daily, auto=False)
    await fox.sees("Start it now?")
    fox.type("y")
    await fox.sees("New to the game?")
    fox.type("q", "l")
    await fox.exits()
    await server.advance(30 * 60)

    again = await terminal(None, "Fox", activities.resume, fox.app.user.seats()[0])
    await again.sees("You are 1st of 1")
    assert not again.app.user.seats()


@pytest.mark.parametrize(("days", "told"), [(3, "has not come yet"), (-3, "it has no deal")])
async def test_a_day_that_cannot_be_played_says_why(server, terminal, days, told):
    day = datetime.datetime.now(datetime.UTC).date() + datetime.timedelta(days=days)
    fox = await terminal(server, "Fox", activities.daily, None, day)
    await fox.sees(told)
    assert "opens" not in fox.text


async def test_the_leaderboard_s_page_fills_the_window(server, terminal, player):
    for number in range(7):
        owl = await player(server, f"Owl {number}")
        await attempt(owl, deals=0)
        await until(lambda owl=owl: finished(owl))
    fox = await terminal(server, "Fox", activities.leaderboard, size=(80, 14))
    await fox.sees("1 to 5 of 7")
    fox.type("down")
    await fox.sees("6 to 7 of 7")
    fox.type("up")
    await fox.sees("1 to 5 of 7")
    await fox.pilot.resize_terminal(80, 24)
    await fox.sees("1 to 7 of 7")
