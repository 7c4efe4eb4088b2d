"""The daily tables, with their sums for each week and month."""

from collections.abc import AsyncIterator, Sequence
from datetime import date
from functools import partial
from typing import Final

from milligan_protocol.messages import Entry
from milligan_protocol.vocabulary import Period
from milligan_server.features.daily import keys
from milligan_server.features.daily.backup import EntryLine
from milligan_server.features.daily.calendar import span
from milligan_server.room.formats import Course
from milligan_server.store.bulk import each, scan_keys, scan_pairs
from milligan_server.store.database import Database, Script
from milligan_server.store.ranking import Page, Ranked, Rankings

# A row sorts by `ms - score * _POINT`. A point outweighs a month of time limits, so the keys of a
# period's days add up to the key of its totals.
_POINT: Final = 2**27

_ENTER_DAILY: Final = Script(__package__, "enter_daily")
_REMOVE_DAILY: Final = Script(__package__, "remove_daily")


class Tables:
    def __init__(self, database: Database, rankings: Rankings) -> None:
        self._rankings = rankings
        self._database = database

    async def enter(
        self, course: Course, day: date, player: str, *, race: str, score: int, ms: int
    ) -> None:
        """Count an attempt, once however often this is called."""
        key_names = self._keys(course, day, player)
        await self._database.run(
            _ENTER_DAILY, key_names, player, str(day), race, ms - score * _POINT
        )

    async def remove(self, course: Course, day: date, player: str) -> bool:
        """Take an attempt out of its day, week and month. False if it was not there."""
        bounds = (str(end) for period in (Period.WEEK, Period.MONTH) for end in span(period, day))
        key_names = self._keys(course, day, player)
        return bool(await self._database.run(_REMOVE_DAILY, key_names, player, str(day), *bounds))

    async def entry(self, course: Course, day: date, player: str) -> EntryLine | None:
        """Even of a banned player."""
        key = await self._database.call("ZSCORE", keys.table(course, Period.DAY, day), player)
        race = await self._database.call("HGET", keys.day_races(course, day), player)
        if key is None or race is None:
            return None
        score, ms = _score_and_time(int(key))
        return EntryLine(
            variant=course.variant,
            format=course.format,
            day=day,
            player=player,
            race=race.decode(),
            score=score,
            ms=ms,
        )

    async def days_played(self, course: Course, player: str) -> set[date]:
        days = await self._database.call("SMEMBERS", keys.days_played(course, player))
        return {date.fromisoformat(day.decode()) for day in days}

    async def page(
        self,
        course: Course,
        period: Period,
        day: date,
        *,
        me: str,
        offset: int,
        limit: int,
        among: Sequence[str] | None = None,
    ) -> Page[Entry]:
        def entry(row: Ranked) -> Entry:
            score, ms = _score_and_time(row.key)
            return Entry(
                id=row.id,
                name=row.name,
                label=row.label,
                place=row.place,
                score=score,
                ms=ms,
                race=row.detail if period is Period.DAY else None,
            )

        table, races = keys.table(course, period, span(period, day)[0]), keys.day_races(course, day)
        total, rows, own = await self._rankings.page(
            table, races, me=me, offset=offset, limit=limit, among=among
        )
        return Page(total, list(map(entry, rows)), entry(own) if own else None)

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
        ]


def _score_and_time(key: int) -> tuple[int, int]:
    negative_score, ms = divmod(key, _POINT)
    return -negative_score, ms
