"""Low-priority worker processes that die with the server."""

import asyncio
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from typing import Final, ParamSpec, TypeVar

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

_NICENESS: Final = 10


class Worker:
    """One process, started on first use, that does jobs in the order given.

    Each kind of work has a worker of its own, so that no amount of one kind delays another.
    """

    def __init__(self) -> None:
        self.backlog = 0
        self._executor: ProcessPoolExecutor | None = None

    async def run(
        self,
        job: Callable[_Arguments, _Result],
        /,
        *args: _Arguments.args,
        **kwargs: _Arguments.kwargs,
    ) -> _Result:
        self.backlog += 1
        try:
            return await self._submit(partial(job, *args, **kwargs))
        except BrokenProcessPool:  # Killed from outside. Jobs are pure, so try once more.
            return await self._submit(partial(job, *args, **kwargs))
        finally:
            self.backlog -= 1

    def stop(self) -> None:
        if self._executor:
            # Python 3.11 has no public way to end a job that is under way.
            for process in list(self._executor._processes.values()):
                process.kill()
            self._executor.shutdown(cancel_futures=True)
            self._executor = None

    async def _submit(self, job: Callable[[], _Result]) -> _Result:
        if self._executor is None:
            context = multiprocessing.get_context("spawn")
            self._executor = ProcessPoolExecutor(1, context, initializer=_become_worker)
        executor = self._executor
        try:
            return await asyncio.wrap_future(executor.submit(job))
        except BrokenProcessPool:
            if self._executor is executor:
                self._executor = None
            raise


def _become_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the server's to handle.
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    threading.Thread(target=_exit_with_server, daemon=True).start()


def _exit_with_server() -> None:
    server = multiprocessing.parent_process()
    assert server is not None
    server.join()
    os._exit(0)
