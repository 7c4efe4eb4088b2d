"""Low-priority worker processes that die with the server."""

import asyncio
import contextlib
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextvars import ContextVar
from functools import partial
from typing import Final, ParamSpec, TypeVar
from weakref import WeakValueDictionary

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

_NICENESS: Final = 10
# By the wall clock, and far above any job's need: a busy machine gives workers little CPU.
_JOB_SECONDS: Final = 120.0

asker: Final[ContextVar[object]] = ContextVar("asker", default=None)
"""Whose request the running task serves. Askers take turns at a worker."""


class Overdue(Exception):
    """A job ran past its time limit, and its process was killed."""


class Worker:
    """One process, started on first use, that does each asker's jobs in the order given.

    Each kind of work has a worker of its own, so that no amount of one kind delays another.
    """

    def __init__(self) -> None:
        self.backlog = 0
        self.only_spare_time = False
        """Whether its next jobs get only a core that nothing else wants, and so may starve."""
        self._turn = asyncio.Lock()
        self._lines: WeakValueDictionary[object, asyncio.Lock] = WeakValueDictionary()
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
            async with self._lines.setdefault(asker.get(), asyncio.Lock()), self._turn:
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
        if self.only_spare_time and sys.platform == "linux":
            job = partial(_in_spare_time, job)
        try:
            async with asyncio.timeout(_JOB_SECONDS):
                return await asyncio.wrap_future(self._executor.submit(job))
        except TimeoutError:
            self.stop()
            raise Overdue(f"A solver job took more than {_JOB_SECONDS:g} s.") from None
        except BrokenProcessPool:
            self._executor = None
            raise


def give_way(pid: int) -> None:
    """Have a process wait for the server and its Redis. Linux heeds this within a session only."""
    if hasattr(os, "setpriority"):
        with contextlib.suppress(ProcessLookupError):
            ours = os.getpriority(os.PRIO_PROCESS, 0)
            os.setpriority(os.PRIO_PROCESS, pid, ours + _NICENESS)


def _in_spare_time(job: Callable[[], _Result]) -> _Result:
    """In a thread of its own, since a thread that has lowered its class cannot raise it again."""
    idle_class = 0, os.SCHED_IDLE, os.sched_param(0)
    with ThreadPoolExecutor(1) as thread:
        thread.submit(os.sched_setscheduler, *idle_class)  # A sandbox may refuse; no matter.
        return thread.submit(job).result()


def _become_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the server's to handle.
    give_way(os.getpid())
    threading.Thread(target=_exit_with_server, daemon=True).start()


def _exit_with_server() -> None:
    server = multiprocessing.parent_process()
    assert server is not None
    server.join()
    os._exit(0)
