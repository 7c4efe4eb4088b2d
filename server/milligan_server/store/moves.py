"""Storing moves in batches: one script call carries all that arrived during the one before."""

import asyncio
import logging
from collections.abc import Callable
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

    Every move is settled exactly once, whatever goes wrong with it or with its neighbours.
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
        self._writers: dict[int, asyncio.Task[None]] = {}

    def submit(self, address: RunAddress, append: Append, ticket: _Ticket) -> None:
        lane = address.shard % self._lanes
        self._queues[lane].append((address, append, ticket))
        if lane not in self._writers:
            self._writers[lane] = asyncio.create_task(self._drain(lane))

    async def _drain(self, lane: int) -> None:
        queue = self._queues[lane]
        try:
            while queue:
                batch = queue[:_LARGEST_BATCH]
                del queue[:_LARGEST_BATCH]
                outcomes = await self._write(batch)
                for (_, _, ticket), outcome in zip(batch, outcomes, strict=True):
                    try:
                        self._settle(ticket, outcome)
                    except Exception:
                        log.exception("Failed to answer a move")
        finally:
            del self._writers[lane]

    async def _write(self, batch: list[tuple[RunAddress, Append, _Ticket]]) -> list[Outcome]:
        key_names = [keys.pulse(batch[0][0].shard, clustered=self._database.clustered)]
        for address, append, _ in batch:
            key_names += address.key_names
            if append.foundation >= append.goal:
                key_names.append(keys.due(address.shard))
        try:
            moves = _encode([append for _, append, _ in batch])
            reply = await self._database.run(
                _APPEND, key_names, moves, self._process, self._clock.skew_ms, lane=Lane.MOVES
            )
            return [
                _failed(each) if isinstance(each, str) else each for each in _decode_heads(reply)
            ]
        except Exception as error:
            if not isinstance(error, Unavailable):
                log.exception("Failed to store a batch of moves")
            return [None] * len(batch)


def _failed(cause: str) -> Outcome:
    log.error("Failed to store a move: %s", cause)
    return None
