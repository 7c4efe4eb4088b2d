"""Work that must not be left half done. It stays stored until some process has done it."""

from typing import Final

from msgspec import Struct

from milligan_server.store import keys
from milligan_server.store.clock import Clock
from milligan_server.store.database import Database, Script
from milligan_server.store.due import CLAIM_MS, claim_due

_ADD: Final = Script(__package__, "add_job")
_CLAIM: Final = Script(__package__, "claim_job")
_REMOVE: Final = Script(__package__, "remove_job")


class Job(Struct, frozen=True):
    id: str
    """An id that begins with its shard, such as a race's; a colon; and the kind of job."""
    payload: bytes


class JobStore:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database = database
        self._clock = clock

    async def add(self, job: Job) -> None:
        """Store a job as ours, for the others to take if we do not finish it."""
        key_names, due_at = [_queue(job.id), keys.job(job.id)], self._clock.now() + CLAIM_MS
        await self._database.run(_ADD, key_names, job.id, job.payload, due_at)

    async def claim(self, job_id: str) -> int | None:
        """0 if the job is now ours; how many ms it is still somebody else's; `None` if done."""
        now = self._clock.now()
        due_at = await self._database.run(_CLAIM, [_queue(job_id)], job_id, now, now + CLAIM_MS)
        return None if due_at is None else max(int(due_at) - now, 0)

    async def claim_due(self) -> list[str]:
        return await claim_due(self._database, keys.jobs, self._clock.now())

    async def payload(self, job_id: str) -> bytes | None:
        payload: bytes | None = await self._database.call("GET", keys.job(job_id))
        return payload

    async def postpone(self, job_id: str, ms: int) -> None:
        await self._database.call("ZADD", _queue(job_id), "XX", self._clock.now() + ms, job_id)

    async def remove(self, job_id: str) -> None:
        await self._database.run(_REMOVE, [_queue(job_id), keys.job(job_id)], job_id)


def _queue(job_id: str) -> str:
    return keys.jobs(keys.shard_of_race(job_id))
