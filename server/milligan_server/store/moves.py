"""Storing moves in batches: one script call carries all that arrived during the one before."""

import asyncio
import logging
from collections.abc import Callable
from functools import partial
from typing import Final, Generic, TypeVar

import msgspec
from msgspec import Struct

from milligan_server.room.model import Head, Room
from milligan_server.store import keys
from milligan_server.store.clock import Clock
from milligan_server.store.database import Database, Lane, Script, Unavailable

log = logging.getLogger(__name__)

_Ticket = TypeVar("_Ticket")

_LARGEST_BATCH: Final = 1024
_APPEND: Final = Script(__package__, "append_moves", needs="outages")

_encode: Final = msgspec.msgpack.encode
_decode_heads: Final = msgspec.msgpack.Decoder(list[Head | bool | str]).decode


class Append(Struct, array_like=True, gc=False):
    """A turn to store, and what must still be true for it to be stored."""

    code: str
    race: str
    player: str
    visit: str
    seq: int
    old_chain: int
    chain: int
    request: str
    played: str
    foundation: int
    rows_left: int
    first_score: int
    goal: int


Outcome = Head | bool | None
"""The run's new head; `False` if the move did not fit what is stored; `None` if nobody knows."""


class RunAddress:
    """Where one run is stored, worked out once rather than for each move."""

    __slots__ = ("key_names", "shard")

    def __init__(self, room: Room, player: str) -> None:
        self.shard = keys.shard_of(room.code)
        self.key_names = (keys.room(room.code), keys.turns(room.race.id, player))


class MoveWriter(Generic[_Ticket]):
    """Calls `settle` with each move's ticket and outcome, in the order of `submit` for any run.

    Every move is settled exactly once, whatever goes wrong with it or with its neighbours. A lane
    has one call out at a time, so that no move overtakes one that Redis has redirected.
    """

    def __init__(
        self,
        database: Database,
        clock: Clock,
        process: str,
        settle: Callable[[_Ticket, Outcome], None],
    ) -> None:
        self._database = database
        self._clock = clock
        self._process = process
        self._settle = settle
        # In a cluster a script may touch one slot only, so each shard queues by itself.
        self._lanes = keys.SHARDS if database.clustered else 1
        self._queues: list[list[tuple[RunAddress, Append, _Ticket]]] = [
            [] for _ in range(self._lanes)
        ]
        self._pulses = [keys.pulse(n, clustered=database.clustered) for n in range(self._lanes)]
        self._busy: set[int] = set()

    def submit(self, address: RunAddress, append: Append, ticket: _Ticket) -> None:
        lane = address.shard % self._lanes
        self._queues[lane].append((address, append, ticket))
        if lane not in self._busy:
            self._busy.add(lane)
            asyncio.get_running_loop().call_soon(self._write, lane)

    def _write(self, lane: int) -> None:
        queue = self._queues[lane]
        batch, self._queues[lane] = queue[:_LARGEST_BATCH], queue[_LARGEST_BATCH:]
        key_names = [self._pulses[lane]]
        for address, append, _ in batch:
            key_names += address.key_names
            if append.foundation >= append.goal:
                key_names.append(keys.due(address.shard))
        arguments = _encode([append for _, append, _ in batch]), self._process, self._clock.skew_ms
        written = partial(self._written, lane, batch)
        self._database.run_then(written, _APPEND, key_names, *arguments, lane=Lane.MOVES)

    def _written(
        self, lane: int, batch: list[tuple[RunAddress, Append, _Ticket]], reply: bytes | Exception
    ) -> None:
        for (_, _, ticket), outcome in zip(batch, _outcomes(reply, len(batch)), strict=True):
            try:
                self._settle(ticket, outcome)
            except Exception:
                log.exception("Failed to answer a move")
        if self._queues[lane]:
            self._write(lane)
        else:
            self._busy.remove(lane)


def _outcomes(reply: bytes | Exception, count: int) -> list[Outcome]:
    try:
        if isinstance(reply, Exception):
            raise reply
        return [_failed(each) if isinstance(each, str) else each for each in _decode_heads(reply)]
    except Exception as error:
        if not isinstance(error, Unavailable):
            log.exception("Failed to store a batch of moves")
        return [None] * count


def _failed(cause: str) -> Outcome:
    log.error("Failed to store a move: %s", cause)
    return None
