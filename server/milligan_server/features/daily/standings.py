"""How players get on to the tables and off them, and the streaks that follow from that."""

from collections.abc import Iterable
from datetime import date
from typing import Final

from milligan_protocol.messages import Entry, RecentRace
from milligan_protocol.vocabulary import Period, RaceFormat, Variant
from milligan_server.features.daily.backup import EntryLine
from milligan_server.features.daily.calendar import DAILIES, ONE_DAY, Calendar, streaks
from milligan_server.features.daily.tables import Tables
from milligan_server.live.finishing import FinishedRace
from milligan_server.room.counting import judge
from milligan_server.room.formats import Course

_PODIUM: Final = 3
_FILING_MS: Final = 10_000


class Standings:
    def __init__(self, tables: Tables, calendar: Calendar) -> None:
        self._tables = tables
        self._calendar = calendar

    async def enter(self, finished: FinishedRace) -> None:
        race = finished.room.race
        if race.origin.date is None:
            return
        course, day = race.deal.course, date.fromisoformat(race.origin.date)
        for player, counts in judge(finished.room).items():
            run = race.final[player]
            if player in finished.forgotten:
                await self._tables.remove(course, day, player)
            elif counts.on_tables:
                await self._tables.enter(
                    course, day, player, race=race.id, score=run.score, ms=run.ms
                )

    async def streaks(self, player: str) -> tuple[int, int]:
        played: set[date] = set()
        for course in DAILIES:
            played |= await self._tables.days_played(course, player)
        return streaks(played, self._calendar.today())

    def closed_yesterday(self) -> date | None:
        """Yesterday, once the last attempt that began then has had time to reach its table."""
        day = self._calendar.today() - ONE_DAY
        closes_at = max(self._calendar.reveals_at(course, day) for course in DAILIES)
        return day if self._calendar.has_revealed(closes_at + _FILING_MS) else None

    async def podiums(self, day: date) -> dict[Course, list[Entry]]:
        """The best of each daily that anybody played."""
        pages = {
            course: await self._tables.page(course, Period.DAY, day, me="", offset=0, limit=_PODIUM)
            for course in DAILIES
        }
        return {course: page.entries for course, page in pages.items() if page.entries}

    async def place_of(self, player: str, race: RecentRace) -> tuple[int, int] | None:
        if race.date is None:
            return None
        course = Course(Variant(race.variant), RaceFormat(race.format))
        day = date.fromisoformat(race.date)
        page = await self._tables.page(course, Period.DAY, day, me=player, offset=0, limit=0)
        return (page.me.place, page.total) if page.me and page.me.race == race.race else None

    async def forget(self, player: str) -> None:
        await self.remove(player, DAILIES, None)

    async def remove(
        self, player: str, courses: Iterable[Course], day: date | None
    ) -> list[EntryLine]:
        """Take a player off one day's tables, or off every day's. It gives no second attempt."""
        tables = self._tables
        removed = [
            entry
            for course in courses
            for played in ([day] if day else sorted(await tables.days_played(course, player)))
            if (entry := await tables.entry(course, played, player))
        ]
        for entry in removed:
            await self._tables.remove(entry.course, entry.day, player)
        return removed
