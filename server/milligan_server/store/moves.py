"""Storing moves in batches: one script call carries all that arrived during the one before."""

import asyncio
from collections.abc import Callable
from typing import Final, Generic, TypeVar

import msgspec
from msgspec import Struct

from milligan_protocol.cards import CARDS_IN_PLAY
from milligan_server.race.model import Head
from milligan_server.store import keys
from milligan_server.store.clock import Clock
from milligan_server.store.database import Database, Unavailable

_Ticket = TypeVar("_Ticket")

_LARGEST_BATCH: Final = 1024

_encode: Final = msgspec.msgpack.encode
_decode_heads: Final = msgspec.msgpack.Decoder(list[Head | bool]).decode


class Append(Struct, array_like=True, gc=False):
    """A turn to store, and what must still be true for it to be stored."""

    code: str
    race: str
    player: str
    link: str
    seq: int
    old_chain: int
    chain: int
    request: str
    played: str
    foundation: int
    rows_left: int


Outcome = Head | bool | None
"""The run's new head; `False` if the move did not fit what is stored; `None` if nobody knows."""


class RunAddress:
    """Where one run is stored, worked out once rather than for each move."""

    __slots__ = ("key_names", "shard")

    def __init__(self, code: str, race: str, player: str) -> None:
        self.shard = keys.shard_of(code)
        self.key_names = (keys.room(code), keys.turns(race, player))


class MoveWriter(Generic[_Ticket]):
    """Calls `settle` with each move's ticket and outcome, in the order of `submit` for any run."""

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
                    self._settle(ticket, outcome)
        finally:
            del self._writers[lane]

    async def _write(self, batch: list[tuple[RunAddress, Append, _Ticket]]) -> list[Outcome]:
        key_names: list[str] = []
        for address, append, _ in batch:
            key_names += address.key_names
            if append.foundation == CARDS_IN_PLAY:
                key_names.append(keys.due(address.shard))
        moves = _encode([append for _, append, _ in batch])
        try:
            reply = await self._database.run_at_once(
                "append_moves", key_names, moves, self._process, self._clock.skew_ms
            )
        except Unavailable:
            return [None] * len(batch)
        return [*_decode_heads(reply)]
