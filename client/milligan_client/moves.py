"""Moves on their way to the server: numbered, sent ahead, and sent again until each is settled.

Invariants:
- The queue holds consecutive move numbers, and moves settle strictly from its head.
- Only the answer to a move's latest sending counts. When a move must be sent again, so must
  all those behind it; repeating an accepted move is safe and brings the same `ack`.
- A move is played only on the position that it was made on. After a break nothing is sent until
  the server's board has come. If that board is ahead, the moves that it has passed go alone:
  only their `ack`s prove that it was they, and not another device, that brought it there.
"""

import asyncio
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from typing import Final

from milligan_client.boards import goes_back, same_cards
from milligan_client.errors import MilliganError, Refused
from milligan_client.events import MovesDropped
from milligan_protocol.messages import Ack, Board, Error
from milligan_protocol.requests import Move
from milligan_protocol.vocabulary import ErrorCode

TRY_AGAIN: Final = (ErrorCode.UNAVAILABLE, ErrorCode.RATE_LIMITED)
RETRY_SECONDS: Final = 0.25
_WIDEST_WINDOW: Final = 128
_LOST: Final = "The server lost its latest moves; this is the board that it holds."
_MOVED_ON: Final = "The game had moved on, from another window or device."


@dataclass
class _Pending:
    request: Move
    outcome: asyncio.Future[Ack]
    ref: int | None = None


class MoveQueue:
    def __init__(self, report: Callable[[MovesDropped], None]) -> None:
        self._report = report
        self._queue: deque[_Pending] = deque()
        self._undos: list[tuple[_Pending, Ack]] = []  # acknowledged, awaiting their board
        self._send: Callable[[Move], int] | None = None
        self._pause: asyncio.TimerHandle | None = None
        self._window = _WIDEST_WINDOW
        self._accepted = 0
        self._shown = 0  # the `seq` of the server's latest board
        self._awaits_board = False

    @property
    def pending(self) -> list[str]:
        waiting = [*(move for move, _ in self._undos), *self._queue]
        return [move.request.move for move in waiting]

    def add(self, text: str, *, auto: bool, race: str) -> asyncio.Future[Ack]:
        seq = (self._queue[-1].request.seq if self._queue else self._accepted) + 1
        outcome: asyncio.Future[Ack] = asyncio.get_running_loop().create_future()
        # Nobody has to await a move, so a refusal must not be logged as never retrieved.
        outcome.add_done_callback(lambda done: done.cancelled() or done.exception())
        self._queue.append(_Pending(Move(seq, text, auto, race), outcome))
        self._send_unsent()
        return outcome

    def connect(self, send: Callable[[Move], int] | None) -> None:
        """Send everything afresh through `send`, or hold it all while that is `None`."""
        self._send = send
        if send is None:
            self._awaits_board = True
        self._mark_unsent(0)
        self._resume()

    def acknowledged(self, ack: Ack) -> None:
        index = self._index_of(ack.ref)
        if index is None:
            return
        if index > 0:
            self._retry(index, RETRY_SECONDS)
            return
        move = self._queue.popleft()
        self._accepted = max(self._accepted, ack.seq)
        self._window = min(self._window + 1, _WIDEST_WINDOW)
        if self._undos or (goes_back(ack) and ack.seq > self._shown):
            self._undos.append((move, ack))
        else:
            _settle(move, ack)
        self._send_unsent()

    def refused(self, error: Error) -> bool:
        """Take in an error. True if it shows that we and the server count differently."""
        index = self._index_of(error.ref)
        if index is None:
            return False
        out_of_order = error.code == ErrorCode.OUT_OF_ORDER
        if error.code in TRY_AGAIN or (out_of_order and index > 0):
            self._retry(index, error.retry_ms / 1000 if error.retry_ms else RETRY_SECONDS)
            return False
        if out_of_order and self._queue[0].request.seq <= self._shown:
            self._drop(0, Refused(error.code, _MOVED_ON))
            return False
        self._drop(index, Refused(error.code, error.message))
        return out_of_order

    def board_arrived(self, board: Board, *, replacing: Board | None = None) -> None:
        went_back = board.seq < self._accepted
        differs = replacing and replacing.seq == board.seq and not same_cards(replacing, board)
        self._accepted = self._shown = board.seq
        self._awaits_board = False
        self._settle_undos()
        if went_back or differs:
            self._drop(0, Refused(ErrorCode.OUT_OF_ORDER, _LOST if went_back else _MOVED_ON))
        self._send_unsent()

    def abandon(self, error: MilliganError) -> None:
        """The run is no longer ours to play."""
        self._accepted = self._shown = 0
        self._settle_undos()
        self._drop(0, error)

    def _index_of(self, ref: int | None) -> int | None:
        sent = enumerate(islice(self._queue, _WIDEST_WINDOW))
        return next((index for index, move in sent if ref and move.ref == ref), None)

    def _send_unsent(self) -> None:
        if self._send is None or self._pause or self._awaits_board or not self._queue:
            return
        passed = self._shown - self._queue[0].request.seq + 1
        for move in islice(self._queue, min(passed, self._window) if passed > 0 else self._window):
            if move.ref is None:
                move.ref = self._send(move.request)

    def _retry(self, index: int, seconds: float) -> None:
        self._mark_unsent(index)
        self._window = 1  # A struggling server is not sent the whole queue again and again.
        self._pause = self._pause or asyncio.get_running_loop().call_later(seconds, self._resume)

    def _resume(self) -> None:
        if self._pause:
            self._pause.cancel()
            self._pause = None
        self._send_unsent()

    def _mark_unsent(self, index: int) -> None:
        for move in islice(self._queue, index, None):
            move.ref = None

    def _settle_undos(self) -> None:
        for move, ack in self._undos:
            _settle(move, ack)
        self._undos.clear()

    def _drop(self, index: int, error: MilliganError) -> None:
        dropped = [self._queue.pop() for _ in range(len(self._queue) - index)][::-1]
        for move in dropped:
            if not move.outcome.done():
                move.outcome.set_exception(error)
        if dropped:
            self._report(MovesDropped(tuple(move.request.move for move in dropped), error))


def _settle(move: _Pending, ack: Ack) -> None:
    if not move.outcome.done():  # Its waiter may have been cancelled.
        move.outcome.set_result(ack)
