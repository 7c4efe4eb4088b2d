"""A failover can take a race back to an earlier phase. The screens follow it, and play goes on."""

import pytest

from milligan_client import Invitation
from milligan_client.ui import activities
from tests.support.data import winning_line

LINE = winning_line("miss-milligan", "1")


@pytest.fixture
async def lobby(server, terminal, player):
    owl = await player(server, "Owl")
    link = Invitation(owl.address, (await owl.create(seed="1", countdown=60)).code)
    fox = await terminal(None, "Fox", activities.join, link, auto=False)
    await fox.sees("2 players")
    return owl, fox


async def test_a_lost_result_closes_its_replay_and_brings_the_board_back(server, lobby, replicate):
    owl, fox = lobby
    await owl.start()
    await server.advance(60)
    await fox.sees("New to the game?")
    await fox.play_by_keys(LINE[:2])
    fail_over = await replicate()
    await fox.play_by_keys(LINE[2:5])
    await owl.end()
    await fox.sees("Checked")
    fox.type("v")
    await fox.sees("Replay")

    await fail_over()
    await fox.sees("The server lost", "Cards up")
    await fox.client.wait_until(lambda: fox.client.board.seq == 2)
    await fox.play_by_keys(LINE[2:5])


@pytest.mark.parametrize("counting_down", [False, True])
async def test_a_lost_start_is_played_afresh(server, lobby, replicate, counting_down):
    owl, fox = lobby
    if counting_down:
        await owl.start()
    fail_over = await replicate()
    if not counting_down:
        await owl.start()
    await server.advance(60)
    await fox.sees("New to the game?")
    await fox.play_by_keys(LINE[:5])
    fox.type("3")
    await fox.sees("Column 3")

    server.store.clock.skew_ms -= 60_000
    await fail_over()
    await fox.sees("gone back a step", "The race starts in" if counting_down else "2 players")
    fox.type("5", "d", "left", "enter")
    if not counting_down:
        await owl.wait_until(lambda: owl.room.phase == "lobby")
        await owl.start()
    await server.advance(60)
    await fox.sees("New to the game?")
    await fox.play_by_keys(LINE[:5])


async def test_a_lost_resignation_ends_the_watching_of_a_rival(server, lobby, replicate):
    owl, fox = lobby
    await owl.start()
    await server.advance(60)
    await fox.sees("New to the game?")
    await owl.wait_for_board()
    await owl.move("d")
    fail_over = await replicate()
    fox.type("q", "y")
    await fox.sees("Your run is over")
    fox.type("tab")
    await fox.sees("Watching Owl", "7♢")

    await fail_over()
    await fox.sees("New to the game?")
    assert "7♢" not in fox.text


async def test_lost_moves_are_counted_and_a_pick_is_put_down(server, lobby, replicate):
    owl, fox = lobby
    await owl.start()
    await server.advance(60)
    await fox.sees("New to the game?")
    fail_over = await replicate()
    await fox.play_by_keys(LINE[:3])
    fox.type("1")
    await fox.sees("Column 1")

    await fail_over()
    await fox.sees("The server lost 3 moves")
    await fox.play_by_keys(LINE[:3])
