"""The requests for race files and players' records."""

import asyncio
from typing import Protocol

from msgspec.structs import asdict

from milligan_protocol import messages, requests
from milligan_server.features.records.race_files import RaceFiles
from milligan_server.features.records.stats import Stats, is_newcomer
from milligan_server.live.session import Session


class Dailies(Protocol):
    """What a record shows of the daily challenge."""

    async def streaks(self, player: str) -> tuple[int, int]: ...

    async def placed(self, player: str, race: messages.RecentRace) -> messages.RecentRace: ...


class Handlers:
    def __init__(self, files: RaceFiles, stats: Stats, dailies: Dailies) -> None:
        self._files = files
        self._stats = stats
        self._dailies = dailies

    async def record(self, session: Session, request: requests.GetRecord) -> None:
        json, labels = await self._files.handed_out(session.peer, request.race)
        session.answer(request, messages.Record(request.race, json.decode(), labels))

    async def stats(self, session: Session, request: requests.GetStats) -> None:
        me = session.me.player
        totals, recent, (streak, best_streak) = await asyncio.gather(
            self._stats.totals(me), self._stats.recent(me), self._dailies.streaks(me)
        )
        answer = messages.Stats(
            variants=[row for course, row in totals.items() if not course.rules.has_opening],
            recent=[await self._dailies.placed(me, race) for race in recent],
            newcomer=is_newcomer(totals),
            daily_streak=streak,
            best_daily_streak=best_streak,
            sprints=[
                messages.SprintStats(**asdict(row), length=course.length)
                for course, row in totals.items()
                if course.rules.has_opening
            ],
        )
        session.answer(request, answer)
