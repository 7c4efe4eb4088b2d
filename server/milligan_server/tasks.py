"""Background tasks that are logged if they fail and ended when the server stops."""

import asyncio
import contextlib
import logging
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any

from milligan_server.room.refusal import Refusal
from milligan_server.store.database import Unavailable

log = logging.getLogger(__name__)


class Tasks:
    def __init__(self) -> None:
        self.stopping = False
        """Loops check this too, because redis-py can swallow a cancellation."""
        self._running: set[asyncio.Task[None]] = set()

    def spawn(self, work: Coroutine[Any, Any, object]) -> None:
        if self.stopping:
            work.close()
            return
        task = asyncio.create_task(self.guard(work))
        self._running.add(task)
        task.add_done_callback(self._running.discard)
        task.add_done_callback(lambda _: work.close())  # It may be cancelled before it starts.

    def repeat(self, duty: Callable[[], Awaitable[object]], *, every: float) -> None:
        async def loop() -> None:
            while not self.stopping:
                await self.guard(duty())
                await asyncio.sleep(every)

        self.spawn(loop())

    @staticmethod
    async def guard(work: Awaitable[object]) -> None:
        """An outage or a vanished room ends work quietly: whatever matters is stored as due."""
        try:
            with contextlib.suppress(Unavailable, Refusal):
                await work
        except Exception:
            log.exception("A background task failed")

    async def stop(self) -> None:
        self.stopping = True
        while self._running:
            for task in self._running:
                task.cancel()
            await asyncio.wait(self._running, timeout=0.1)
