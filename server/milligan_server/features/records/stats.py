"""Each player's lasting record."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator
from typing import Final

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from milligan_protocol import limits
from milligan_protocol.deals import commitment_for
from milligan_protocol.messages import RecentRace, VariantStats
from milligan_protocol.vocabulary import Status
from milligan_server.features.records import keys
from milligan_server.features.records.backup import Outcome, PlayerLine, Totals
from milligan_server.room.counting import Counts
from milligan_server.room.formats import COURSES, Course
from milligan_server.room.model import Deal, Race
from milligan_server.store.bulk import each, scan_keys
from milligan_server.store.database import Database, Script

RECENT_RACES: Final = 20
_NEWCOMERS_TABLES: Final = 3

_COUNT_RACE: Final = Script(__package__, "count_race")
_WRITE_PLAYER: Final = Script(__package__, "write_player")
_READ_PLAYER: Final = Script(__package__, "read_player")


class _Credit(Struct, frozen=True, kw_only=True):
    """What `count_race.lua` is told."""

    counts: Counts
    race: str
    course: str
    deal: str
    starts_at: int
    cleared: bool
    score: int
    ms: int
    files_since: int
    most_recent: int = RECENT_RACES


class Stats:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def count(
        self, player: str, race: RecentRace, deal: Deal, counts: Counts, *, files_since: int
    ) -> None:
        """Add a race to a record, once however often this is called.

        Races that began before `files_since` have no file left that could name the player.
        """
        credit = _Credit(
            counts=replace(counts, rated_duels={}),
            race=race.race,
            course=deal.course.name,
            deal=_mark(deal),
            starts_at=race.starts_at,
            cleared=race.status == Status.WON,
            score=race.score,
            ms=race.ms,
            files_since=files_since,
        )
        await self._database.run(
            _COUNT_RACE, self._keys(player), *map(msgspec.msgpack.encode, (credit, race))
        )

    async def note_dealt(self, player: str, race: Race) -> None:
        key = keys.first_race(player, _mark(race.deal))
        await self._database.call("SET", key, race.id, "NX", "EX", 2 * limits.MAX_TIME_LIMIT)

    async def has_seen(self, player: str, race: Race) -> bool:
        """Its deal, in another race, which may still be running."""
        mark = _mark(race.deal)
        filed, first = await asyncio.gather(
            self._database.call("SISMEMBER", keys.deals(player), mark),
            self._database.call("GET", keys.first_race(player, mark)),
        )
        return bool(filed) or first not in (None, race.id.encode())

    async def totals(self, player: str) -> dict[Course, VariantStats]:
        stored = await self._database.call("HGETALL", keys.totals(player))
        counters = {field.decode(): int(value) for field, value in stored.items()}
        return {course: _figures(course, counters) for course in COURSES}

    async def recent(self, player: str) -> list[RecentRace]:
        packed = await self._database.call("LRANGE", keys.recent(player), 0, -1)
        return [msgspec.msgpack.decode(race, type=RecentRace) for race in packed]

    async def races(self, player: str) -> list[str]:
        """Every race whose file may name the player."""
        races = await self._database.call("ZRANGE", keys.races(player), 0, -1)
        return [race.decode() for race in races]

    async def forget(self, player: str) -> None:
        await self._database.call("DEL", *self._keys(player))

    async def players(self) -> list[str]:
        """Everyone who has a record."""
        return list(map(keys.parse_player, await scan_keys(self._database, keys.EVERY_PLAYER)))

    async def export(self) -> AsyncIterator[PlayerLine]:
        async for record in each(self._export_player, await self.players()):
            yield record

    async def restore(self, record: PlayerLine) -> None:
        counters = {
            f"{course}:{name}": value
            for course, totals in record.totals.items()
            for name, value in msgspec.to_builtins(totals).items()
        }
        recent = msgspec.convert(record.recent, list[RecentRace], from_attributes=True)
        parts = map(msgspec.msgpack.encode, (counters, record.races, record.deals, *recent))
        await self._database.run(_WRITE_PLAYER, self._keys(record.player), *parts)

    async def _export_player(self, player: str) -> PlayerLine | None:
        counters, recent, races, deals = await self._database.run(_READ_PLAYER, self._keys(player))
        if not races:
            return None
        totals: defaultdict[str, dict[str, int]] = defaultdict(dict)
        for field, value in sorted(_pairs(counters)):
            course, _, counter = field.partition(":")
            totals[course][counter] = value
        return PlayerLine(
            player=player,
            totals={course: Totals(**values) for course, values in totals.items()},
            recent=[msgspec.msgpack.decode(race, type=Outcome) for race in recent],
            races=dict(_pairs(races)),
            deals=tuple(sorted(mark.decode() for mark in deals)),
        )

    @staticmethod
    def _keys(player: str) -> list[str]:
        return [keys.totals(player), keys.recent(player), keys.races(player), keys.deals(player)]


def is_newcomer(totals: dict[Course, VariantStats]) -> bool:
    return sum(row.wins for row in totals.values()) < _NEWCOMERS_TABLES


def _mark(deal: Deal) -> str:
    return commitment_for(deal.variant, deal.seed)[:12]


def _pairs(flat: list[bytes]) -> list[tuple[str, int]]:
    return [(name.decode(), int(value)) for name, value in zip(flat[::2], flat[1::2], strict=True)]


def _figures(course: Course, counters: dict[str, int]) -> VariantStats:
    def counter(name: str) -> int:
        return counters.get(f"{course.name}:{name}", 0)

    losses = counter("games") - counter("wins")
    return VariantStats(
        variant=course.variant,
        games=counter("games"),
        wins=counter("wins"),
        best_ms=counters.get(f"{course.name}:best_ms"),
        mean_loss_score=round(counter("loss_score") / losses, 1) if losses else None,
        streak=counter("streak"),
        best_streak=counter("best_streak"),
        races_won=counter("races_won"),
    )
