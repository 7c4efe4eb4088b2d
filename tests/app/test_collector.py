import asyncio
import gc
import sys
import weakref

import pytest

from milligan_server.app import collector
from tests.support.waiting import until


class Cycle:
    def __init__(self):
        self.itself = self


@pytest.fixture(autouse=True)
async def collecting(monkeypatch):
    monkeypatch.setattr(collector, "_YOUNG_SECONDS", 0.001)
    monkeypatch.setattr(collector, "_LOOKS_BETWEEN_COUNTS", 1)
    task = asyncio.create_task(collector.collect_garbage())
    await until(lambda: not gc.isenabled())
    yield
    task.cancel()
    gc.unfreeze()
    gc.enable()


async def young_garbage_goes():
    young = weakref.ref(Cycle())
    await until(lambda: young() is None)


async def test_young_garbage_goes_at_once_and_old_garbage_when_the_heap_has_grown():
    cycle = Cycle()
    old = weakref.ref(cycle)
    await young_garbage_goes()
    del cycle
    await young_garbage_goes()
    assert old() is not None

    ballast = [object() for _ in range(sys.getallocatedblocks())]
    await until(lambda: old() is None)
    del ballast
