"""The `race_finished` job, and its like for a night: how features learn of a result.

The commit that finishes a race stores the job, with all that there is to know of the race, so what
is filed is what was decided. The job is removed once every subscriber has run. If its process dies
first another runs it again, so a subscriber must be safe to repeat.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Final

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from milligan_protocol.messages import Final as FinalTable
from milligan_protocol.vocabulary import Phase, RoomKind
from milligan_server.room import files, lifecycle, views
from milligan_server.room.formats import Course
from milligan_server.room.model import Race, Room, Settings, State, Turn
from milligan_server.store.database import Unavailable
from milligan_server.store.due import CLAIM_MS
from milligan_server.store.jobs import Job
from milligan_server.store.store import Store

log = logging.getLogger(__name__)

_RACE: Final = ":finished"
_NIGHT: Final = ":night"
_TURNS_AT_ONCE: Final = 5000
_POLL_SECONDS: Final = 0.02
_AFTER_A_FAULT_MS: Final = 60_000


class FinishedRace(Struct, frozen=True, kw_only=True):
    code: str
    kind: RoomKind
    date: str | None
    settings: Settings
    race: Race
    called_at: int
    """When its countdown began."""
    finished_at: int
    turns: dict[str, int]
    """How many each player made, leaving out the server's bots and ghosts."""
    file: bytes
    """The race file, packed."""
    forgotten: frozenset[str] = frozenset()
    """Players who have asked to be forgotten since the race was called. A subscriber keeps nothing
    of them, and removes what an earlier run of the job may have kept."""


class FinishedNight(Struct, frozen=True, kw_only=True):
    last_race: str
    course: Course
    settings: Settings
    table: FinalTable


Subscriber = Callable[[FinishedRace], Awaitable[None]]
NightSubscriber = Callable[[FinishedNight], Awaitable[None]]


def finishes_race(before: Room, after: Room) -> bool:
    return after.race.phase is Phase.FINISHED and before.race.phase is not Phase.FINISHED


class Finishing:
    def __init__(self, store: Store) -> None:
        self.subscribers: list[Subscriber] = []
        self.night_subscribers: list[NightSubscriber] = []
        self._store = store

    async def without_forgotten(self, room: Room) -> Room:
        """A result does not name anybody who asked to be forgotten during its race."""
        live = [player for player, racer in room.race.racers.items() if not racer.recorded]
        forgotten = await self._store.forgotten.among(live, since=_called_at(room))
        if night := room.night:
            absent = night.entrants.keys() - room.race.racers.keys()
            forgotten |= await self._store.forgotten.among(absent, since=night.began_at)
        for player in forgotten:
            room = lifecycle.rename_racer(room, player, files.REMOVED_NAME)
        return room

    async def jobs_for(self, before: Room, after: State) -> list[Job]:
        """What to store with a change to a room."""
        room = after.room
        jobs = [await self._race_job(after)] if finishes_race(before, room) else []
        if (table := _final_table(room)) and not _final_table(before):
            night = FinishedNight(
                last_race=room.race.id,
                course=room.race.deal.course,
                settings=room.settings,
                table=table,
            )
            jobs.append(Job(room.race.id + _NIGHT, msgspec.msgpack.encode(night)))
        return jobs

    async def _race_job(self, finished: State) -> Job:
        """No run of the race can take another move by now."""
        room, race = finished.room, finished.room.race
        live = [player for player, racer in race.racers.items() if not racer.recorded]
        read = partial(self._store.rooms.turns, race.id)
        if sum(head.seq for head in finished.heads.values()) <= _TURNS_AT_ONCE:
            turns = dict(zip(live, await asyncio.gather(*map(read, live)), strict=True))
            file = _packed_file(room, turns)
        else:  # In pieces, so that other rooms' moves are served in between.
            turns = {player: await read(player) for player in live}
            file = await asyncio.to_thread(_packed_file, room, turns)
        payload = FinishedRace(
            code=room.code,
            kind=room.kind,
            date=room.date,
            settings=room.settings,
            race=replace(race, recordings={}),
            called_at=_called_at(room),
            finished_at=finished.now,
            turns={player: len(run) for player, run in turns.items()},
            file=file,
        )
        return Job(race.id + _RACE, msgspec.msgpack.encode(payload))

    async def wait_for(self, race: str) -> None:
        """Return once a race has no job left to run, running it here unless another process is.

        A job that has hit a fault is not waited for, so that a result is not lost with it.
        """
        job_id = race + _RACE
        while (wait_ms := await self._store.jobs.claim(job_id)) is not None:
            if wait_ms > 2 * CLAIM_MS:
                return
            if not wait_ms:
                await self._run(job_id)
                return
            await asyncio.sleep(_POLL_SECONDS)

    async def run_due(self) -> bool:
        """Run some of the jobs that nobody is running. False if there were none."""
        job_ids = await self._store.jobs.claim_due()
        await _all_of([self._run(job_id) for job_id in job_ids if job_id.endswith((_RACE, _NIGHT))])
        return bool(job_ids)

    async def _run(self, job_id: str) -> None:
        jobs = self._store.jobs
        try:
            payload = await jobs.payload(job_id)
            if payload and job_id.endswith(_NIGHT):
                night = msgspec.msgpack.decode(payload, type=FinishedNight)
                await _all_of([subscriber(night) for subscriber in self.night_subscribers])
            elif payload:
                await self._tell_subscribers(msgspec.msgpack.decode(payload, type=FinishedRace))
        except Unavailable:
            raise
        except Exception:
            log.exception("Failed to file a race; trying again in a minute")
            await jobs.postpone(job_id, _AFTER_A_FAULT_MS)
        else:
            await jobs.remove(job_id)

    async def _tell_subscribers(self, finished: FinishedRace) -> None:
        # `forget` leaves its mark and then erases; we write and then look for marks again.
        # So whichever way the two interleave, one of them removes what the other wrote.
        marks, told = self._store.forgotten, None
        while (forgotten := await marks.among(finished.turns, since=finished.called_at)) != told:
            finished, told = replace(finished, forgotten=forgotten), forgotten
            await _all_of([subscriber(finished) for subscriber in self.subscribers])


def _packed_file(room: Room, turns: dict[str, list[Turn]]) -> bytes:
    return files.pack(files.race_file(room, turns))


def _final_table(room: Room) -> FinalTable | None:
    over = room.night and room.night.over and room.race.phase is Phase.FINISHED
    table = views.night_table(room) if over else None
    return table if isinstance(table, FinalTable) else None


def _called_at(room: Room) -> int:
    return room.race.starts_at - 1000 * room.settings.countdown


async def _all_of(work: list[Awaitable[None]]) -> None:
    """Let every piece end before raising the first failure."""
    for outcome in await asyncio.gather(*work, return_exceptions=True):
        if isinstance(outcome, BaseException):
            raise outcome
