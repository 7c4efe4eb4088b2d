"""How players get on to the tables and off them, and the streaks that follow from that."""

from collections.abc import Iterable
from datetime import date
from typing import Final

from msgspec.structs import replace

from milligan_protocol.messages import Entry, RecentRace
from milligan_protocol.vocabulary import Period, PlayerKind, RaceFormat, Variant
from milligan_server.features.daily.backup import EntryLine
from milligan_server.features.daily.bench import Bench
from milligan_server.features.daily.calendar import DAILIES, ONE_DAY, Calendar, streaks
from milligan_server.features.daily.tables import Tables
from milligan_server.features.records import RaceFiles
from milligan_server.live.finishing import FinishedRace
from milligan_server.room import files
from milligan_server.room.formats import Course

_PODIUM: Final = 3
_FILING_MS: Final = 10_000


class Standings:
    def __init__(
        self, tables: Tables, bench: Bench, calendar: Calendar, race_files: RaceFiles
    ) -> None:
        self._tables = tables
        self._bench = bench
        self._calendar = calendar
        self._files = race_files

    async def enter(self, finished: FinishedRace) -> None:
        if finished.date is None:
            return
        race, day = finished.race, date.fromisoformat(finished.date)
        course = race.deal.course
        for player, racer in race.racers.items():
            run = race.final[player]
            if player in finished.forgotten:
                await self._tables.remove(course, day, player)
            elif racer.kind is PlayerKind.HUMAN:
                await self._tables.enter(
                    course, day, player, name=racer.name, race=race.id, score=run.score, ms=run.ms
                )
                if await self._bench.entries(player) is not None:
                    await self.set_banned(player, True)

    async def streaks(self, player: str) -> tuple[int, int]:
        played: set[date] = set()
        for course in DAILIES:
            played |= await self._tables.days_played(course, player)
        return streaks(played, self._calendar.today())

    def closed_yesterday(self) -> date | None:
        """Yesterday, once the last attempt that began then has had time to reach its table."""
        day = self._calendar.today() - ONE_DAY
        closes_at = max(self._calendar.reveals_at(course, day) for course in DAILIES)
        return day if self._calendar.now() >= closes_at + _FILING_MS else None

    async def podiums(self, day: date) -> dict[Course, list[Entry]]:
        """The best of each daily that anybody played."""
        pages = {
            course: await self._tables.page(course, Period.DAY, day, me="", offset=0, limit=_PODIUM)
            for course in DAILIES
        }
        return {course: page.entries for course, page in pages.items() if page.entries}

    async def placed(self, player: str, race: RecentRace) -> RecentRace:
        """A daily with the place that it has on its day's table now. Any other race as it is."""
        if race.date is None:
            return race
        course = Course(Variant(race.variant), RaceFormat(race.format))
        day = date.fromisoformat(race.date)
        page = await self._tables.page(course, Period.DAY, day, me=player, offset=0, limit=0)
        if page.me is None or page.me.race != race.race:
            return race
        return replace(race, place=page.me.place, racers=page.total)

    async def rename(self, player: str, name: str) -> None:
        for course in DAILIES:
            await self._tables.rename(course, player, name)
        if entries := await self._bench.entries(player):
            await self._bench.add(player, [replace(entry, name=name) for entry in entries])

    async def set_banned(self, player: str, banned: bool) -> None:
        """Each way copies before it removes, so that an interrupted change loses nothing."""
        if banned:
            await self._bench.add(player, [])  # From here on, `enter` does the same.
            entries = await self._entries(player, DAILIES, None)
            await self._bench.add(player, entries)
            for entry in entries:
                await self._tables.remove(entry.course, entry.day, player)
        else:
            for entry in await self._bench.entries(player) or ():
                await self._tables.restore(entry)
            await self._bench.clear(player)

    async def forget(self, player: str) -> None:
        await self._bench.clear(player)
        await self.remove(player, DAILIES, None)

    async def remove(
        self, player: str, courses: Iterable[Course], day: date | None
    ) -> list[EntryLine]:
        """Take a player off one day's tables, or off every day's. It gives no second attempt."""
        removed = await self._entries(player, courses, day)
        for entry in removed:
            await self._tables.remove(entry.course, entry.day, player)
            if day:
                await self._restore_earlier_name(entry.course, player)
        return removed

    async def _entries(
        self, player: str, courses: Iterable[Course], day: date | None
    ) -> list[EntryLine]:
        tables = self._tables
        return [
            entry
            for course in courses
            for played in ([day] if day else sorted(await tables.days_played(course, player)))
            if (entry := await tables.entry(course, played, player))
        ]

    async def _restore_earlier_name(self, course: Course, player: str) -> None:
        """Tables show a player's latest name, which must not outlive the entry that brought it."""
        days = await self._tables.days_played(course, player)
        latest = await self._tables.entry(course, max(days), player) if days else None
        if latest and (kept := await self._files.kept(latest.race)):
            for run in files.parse(kept.unpack()).players:
                if run.id == player:
                    await self._tables.rename(course, player, run.name)
