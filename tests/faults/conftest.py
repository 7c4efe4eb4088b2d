import asyncio
from contextlib import AsyncExitStack

import pytest

from tests.faults.balancer import Balancer
from tests.faults.cluster import is_following
from tests.faults.racers import Racer
from tests.support.processes import RedisProcess, ServerProcess
from tests.support.waiting import until

_NAMES = ("Fox", "Owl", "Elk", "Hare", "Lynx", "Wren")


@pytest.fixture
async def keep():
    """`await keep(thing)` enters an async context until the test ends."""
    async with AsyncExitStack() as stack:
        yield stack.enter_async_context


@pytest.fixture
async def redis(keep, tmp_path):
    return await keep(RedisProcess(tmp_path / "redis"))


@pytest.fixture
async def replica(keep, redis, tmp_path):
    await redis.call("CONFIG", "SET", "repl-diskless-sync-delay", 0)
    replica = await keep(RedisProcess(tmp_path / "replica"))
    await replica.call("REPLICAOF", "127.0.0.1", redis.port)
    await until(lambda: is_following(replica))
    return replica


@pytest.fixture
async def serve(keep):
    """Starts server processes. The test fails if any of them prints a traceback."""
    started = []

    async def start(*flags, env=None):
        started.append(await keep(server := ServerProcess("--no-rate-limit", *flags, env=env)))
        return server

    yield start
    for server in started:
        print(server.output)
    assert not any("Traceback" in server.output for server in started)


@pytest.fixture
def fleet(keep, serve):
    """`await fleet(url, 3)` gives three servers on one Redis, and the balancer before them."""

    async def start(url, count, *flags):
        servers = await asyncio.gather(*(serve("--redis", url, *flags) for _ in range(count)))
        return servers, await keep(Balancer(servers))

    return start


@pytest.fixture
def racers(keep):
    """`await racers(front, 3)` connects three racers, one after another."""
    names = (f"{name} {round_}" for round_ in range(1, 100) for name in _NAMES)

    async def connect(front, count, **options):
        return [await keep(Racer(front.url, next(names), **options)) for _ in range(count)]

    return connect
