"""Writing a finished race into the archive and its players' records, and taking a player out."""

import asyncio
from collections.abc import Set
from dataclasses import dataclass, field
from functools import partial
from itertools import compress
from typing import Final
from weakref import WeakValueDictionary

from milligan_protocol.messages import RecentRace
from milligan_protocol.vocabulary import Phase, SeedSource
from milligan_server.features.records.archive import Archive
from milligan_server.features.records.race_files import RaceFiles
from milligan_server.features.records.stats import Stats
from milligan_server.features.records.unpacking import edited
from milligan_server.live.finishing import FinishedRace
from milligan_server.live.jobs import all_of
from milligan_server.room import files
from milligan_server.room.counting import judge
from milligan_server.room.model import Room
from milligan_server.room.runs import Placing, placings
from milligan_server.tasks import Tasks

_LONGER_THAN_A_RACE_MS: Final = 30 * 86_400_000


@dataclass
class _Queue:
    """The players who wait to be taken out of one file."""

    players: set[str] = field(default_factory=set)
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)


class Filing:
    def __init__(self, archive: Archive, stats: Stats, race_files: RaceFiles, tasks: Tasks) -> None:
        self._tasks = tasks
        self._archive = archive
        self._stats = stats
        self._files = race_files
        self._queues: WeakValueDictionary[str, _Queue] = WeakValueDictionary()

    def note_known_deal(self, room: Room) -> None:
        race = room.race
        if race.phase is Phase.RACING and race.deal.source is not SeedSource.SERVER:
            for player in race.live_racers:
                self._tasks.spawn(self._stats.note_dealt(player, race))

    async def file(self, finished: FinishedRace) -> None:
        race = finished.room.race
        if race.called_off:
            return
        await all_of([self._files.keep(finished), self._credit(finished)])
        if finished.forgotten:
            await self._anonymise(race.id, finished.forgotten)
            for player in finished.forgotten:
                # It was counted after `forget` had looked, and is all that the record holds.
                if race.id in await self._stats.races(player):
                    await self.forget(player)

    async def forget(self, player: str) -> None:
        for race in await self._stats.races(player):
            await self._anonymise(race, {player})
        await self._stats.forget(player)  # Last, since it holds the list of files.

    async def _credit(self, finished: FinishedRace) -> None:
        room, race = finished.room, finished.room.race
        standings = placings(race, with_ghosts=True)
        live = [each for each in standings if not race.racers[each.player].recorded]
        files_since, *seen = await asyncio.gather(
            self._archive.oldest(), *(self._stats.has_seen(each.player, race) for each in live)
        )
        counts = judge(room, seen_before={each.player for each in compress(live, seen)})
        await all_of(
            self._stats.count(
                placing.player,
                _summary(room, placing, racers=len(standings)),
                race.deal,
                counts[placing.player],
                files_since=files_since - _LONGER_THAN_A_RACE_MS,
            )
            for placing in live
            if placing.player not in finished.forgotten
        )

    async def _anonymise(self, race: str, players: Set[str]) -> None:
        """Everyone who asks while a file is being rewritten shares the next rewrite."""
        queue = self._queues.setdefault(race, _Queue())
        queue.players |= players
        async with queue.turn:
            if queue.players.isdisjoint(players):
                return
            taken, queue.players = queue.players, set()
            try:
                edit = partial(files.without_players, forgotten=taken)
                await self._archive.rewrite(race, partial(edited, self._files.worker, edit))
            except BaseException:
                queue.players |= taken
                raise


def _summary(room: Room, placing: Placing, *, racers: int) -> RecentRace:
    race, run = room.race, room.race.final[placing.player]
    return RecentRace(
        race=race.id,
        kind=room.kind,
        variant=race.deal.variant,
        starts_at=race.starts_at,
        status=run.status,
        place=placing.place,
        racers=racers,
        score=run.score,
        ms=run.ms,
        format=race.deal.format,
        length=race.deal.length,
        stopped=race.racers[placing.player].cut is not None,
        date=race.origin.date,
        event=race.origin.event,
        challenge=race.origin.challenge,
    )
