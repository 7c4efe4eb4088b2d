import asyncio
import logging
import threading
from functools import partial

import pytest
import redis.asyncio
from hypothesis import HealthCheck, settings

from milligan_server.app.redis.private import PrivateRedis
from tests.support.lasting import require_backup_and_forget_to_cover
from tests.support.servers import RunningServer
from tests.support.wire import Wire

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def _private_redis(tmp_path_factory):
    """One Redis for the whole run, started by the server's own code on a loop of its own."""
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    private = PrivateRedis(tmp_path_factory.mktemp("redis"))
    asyncio.run_coroutine_threadsafe(private.start(), loop).result()
    yield private
    asyncio.run_coroutine_threadsafe(private.stop(), loop).result()
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    loop.close()


@pytest.fixture
def redis_url(_private_redis):
    """An empty, real Redis."""
    with redis.Redis.from_url(_private_redis.url) as client:
        client.flushall()
    return _private_redis.url


@pytest.fixture
async def start_server(redis_url, caplog, request):
    """Starts servers that share one Redis.

    The test fails if any of them logs an error, or leaves a key that backup or `forget` misses.
    """
    fleet = []

    async def start(*, redis=redis_url, **settings):
        return await RunningServer(fleet).start(redis, **settings)

    yield start
    await asyncio.gather(*(server.stop() for server in fleet))
    records = [*caplog.get_records("call"), *caplog.records]
    ours = [record for record in records if record.name.startswith("milligan_server")]
    assert not [record.getMessage() for record in ours if record.levelno >= logging.ERROR]
    if not request.node.get_closest_marker("fakes_stored_data"):
        await require_backup_and_forget_to_cover(redis_url)


@pytest.fixture
async def server(start_server):
    return await start_server()


@pytest.fixture
async def connect():
    """Opens plain wire connections: `await connect(server, "Fox")` also says hello."""
    wires = []

    async def open_wire(server, name=None, *, headers=None, **hello):
        wire = await Wire.open(server.url, headers=headers)
        wires.append(wire)
        if name is not None:
            await wire.hello(name, **hello)
        return wire

    yield open_wire
    await asyncio.gather(*(wire.close() for wire in wires))


@pytest.fixture
async def replicate(server, redis_url):
    """`fail_over = await replicate()` copies Redis; `await fail_over()` puts the copy back."""

    async def replicate():
        names = await client.keys()
        return partial(fail_over, {k: (await client.pttl(k), await client.dump(k)) for k in names})

    async def fail_over(copy):
        swap = client.pipeline().flushall()
        for key, (life, value) in copy.items():
            if value is not None:
                swap.restore(key, max(life, 0), value)
        await swap.execute()
        await server.kernel.hub.audit()

    async with redis.asyncio.from_url(redis_url) as client:
        yield replicate
