"""The requests for race files and players' records."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from msgspec.structs import asdict, replace

from milligan_protocol import messages, requests
from milligan_server.features.records.race_files import RaceFiles
from milligan_server.features.records.stats import Stats, is_newcomer
from milligan_server.live.session import Session


@dataclass(frozen=True, slots=True, kw_only=True)
class Extras:
    """What other features add to a player's record."""

    streaks: Callable[[str], Awaitable[tuple[int, int]]]
    nights: Callable[[str], Awaitable[list[messages.NightSummary]]]
    places: Sequence[Callable[[str, messages.RecentRace], Awaitable[tuple[int, int] | None]]]
    """For a race of theirs: its place on its table now, and how many are on that."""


class Handlers:
    def __init__(self, files: RaceFiles, stats: Stats, extras: Extras) -> None:
        self._files = files
        self._stats = stats
        self._extras = extras

    async def record(self, session: Session, request: requests.GetRecord) -> None:
        json, labels = await self._files.handed_out(session.peer, request.race)
        session.answer(request, messages.Record(request.race, json.decode(), labels))

    async def stats(self, session: Session, request: requests.GetStats) -> None:
        me = session.me.player
        totals, recent, (streak, best_streak), nights = await asyncio.gather(
            self._stats.totals(me),
            self._stats.recent(me),
            self._extras.streaks(me),
            self._extras.nights(me),
        )
        answer = messages.Stats(
            variants=[row for course, row in totals.items() if not course.rules.has_opening],
            newcomer=is_newcomer(totals),
            recent=[await self._placed(me, race) for race in recent],
            nights=nights,
            daily_streak=streak,
            best_daily_streak=best_streak,
            sprints=[
                messages.SprintStats(**asdict(row), length=course.length)
                for course, row in totals.items()
                if course.rules.has_opening
            ],
        )
        session.answer(request, answer)

    async def _placed(self, player: str, race: messages.RecentRace) -> messages.RecentRace:
        for place_of in self._extras.places:
            if found := await place_of(player, race):
                return replace(race, place=found[0], racers=found[1])
        return race
