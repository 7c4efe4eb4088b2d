"""Servers and commands that start while Redis, or one primary of a cluster, does not answer."""

import pytest

from milligan_server.store import keys
from tests.app.running import doctor_finds
from tests.faults.cluster import Cluster
from tests.support.processes import ServerProcess
from tests.support.waiting import until

pytestmark = pytest.mark.slow


async def test_a_start_outlasts_a_stall(keep, redis):
    redis.freeze()
    server = ServerProcess("--redis", redis.url)
    try:
        await server.launch()
        await until(lambda: "Waiting for Redis" in server.output)
        redis.thaw()
        await until(lambda: "is serving" in server.output)
    finally:
        await server.close()


async def test_a_frozen_first_primary_stops_no_start_and_the_doctor_names_it(keep, serve, tmp_path):
    cluster = await keep(Cluster(tmp_path, node_timeout_ms=600_000))
    first, named = cluster.nodes[:2]
    url = named.url.replace("://", "+cluster://")
    assert await cluster.primary_of(keys.FORMAT) is not first
    await (await serve("--redis", url)).terminate()
    first.freeze()

    assert f"127.0.0.1:{first.port} does not answer" in (await serve("--redis", url)).output
    (problem,) = await doctor_finds("--redis", url)
    assert f"127.0.0.1:{first.port} does not answer" in problem
