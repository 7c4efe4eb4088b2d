"""The move queue against answers in every awkward order."""

import pytest

from milligan_client import Refused, boards
from milligan_client.moves import MoveQueue
from milligan_protocol.messages import Ack, Error
from tests.support.waiting import until


class Line:
    """A queue, with the wire as a list. A request's `ref` is its place in that list, from 1."""

    def __init__(self):
        self.sent, self.dropped = [], []
        self.queue = MoveQueue(self.dropped.append)
        self.queue.connect(self.send)

    def send(self, request):
        self.sent.append((request.seq, request.move))
        return len(self.sent)

    def add(self, *moves):
        return [self.queue.add(move, auto=False, race="r") for move in moves]

    def ack(self, ref):
        seq, move = self.sent[ref - 1]
        self.queue.acknowledged(Ack(seq, [move], 0, ref=ref))

    def refuse(self, ref, code):
        return self.queue.refused(Error(code, "No.", retry_ms=1, ref=ref))

    def board(self, seq):
        board = boards.opening("r", ["AS"] * 8)
        board.seq = seq
        self.queue.board_arrived(board)


@pytest.fixture
def line():
    return Line()


async def test_late_refusals_of_dropped_moves_do_not_touch_their_successors(line):
    first, second = line.add("12", "34")
    line.refuse(1, "illegal_move")
    (third,) = line.add("56")
    assert not line.refuse(2, "out_of_order")
    line.ack(3)

    assert first.exception().code == second.exception().code == "illegal_move"
    assert [event.moves for event in line.dropped] == [("12", "34")]
    assert (await third).seq == 1


@pytest.mark.parametrize("code", ["unavailable", "rate_limited"])
async def test_moves_that_must_wait_are_sent_again_in_order(line, code):
    outcomes = line.add("12", "34")
    line.refuse(1, code)
    line.refuse(2, "out_of_order")
    outcomes += line.add("56")
    await until(lambda: len(line.sent) > 2)
    for ref in (3, 4, 5):
        line.ack(ref)

    assert line.sent[2:] == [(1, "12"), (2, "34"), (3, "56")]
    assert [(await outcome).seq for outcome in outcomes] == [1, 2, 3]
    assert not line.dropped


async def test_a_board_that_went_back_drops_what_was_pending_and_is_counted_from(line):
    *_, pending = line.add("12", "34", "56")
    line.ack(1)
    line.ack(2)
    line.board(1)
    line.add("78")

    with pytest.raises(Refused, match="lost its latest moves"):
        await pending
    assert line.sent[-1] == (2, "78")


async def test_a_move_waits_for_the_board_after_a_break_and_is_dropped_if_that_differs(line):
    line.queue.connect(None)
    (kept,) = line.add("12")
    line.queue.connect(line.send)
    seen, held = (boards.opening("r", [card] * 8) for card in ("AS", "2S"))
    line.queue.board_arrived(held, replacing=seen)

    assert "had moved on" in str(kept.exception())
    assert not line.sent


async def test_an_undo_is_not_done_until_its_board_has_come(line):
    _, undo = line.add("12", "u")
    line.ack(1)
    line.ack(2)
    assert not undo.done()
    assert line.queue.pending == ["u"]
    line.board(2)
    assert (await undo).moves == ["u"]


async def test_a_waiter_that_gives_up_does_not_lose_the_move(line):
    first, second = line.add("12", "34")
    first.cancel()
    line.queue.connect(line.send)
    line.ack(3)
    line.ack(4)
    assert line.sent[2:] == [(1, "12"), (2, "34")]
    assert (await second).seq == 2
