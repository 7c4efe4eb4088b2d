import asyncio
import os
import time

import psutil
import pytest

from milligan_server.workers.pool import Overdue, Worker, asker
from tests.support.processes import is_running


async def test_a_job_past_its_time_limit_is_killed_and_the_next_one_runs(monkeypatch):
    worker = Worker()
    try:
        stuck = psutil.Process(await worker.run(os.getpid))
        with monkeypatch.context() as patch:
            patch.setattr("milligan_server.workers.pool._JOB_SECONDS", 0.05)
            with pytest.raises(Overdue):
                await worker.run(time.sleep, 600)
        assert not is_running(stuck)
        assert await worker.run(os.getpid) != stuck.pid
    finally:
        worker.stop()


async def test_askers_take_turns_however_much_one_has_asked_for():
    worker, done = Worker(), []

    async def ask(who):
        asker.set(who)
        done.append(await worker.run(str, who))

    try:
        await asyncio.gather(*map(ask, "aaaab"))
    finally:
        worker.stop()
    assert "".join(done) == "abaaa"
