"""Writing a finished race into the archive and its players' records, and taking a player out."""

import asyncio
from collections.abc import Callable, Set
from dataclasses import dataclass, field
from functools import partial
from typing import Final
from weakref import WeakValueDictionary

from milligan_protocol.messages import RecentRace
from milligan_protocol.racefile import RaceFile, format_for
from milligan_server.features.records.archive import Archive, KeptRace
from milligan_server.features.records.stats import Credit, Stats
from milligan_server.features.records.unpacking import edited
from milligan_server.live.finishing import FinishedRace
from milligan_server.live.rooms import Rooms
from milligan_server.room import files, lifecycle
from milligan_server.room.kinds import KINDS
from milligan_server.room.model import Room, State
from milligan_server.room.runs import Placing, placings
from milligan_server.workers.pool import Worker

_LONGER_THAN_A_RACE_MS: Final = 30 * 86_400_000


@dataclass
class _Queue:
    """The players who wait to be taken out of one file."""

    players: set[str] = field(default_factory=set)
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)


class Filing:
    def __init__(self, archive: Archive, stats: Stats, rooms: Rooms, worker: Worker) -> None:
        self._rooms = rooms
        self._archive = archive
        self._stats = stats
        self._worker = worker
        self._queues: WeakValueDictionary[str, _Queue] = WeakValueDictionary()

    async def file(self, finished: FinishedRace) -> None:
        race, standings = finished.race, placings(finished.race, with_ghosts=True)
        kept = KeptRace(finished.file, race.reveals_at, format_for(race.deal.opening))
        await asyncio.gather(
            self._archive.keep(race.id, kept, finished_at=finished.finished_at),
            *(
                self._credit(finished, placing, racers=len(standings))
                for placing in standings
                if placing.player in finished.turns
            ),
        )
        if finished.forgotten:
            await self._anonymise(race.id, finished.forgotten)

    async def forget(self, player: str) -> None:
        def unname(state: State) -> Room:
            return lifecycle.rename_racer(state.room, player, files.REMOVED_NAME)

        for race in await self._stats.races(player):
            await self._anonymise(race, {player})
            await self._rooms.change_race(race, unname)
        await self._stats.forget(player)  # Last, so that an interrupted request can be sent again.

    async def correct_name(self, player: str, name: str) -> None:
        for race in await self._stats.races(player):
            await self._edit(race, partial(files.with_name, player=player, name=name))

    async def _credit(self, finished: FinishedRace, placing: Placing, *, racers: int) -> None:
        race, player = finished.race, placing.player
        run = race.final[player]
        summary = RecentRace(
            race=race.id,
            kind=finished.kind,
            variant=race.deal.variant,
            starts_at=race.starts_at,
            status=run.status,
            place=placing.place,
            racers=racers,
            score=run.score,
            ms=run.ms,
            format=race.deal.format,
            length=race.deal.length,
            stopped=race.racers[player].stopped,
            date=finished.date,
        )
        kind, beat_somebody = KINDS[finished.kind], placing.points > 1
        credit = Credit(
            race=summary,
            course=race.deal.course,
            came_first=kind.can_be_won and placing.place == 1 and beat_somebody,
            played=bool(finished.turns[player]) or kind.counts_unplayed,
            called_at=finished.called_at,
            files_since=await self._archive.oldest() - _LONGER_THAN_A_RACE_MS,
        )
        await self._stats.count(player, credit)

    async def _anonymise(self, race: str, players: Set[str]) -> None:
        """Everyone who asks while a file is being rewritten shares the next rewrite."""
        queue = self._queues.setdefault(race, _Queue())
        queue.players |= players
        async with queue.turn:
            if queue.players.isdisjoint(players):
                return
            taken, queue.players = queue.players, set()
            try:
                await self._edit(race, partial(files.without_players, forgotten=taken))
            except BaseException:
                queue.players |= taken
                raise

    async def _edit(self, race: str, edit: Callable[[RaceFile], RaceFile]) -> None:
        await self._archive.rewrite(race, partial(edited, self._worker, edit))
