"""The requests for race files and players' records."""

import asyncio
from typing import Final, Protocol

from msgspec.structs import asdict

from milligan_protocol import messages, requests
from milligan_server.features.records.race_files import RaceFiles
from milligan_server.features.records.stats import Stats
from milligan_server.live.peer import Budget
from milligan_server.live.players import Players
from milligan_server.live.session import Session

# Being forgotten leaves a mark for a month, even of somebody who never played.
_MARK_IN_RUNS: Final = 0.2


class Dailies(Protocol):
    """What a record shows of the daily challenge."""

    async def streaks(self, player: str) -> tuple[int, int]: ...

    async def placed(self, player: str, race: messages.RecentRace) -> messages.RecentRace: ...


class Handlers:
    def __init__(self, files: RaceFiles, stats: Stats, players: Players, dailies: Dailies) -> None:
        self._files = files
        self._stats = stats
        self._players = players
        self._dailies = dailies

    async def record(self, session: Session, request: requests.GetRecord) -> None:
        json = await self._files.revealed_json(session.peer, request.race)
        session.answer(request, messages.Record(request.race, json.decode()))

    async def stats(self, session: Session, request: requests.GetStats) -> None:
        me = session.me.player
        totals, recent, (streak, best_streak) = await asyncio.gather(
            self._stats.totals(me), self._stats.recent(me), self._dailies.streaks(me)
        )
        answer = messages.Stats(
            variants=[row for course, row in totals.items() if not course.rules.has_opening],
            recent=[await self._dailies.placed(me, race) for race in recent],
            daily_streak=streak,
            best_daily_streak=best_streak,
            sprints=[
                messages.SprintStats(**asdict(row), length=course.length)
                for course, row in totals.items()
                if course.rules.has_opening
            ],
        )
        session.answer(request, answer)

    async def forget(self, session: Session, request: requests.Forget) -> None:
        session.peer.spend(Budget.RUNS, _MARK_IN_RUNS)
        await self._players.forget(session.me.player)
        session.confirm(request)
