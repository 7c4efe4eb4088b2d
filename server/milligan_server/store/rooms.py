"""Rooms and their runs. A room is one document, replaced only if its revision is unchanged."""

import asyncio
import secrets
from collections.abc import Iterable, Sequence, Set
from typing import Any, Final

import msgspec
from msgspec import Struct

from milligan_protocol import codec
from milligan_protocol.messages import ListedRoom, Message
from milligan_protocol.vocabulary import Phase
from milligan_server.room.model import Head, Room, State, Turn
from milligan_server.room.outages import MOST_MS, with_time_given_back
from milligan_server.store import keys
from milligan_server.store.clock import Clock
from milligan_server.store.database import Database, Script, Unavailable
from milligan_server.store.due import claim_due
from milligan_server.store.jobs import Job
from milligan_server.store.outages import Outages
from milligan_server.store.profiles import Profiles
from milligan_server.store.receipts import RECEIPT_MS, Receipt

Version = tuple[str, int]
"""A room's revision and how many moves its race has stored: together they cover any change."""

_HEAD_FIELD: Final = b"head:"
# A process that falls further behind than this shows the room as it is, and no more.
_LOG_LENGTH: Final = 32
_LOG_MS: Final = 60_000
_LISTED_IN_SHARD: Final = 12

_LOAD: Final = Script(__package__, "load_room", needs="outages")
_COMMIT: Final = Script(__package__, "commit_room", needs="outages")
_DELETE: Final = Script(__package__, "delete_room")
_SAMPLE_LISTED: Final = Script(__package__, "sample_listed")
_VERSIONS: Final = Script(__package__, "room_versions")

_encode: Final = msgspec.msgpack.encode
_decode_room: Final = msgspec.msgpack.Decoder(Room).decode
_decode_head: Final = msgspec.msgpack.Decoder(Head).decode
_decode_turn: Final = msgspec.msgpack.Decoder(Turn).decode
_decode_listing: Final = msgspec.msgpack.Decoder(tuple[ListedRoom, list[str]]).decode
_decode_versions: Final = msgspec.msgpack.Decoder(list[Version]).decode


class Snapshot(Struct, frozen=True):
    """What Redis held under a room code at one moment."""

    code: str
    stamp: int
    state: State | None
    outages_ms: int
    rev: str = ""
    wins: int = 0
    last_event: int = 0


class Change(Struct, frozen=True):
    """A room's next document, and what is stored with it or not at all."""

    room: Room
    due_at: int
    events: Sequence[Message] = ()
    jobs: Sequence[Job] = ()
    listing: ListedRoom | None = None
    receipt: Receipt | None = None


class _Commit(Struct, kw_only=True):
    """What `commit_room.lua` needs, apart from bytes, which its msgpack cannot read."""

    code: str
    old_rev: str
    old_wins: int
    rev: str
    due_at: int
    topics: list[str]
    jobs: list[str]
    receipt_ms: int | None
    log_length: int = _LOG_LENGTH
    log_ms: int = _LOG_MS


