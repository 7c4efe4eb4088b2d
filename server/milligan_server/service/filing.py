"""What lasts of a race: its file, its players' records and, for a daily, a leaderboard entry.

These live in different slots, so no one script can write them. Each write is safe to repeat, and
all come before the commit that announces the result: a crash leaves the room due, and whoever
takes it next files it again.
"""

import asyncio
from datetime import date

from milligan_protocol.messages import RecentRace
from milligan_protocol.racefile import RaceFile, RecordedPlayer, write_race_file
from milligan_protocol.vocabulary import PlayerKind, RoomKind
from milligan_server.race.files import race_file
from milligan_server.race.model import Room, State
from milligan_server.store.archive import KeptRace
from milligan_server.store.store import Store


async def file_race(store: Store, finished: State, *, keep_ms: int) -> None:
    room, race = finished.room, finished.room.race
    live = [player for player, racer in race.racers.items() if not racer.recorded]
    turns = await asyncio.gather(*(store.rooms.turns(race.id, player) for player in live))
    file = race_file(room, dict(zip(live, turns, strict=True)))
    kept = KeptRace.pack(write_race_file(file), race.reveals_at)
    await asyncio.gather(
        store.archive.keep(race.id, kept, finished_at=finished.now),
        *(
            _credit(store, room, file, run, files_since=race.starts_at - 2 * keep_ms)
            for run in file.players
            if run.id in live
        ),
    )


async def _credit(
    store: Store, room: Room, file: RaceFile, run: RecordedPlayer, *, files_since: int
) -> None:
    summary = RecentRace(
        race=file.race,
        kind=file.kind,
        variant=file.variant,
        starts_at=file.starts_at,
        status=run.status,
        place=run.place,
        racers=len(file.players),
        score=run.score,
        ms=run.ms,
    )
    # Looking at a practice deal and putting it down again is not a loss.
    played = bool(run.moves) or room.kind is not RoomKind.PRACTICE
    await store.players.count(run.id, summary, played=played, files_since=files_since)
    if room.date and run.kind == PlayerKind.HUMAN:
        await store.leaderboards.enter(
            room.race.deal.variant,
            date.fromisoformat(room.date),
            run.id,
            name=run.name,
            race=file.race,
            score=run.score,
            ms=run.ms,
        )
