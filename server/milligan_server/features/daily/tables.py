"""The daily tables, with their sums for each week and month."""

from collections.abc import AsyncIterator
from datetime import date
from functools import partial
from typing import Final

from msgspec import Struct

from milligan_protocol.messages import Entry
from milligan_protocol.vocabulary import Period
from milligan_server.features.daily import keys
from milligan_server.features.daily.backup import EntryLine
from milligan_server.features.daily.calendar import span
from milligan_server.room.formats import Course
from milligan_server.room.views import label_entries
from milligan_server.store.bulk import each, scan_keys, scan_pairs
from milligan_server.store.database import Database, Script

# A row sorts by `ms - score * _POINT`. A point outweighs a month of time limits, so the keys of a
# period's days add up to the key of its totals.
_POINT: Final = 2**27

_ENTER_DAILY: Final = Script(__package__, "enter_daily")
_REMOVE_DAILY: Final = Script(__package__, "remove_daily")
_RENAME_ENTRANT: Final = Script(__package__, "rename_entrant")
_READ_TABLE: Final = Script(__package__, "read_table")


class Page(Struct, frozen=True):
    total: int
    entries: list[Entry]
    me: Entry | None


class Tables:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def enter(
        self, course: Course, day: date, player: str, *, name: str, race: str, score: int, ms: int
    ) -> None:
        """Count an attempt, once however often this is called."""
        key_names = self._keys(course, day, player)
        await self._database.run(
            _ENTER_DAILY, key_names, player, str(day), race, name, ms - score * _POINT
        )

    async def remove(self, course: Course, day: date, player: str) -> bool:
        """Take an attempt out of its day, week and month. False if it was not there."""
        bounds = (str(end) for period in (Period.WEEK, Period.MONTH) for end in span(period, day))
        key_names = self._keys(course, day, player)
        return bool(await self._database.run(_REMOVE_DAILY, key_names, player, str(day), *bounds))

    async def rename(self, course: Course, player: str, name: str) -> None:
        await self._database.run(_RENAME_ENTRANT, [keys.names(course)], player, name)

    async def entry(self, course: Course, day: date, player: str) -> EntryLine | None:
        row = (await self.page(course, Period.DAY, day, me=player, offset=0, limit=0)).me
        if row is None or row.race is None:
            return None
        return EntryLine(
            variant=course.variant,
            format=course.format,
            day=day,
            player=player,
            name=row.name,
            race=row.race,
            score=row.score,
            ms=row.ms,
        )

    async def days_played(self, course: Course, player: str) -> set[date]:
        days = await self._database.call("SMEMBERS", keys.days_played(course, player))
        return {date.fromisoformat(day.decode()) for day in days}

    async def page(
        self, course: Course, period: Period, day: date, *, me: str, offset: int, limit: int
    ) -> Page:
        key_names = [
            keys.table(course, period, span(period, day)[0]),
            keys.names(course),
            keys.day_races(course, day),
        ]
        total, rows, own_row = await self._database.run(_READ_TABLE, key_names, offset, limit, me)

        def entry(player: bytes, name: bytes, race: bytes, place: int, key: int) -> Entry:
            negative_score, ms = divmod(key, _POINT)
            return Entry(
                id=player.decode(),
                name=name.decode(),
                place=place,
                score=-negative_score,
                ms=ms,
                race=race.decode() if period is Period.DAY else None,
            )

        entries, own = [entry(*row) for row in rows], entry(*own_row) if own_row else None
        label_entries(entries)
        own = next((entry for entry in entries if entry.id == me), own)
        return Page(total, entries, own)

    async def export(self) -> AsyncIterator[EntryLine]:
        for table in await scan_keys(self._database, keys.EVERY_DAY_TABLE):
            rows = await scan_pairs(self._database, "ZSCAN", table)
            read = partial(self.entry, *keys.parse_day_table(table))
            async for record in each(read, (player.decode() for player, _ in rows)):
                yield record

    async def restore(self, record: EntryLine) -> None:
        await self.enter(
            record.course,
            record.day,
            record.player,
            name=record.name,
            race=record.race,
            score=record.score,
            ms=record.ms,
        )

    @staticmethod
    def _keys(course: Course, day: date, player: str) -> list[str]:
        return [
            *(keys.table(course, period, span(period, day)[0]) for period in Period),
            keys.day_races(course, day),
            keys.days_played(course, player),
            keys.names(course),
        ]
