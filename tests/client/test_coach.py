"""Being told of a lost game, seeing the slip, and playing on."""

import pytest

from milligan_client.ui import activities
from tests.client.test_clubs import walk
from tests.client.test_sprints import KNOWN
from tests.support.waiting import until

LOST = ["7r", "3f", "13", "6f", "2f", "2f", "72"]
"""Cards can still go up after it, so it is no dead end."""


@pytest.fixture
def loser(server, terminal):
    """Also gives the board after each move."""

    async def lose(**changes):
        fox = await terminal(server, "Fox", activities.play, KNOWN | changes, auto=False)
        await fox.sees("New to the game?")
        boards = [fox.client.board]
        for move in LOST:
            await fox.client.move(move)
            boards.append(fox.client.board)
        return fox, boards

    return lose


@pytest.mark.parametrize("undo", [True, False])
async def test_one_press_goes_back_to_where_the_game_could_be_won(loser, undo):
    fox, boards = await loser(undo=undo)
    await fox.sees("can no longer be won. Press b")
    winnable = boards[fox.client.verdict.back_to]
    fox.type("b")
    await until(lambda: fox.client.board and fox.client.board.columns == winnable.columns)
    assert fox.client.verdict is None
    assert (await fox.client.hint()).move
    assert [seat.code for seat in fox.app.user.seats()] == [fox.client.room.code]


async def test_with_the_coach_off_only_a_hint_tells(loser):
    fox, _ = await loser()
    await fox.sees("can no longer be won")
    await walk(fox, ("k", "The coach is off"))
    await until(lambda: fox.client.verdict is None)
    assert not fox.app.user.profile.saved.coach
    await walk(fox, ("h", "can no longer be won. Press b"))


async def test_the_slip_is_shown_marked_in_the_replay_and_played_on(server, terminal, loser):
    fox, boards = await loser()
    await walk(fox, ("qy", "You put up"))
    slip = (await fox.client.analyse(fox.client.room.race)).slip
    await walk(
        fox,
        ("v", f"w: the slip, move {slip.seq}"),
        ("w", "The slip:"),
        ("q", "You put up"),
        ("w", slip.why, "Better:", f"x{slip.move[0]}", f"x{slip.move[1]}"),
        ("o", "playing on", "First to 104"),
    )
    assert fox.client.board.columns == slip.board.columns
    await walk(fox, ("qy", "You put up"), ("t", "First to 104"))
    assert fox.client.board.columns == slip.board.columns

    record = await terminal(server, "Fox", activities.stats, auto=False)
    await record.sees("o play on")
    await walk(record, ("v", "move 0 of 7"), (["right", "right", "o"], "playing on", "First to"))
    assert record.client.board.columns == boards[2].columns
    await walk(record, ("qy", "You put up"), ("q", "move 2 of 7"))
