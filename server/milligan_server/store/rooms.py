"""Rooms and their runs. A room is one document, replaced only if its revision is unchanged."""

import asyncio
import secrets
from collections.abc import Iterable, Sequence
from typing import Any, Final

import msgspec
from msgspec import Struct

from milligan_server.race.lifecycle import UNDER_WAY
from milligan_server.race.model import Head, Room, State, Turn
from milligan_server.store import keys
from milligan_server.store.clock import Clock
from milligan_server.store.database import Database, Unavailable

Version = tuple[str, int]
"""A room's revision and how many moves its race has stored: together they cover any change."""

_HEAD_FIELD: Final = b"head:"
_CLAIM_MS: Final = 5000
_CLAIMS_FOR_A_SHARD: Final = 4

_encode: Final = msgspec.msgpack.encode
_decode_room: Final = msgspec.msgpack.Decoder(Room).decode
_decode_head: Final = msgspec.msgpack.Decoder(Head).decode
_decode_turn: Final = msgspec.msgpack.Decoder(Turn).decode
_decode_versions: Final = msgspec.msgpack.Decoder(list[Version]).decode


class Snapshot(Struct, frozen=True):
    """What Redis held under a room code at one moment."""

    code: str
    stamp: int
    state: State | None
    rev: str = ""
    wins: int = 0


class RoomStore:
    def __init__(self, database: Database, clock: Clock, process: str) -> None:
        self._database = database
        self._clock = clock
        self._process = process

    async def load(self, code: str) -> Snapshot:
        return self._snapshot(code, await self._database.run("load_room", [keys.room(code)]))

    async def commit(self, old: Snapshot, room: Room, due_at: int) -> tuple[bool, Snapshot]:
        """Whether `room` replaced `old`, and what is stored now either way."""
        rev = secrets.token_hex(6)
        new = await self._replace(old, room, rev, _encode(room), _encode(_gate(room)), due_at)
        return new.rev == rev, new

    async def delete(self, old: Snapshot) -> Snapshot:
        """Remove a room unless it has changed since `old`, and return what is stored now."""
        return await self._replace(old, None, "", b"", b"", 0)

    async def turns(self, race: str, player: str, start: int = 0, stop: int = 0) -> list[Turn]:
        """A run's turns from index `start` up to `stop`, or to the end."""
        packed = await self._database.call("LRANGE", keys.turns(race, player), start, stop - 1)
        return [_decode_turn(turn) for turn in packed]

    async def code_of(self, race: str) -> str | None:
        code: bytes | None = await self._database.call("GET", keys.live_race(race))
        return code.decode() if code else None

    async def codes(self) -> list[str]:
        """Every room: each is always due at some time, if only to expire."""
        shards = await asyncio.gather(
            *(self._database.call("ZRANGE", keys.due(shard), 0, -1) for shard in range(keys.SHARDS))
        )
        return sorted(code.decode() for codes in shards for code in codes)

    async def claim_due(self) -> list[str]:
        now = self._clock.now()

        async def claim(shards: list[int]) -> list[bytes]:
            sets = [keys.due(shard) for shard in shards]
            try:
                return list(
                    await self._database.run(
                        "claim_due", sets, now, now + _CLAIM_MS, _CLAIMS_FOR_A_SHARD
                    )
                )
            except Unavailable:
                return []  # The other nodes of a cluster still have deadlines to meet.

        claimed = await asyncio.gather(*map(claim, self._database.groups(range(keys.SHARDS), int)))
        return [code.decode() for codes in claimed for code in codes]

    async def versions(self, codes: Iterable[str]) -> dict[str, Version]:
        """The stored version of each room that could be asked about."""

        async def ask(group: list[str]) -> dict[str, Version]:
            try:
                packed = await self._database.run("room_versions", list(map(keys.room, group)))
            except Unavailable:
                return {}
            return dict(zip(group, _decode_versions(packed), strict=True))

        answers = await asyncio.gather(*map(ask, self._database.groups(codes, keys.shard_of)))
        return {code: version for answer in answers for code, version in answer.items()}

    async def _replace(
        self, old: Snapshot, room: Room | None, rev: str, doc: bytes, gate: bytes, due_at: int
    ) -> Snapshot:
        code, shard = old.code, keys.shard_of(old.code)
        before = old.state.room if old.state else None
        both = [version for version in (room, before) if version]
        pointer = keys.live_race(both[0].race.id) if both else keys.room(code)
        key_names = [keys.room(code), keys.due(shard), pointer]
        if before and (room is None or room.race.id != before.race.id):
            key_names.append(keys.live_race(before.race.id))
            key_names += (keys.turns(before.race.id, player) for player in before.race.racers)
        listeners = {process for version in both for process in version.processes()}
        reply = await self._database.run(
            "commit_room",
            key_names,
            *(code, old.rev, old.wins, rev, doc, gate, due_at, keys.news(shard)),
            *listeners - {self._process},
        )
        return self._snapshot(code, reply)

    def _snapshot(self, code: str, reply: Sequence[Any]) -> Snapshot:
        stamp, flat = reply
        fields = dict(zip(flat[::2], flat[1::2], strict=True))
        if not fields:
            return Snapshot(code, stamp, None)
        heads = {
            field.removeprefix(_HEAD_FIELD).decode(): _decode_head(packed)
            for field, packed in fields.items()
            if field.startswith(_HEAD_FIELD)
        }
        state = State(_decode_room(fields[b"doc"]), heads, self._clock.instant(stamp))
        return Snapshot(code, stamp, state, fields[b"rev"].decode(), int(fields.get(b"wins", 0)))


def _gate(room: Room) -> tuple[object, ...]:
    """All that `append_moves` needs to know of a room: who may move, when, and whom to tell."""
    race = room.race
    links = {
        player: seat.link.id
        for player, seat in room.seats.items()
        if seat.link and player in race.racers and not race.racers[player].closed
    }
    open_links = links if race.phase in UNDER_WAY else {}
    return race.id, race.starts_at, race.ends_at, open_links, list(room.processes())