class RoomStore:
    def __init__(
        self, database: Database, clock: Clock, profiles: Profiles, outages: Outages, process: str
    ) -> None:
        self._profiles = profiles
        self._outages = outages
        self._database = database
        self._clock = clock
        self._process = process

    async def load(self, code: str) -> Snapshot:
        reply = await self._database.run(_LOAD, [keys.room(code), self._pulse(code)])
        return await self._snapshot(code, reply)

    async def state(self, room: Room, heads: dict[str, Head], now: int) -> State:
        profiles = await self._profiles.recent(room.players())
        return State(room, heads, now, profiles, self._outages.last())

    async def commit(self, old: Snapshot, change: Change) -> Snapshot | None:
        """What is stored now, or `None` if the room has changed since `old`."""
        code, room, jobs, receipt = old.code, change.room, change.jobs, change.receipt
        shard = keys.shard_of(code)
        before = old.state.room if old.state else None
        key_names = [
            keys.room(code),
            keys.due(shard),
            self._pulse(code),
            keys.live_race(room.race.id),
            keys.event_log(code),
            keys.room_receipt(code, receipt.id if receipt else ""),
            keys.listed(shard),
            keys.jobs(shard),
            *(keys.job(job.id) for job in jobs),
            *(
                _keys_of_race(old.state)
                if old.state and old.state.room.race.id != room.race.id
                else ()
            ),
        ]
        commit = _Commit(
            code=code,
            old_rev=old.rev,
            old_wins=old.wins,
            rev=secrets.token_hex(6),
            due_at=change.due_at,
            topics=self._topics(room, before or room),
            jobs=[job.id for job in jobs],
            receipt_ms=RECEIPT_MS if receipt else None,
        )
        reply = await self._database.run(
            _COMMIT,
            key_names,
            _encode(commit),
            _encode(room),
            _encode(_gate(room)),
            _encode((change.listing, list(room.processes()))) if change.listing else b"",
            *(job.payload for job in jobs),
            *map(codec.encode, change.events),
        )
        return await self._snapshot(code, reply) if reply else None

    async def delete(self, old: Snapshot) -> Snapshot:
        """Remove a room unless it has changed since `old`, and return what is stored now."""
        if old.state:
            code, room = old.code, old.state.room
            shard = keys.shard_of(code)
            key_names = [keys.room(code), keys.due(shard), keys.listed(shard)]
            key_names += _keys_of_race(old.state)
            if not room.processes():  # Otherwise somebody may have yet to hear its last events.
                key_names.append(keys.event_log(code))
            await self._database.run(_DELETE, key_names, code, old.rev, *self._topics(room))
        return await self.load(old.code)

    async def events(self, snapshot: Snapshot, *, after: int) -> dict[int, Message]:
        """The events that led up to a snapshot, by number, as far as the log still has them."""
        last = snapshot.last_event if snapshot.state else after + _LOG_LENGTH
        numbers = range(after + 1, last + 1)[-_LOG_LENGTH:]
        if not numbers:
            return {}
        frames = await self._database.call("HMGET", keys.event_log(snapshot.code), *numbers)
        return {
            number: message
            for number, frame in zip(numbers, frames, strict=True)
            if frame and (message := codec.decode_message(frame))
        }

    async def turns(self, race: str, player: str, start: int = 0, stop: int = 0) -> list[Turn]:
        """A run's turns from index `start` up to `stop`, or to the end."""
        packed = await self._database.call("LRANGE", keys.turns(race, player), start, stop - 1)
        if start + len(packed) < stop:  # The next race, or a failover, has overtaken the caller.
            raise Unavailable("The room has changed since it was read.")
        return [_decode_turn(turn) for turn in packed]

    async def of_race(self, race: str) -> State | None:
        """The room whose current race this is."""
        code: bytes | None = await self._database.call("GET", keys.live_race(race))
        state = (await self.load(code.decode())).state if code else None
        return state if state and state.room.race.id == race else None

    async def codes(self) -> list[str]:
        """Every room: each is always due at some time, if only to expire."""
        sets = map(keys.due, range(keys.SHARDS))
        found = await asyncio.gather(*(self._database.call("ZRANGE", s, 0, -1) for s in sets))
        return sorted(code.decode() for codes in found for code in codes)

    async def listings(self, alive: Set[str]) -> list[ListedRoom]:
        """The listed rooms that have somebody on one of these processes; a sample, if many."""
        groups = self._database.groups(range(keys.SHARDS), int)
        found = await asyncio.gather(
            *(
                self._database.run(_SAMPLE_LISTED, list(map(keys.listed, shards)), _LISTED_IN_SHARD)
                for shards in groups
            )
        )
        listings = (_decode_listing(packed) for group in found for packed in group)
        return [listing for listing, processes in listings if not alive.isdisjoint(processes)]

    async def claim_due(self) -> list[str]:
        return await claim_due(self._database, keys.due, self._clock.now())

    async def versions(self, rooms: Iterable[str]) -> dict[str, Version]:
        """The stored version of each room that could be asked about."""

        async def ask(codes: list[str]) -> dict[str, Version]:
            try:
                packed = await self._database.run(_VERSIONS, list(map(keys.room, codes)))
            except Unavailable:
                return {}
            return dict(zip(codes, _decode_versions(packed), strict=True))

        answers = await asyncio.gather(*map(ask, self._database.groups(rooms, keys.shard_of)))
        return {code: version for answer in answers for code, version in answer.items()}

    def _topics(self, *versions: Room) -> list[str]:
        """Where to tell the other processes that have somebody in the room."""
        shard = keys.shard_of(versions[0].code)
        processes = {process for version in versions for process in version.processes()}
        return [keys.room_topic(shard, process) for process in processes - {self._process}]

    def _pulse(self, code: str) -> str:
        return keys.pulse(keys.shard_of(code), clustered=self._database.clustered)

    async def _snapshot(self, code: str, reply: Sequence[Any]) -> Snapshot:
        stamp, outages_ms, flat = reply
        fields = dict(zip(flat[::2], flat[1::2], strict=True))
        if not fields:
            return Snapshot(code, stamp, None, outages_ms)
        heads = {
            field.removeprefix(_HEAD_FIELD).decode(): _decode_head(packed)
            for field, packed in fields.items()
            if field.startswith(_HEAD_FIELD)
        }
        room = with_time_given_back(_decode_room(fields[b"doc"]), outages_ms)
        wins, last_event = int(fields.get(b"wins", 0)), int(fields.get(b"events", 0))
        state = await self.state(room, heads, self._clock.instant(stamp))
        return Snapshot(code, stamp, state, outages_ms, fields[b"rev"].decode(), wins, last_event)


def _keys_of_race(state: State) -> list[str]:
    race = state.room.race.id
    return [keys.live_race(race), *(keys.turns(race, player) for player in state.heads)]


def _gate(room: Room) -> tuple[object, ...]:
    """All that `append_moves` needs to know of a room: who may move, when, and whom to tell."""
    race = room.race
    visits = {
        player: seat.visit.id
        for player, seat in room.seats.items()
        if seat.visit and player in race.racers and not race.racers[player].closed
    }
    open_visits = visits if race.phase is Phase.RACING else {}
    outages = room.outages_ms, MOST_MS - race.lost_ms
    return race.id, race.starts_at, race.ends_at, open_visits, list(room.processes()), *outages
