"""The `race_finished` job: how features learn of a result.

The commit that finishes a race stores the job, with all that there is to know of the race, so what
is filed is what was decided. A subscriber must be safe to repeat: the job may be run again, and a
night that is ended between rounds brings its last race once more, with the final table.
"""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Final

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from milligan_protocol import messages
from milligan_protocol.vocabulary import Phase
from milligan_server.live.jobs import Jobs, all_of
from milligan_server.room import files, results
from milligan_server.room.model import Room, State, Turn
from milligan_server.store.jobs import Job
from milligan_server.store.store import Store

_KIND: Final = "finished"
_TURNS_AT_ONCE: Final = 5000


class FinishedRace(Struct, frozen=True, kw_only=True):
    room: Room
    """With little but its settings and its race, which has no racers if it was called off."""
    finished_at: int
    file: bytes
    """The race file, packed."""
    night: messages.NightTable | messages.Final | None = None
    """The table of the night that it was a round of."""
    forgotten: frozenset[str] = frozenset()
    """Players who have asked to be forgotten since the race was called. A subscriber keeps nothing
    of them, and removes what an earlier run of the job may have kept."""


Subscriber = Callable[[FinishedRace], Awaitable[None]]


def job_id(before: Room, after: Room) -> str | None:
    """That of the job, if a change to a room calls for one."""
    if after.race.phase is not Phase.FINISHED:
        return None
    if before.race.phase is not Phase.FINISHED:
        return f"{after.race.id}:{_KIND}"
    night_ended = before.series.rounds_left > after.series.rounds_left
    return f"{after.race.id}:last:{_KIND}" if night_ended else None


class Finishing:
    def __init__(self, store: Store, jobs: Jobs) -> None:
        self.subscribers: list[Subscriber] = []
        self._store = store
        self.jobs = jobs
        jobs.handlers[_KIND] = self._tell_subscribers

    async def jobs_for(self, before: Room, after: State) -> list[Job]:
        """What to store with a change to a room."""
        job = job_id(before, after.room)
        return [Job(job, await self._payload(after))] if job else []

    async def wait_for(self, race: str) -> None:
        """Return once a race that has finished is filed."""
        await self.jobs.wait_for(f"{race}:{_KIND}")

    async def _payload(self, finished: State) -> bytes:
        """No run of the race can take another move by now."""
        room, table = finished.room, results.night_table(finished)
        live, read = room.race.live_racers, partial(self._store.rooms.turns, room.race.id)
        if sum(head.seq for head in finished.heads.values()) <= _TURNS_AT_ONCE:
            turns = dict(zip(live, await asyncio.gather(*map(read, live)), strict=True))
            file = _packed_file(room, turns)
        else:  # In pieces, so that other rooms' moves are served in between.
            turns = {player: await read(player) for player in live}
            file = await asyncio.to_thread(_packed_file, room, turns)
        series = replace(room.series, entrants={}, next_race=None)
        bare = replace(room, people={}, watchers={}, posts=(), series=series)
        payload = FinishedRace(
            room=bare.with_race(playbacks={}),
            finished_at=finished.now,
            file=file,
            night=table,
        )
        return msgspec.msgpack.encode(payload)

    async def _tell_subscribers(self, payload: bytes) -> None:
        # `forget` marks the profile and then erases; we write and then look at the profiles again.
        # So whichever way the two interleave, one of them removes what the other wrote.
        finished, told = msgspec.msgpack.decode(payload, type=FinishedRace), None
        while (forgotten := await self._forgotten(finished.room)) != told:
            finished, told = replace(finished, forgotten=forgotten), forgotten
            await all_of(subscriber(finished) for subscriber in self.subscribers)

    async def _forgotten(self, room: Room) -> frozenset[str]:
        profiles = await self._store.profiles.fresh(room.race.live_racers)
        since = room.race.called_at
        return frozenset(who for who, each in profiles.items() if each.forgotten_at >= since)


def _packed_file(room: Room, turns: dict[str, list[Turn]]) -> bytes:
    return files.pack(files.race_file(room, turns))
