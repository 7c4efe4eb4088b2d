"""Running stored jobs. Each must be safe to repeat, since a process can die in one."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterable
from typing import Final

from milligan_server.store.database import Unavailable
from milligan_server.store.due import CLAIM_MS
from milligan_server.store.jobs import Job, JobStore

log = logging.getLogger(__name__)

_POLL_SECONDS: Final = 0.02
_AFTER_A_FAULT_MS: Final = 60_000


class Jobs:
    def __init__(self, stored: JobStore) -> None:
        self.handlers: dict[str, Callable[[bytes], Awaitable[None]]] = {}
        """By the kind that ends a job's id."""
        self.stored = stored

    async def wait_for(self, job_id: str) -> None:
        """Return once a job is done, running it here unless another process is.

        A job that has hit a fault is not waited for, so that a result is not lost with it.
        """
        while (wait_ms := await self.stored.claim(job_id)) is not None:
            if wait_ms > 2 * CLAIM_MS:
                return
            if not wait_ms:
                await self._run(job_id)
                return
            await asyncio.sleep(_POLL_SECONDS)

    async def run_due(self) -> bool:
        """Run some of the jobs that nobody is running. False if there were none."""
        job_ids = await self.stored.claim_due()
        await all_of(map(self._run, job_ids))
        return bool(job_ids)

    async def run_own(self, job: Job) -> None:
        """Run a job that this process has added or claimed. If that fails, it stays stored."""
        await self.handlers[job.id.rpartition(":")[2]](job.payload)
        await self.stored.remove(job.id)

    async def _run(self, job_id: str) -> None:
        try:
            if payload := await self.stored.payload(job_id):
                await self.run_own(Job(job_id, payload))
            else:
                await self.stored.remove(job_id)
        except Unavailable:
            raise
        except Exception:
            log.exception("Failed to finish a job; trying again in a minute")
            await self.stored.postpone(job_id, _AFTER_A_FAULT_MS)


async def all_of(work: Iterable[Awaitable[object]]) -> None:
    """Let every piece end before raising the first failure."""
    for outcome in await asyncio.gather(*work, return_exceptions=True):
        if isinstance(outcome, BaseException):
            raise outcome
