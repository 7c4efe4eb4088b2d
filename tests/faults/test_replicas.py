"""Nothing is acknowledged or shown that a failover could take back."""

import contextlib
import time

import pytest
from redis.exceptions import RedisError, ResponseError

from milligan_server.store import keys
from tests.app.running import doctor_finds, fails
from tests.faults.cluster import Cluster, is_primary
from tests.faults.racers import racing
from tests.support.data import winning_line
from tests.support.processes import RedisProcess
from tests.support.proxy import TcpProxy
from tests.support.waiting import until
from tests.support.wire import start, start_race

pytestmark = pytest.mark.slow

LINE = winning_line()
FIRST_DEAL = LINE.index("d", 30)


async def test_replicas_are_waited_for_as_they_come_and_go(keep, serve, redis, connect, tmp_path):
    await redis.call("CONFIG", "SET", "repl-diskless-sync-delay", 0)
    first = await serve("--redis", redis.url)
    fox = await connect(first, "Fox")
    await start_race(fox, seed="1")
    await fox.play(*LINE[:5])
    replica = await keep(RedisProcess(tmp_path / "replica"))
    await replica.call("REPLICAOF", "127.0.0.1", redis.port)
    await until(lambda: "now wait for its replicas: 1" in first.output)

    await replica.kill()
    assert await fox.refusal("move", seq=6, move=LINE[5]) == "unavailable"
    await first.kill()
    second = await serve("--redis", redis.url)  # It never saw the replica.
    assert "0 of the 1 replicas" in (await second.get("/readyz"))[1]
    (problem,) = await doctor_finds("--redis", redis.url)
    assert "0 of the 1 replicas" in problem

    async def as_if_gone_for(seconds):
        await redis.call("HSET", keys.replicas(keys.META), 1, int(1000 * (time.time() - seconds)))

    await as_if_gone_for(20)
    assert not await second.is_ready()
    await as_if_gone_for(30)
    await until(second.is_ready)
    assert "has been gone for 30 s" in second.output


async def test_a_frozen_replica_counts_as_gone(serve, redis, replica):
    server = await serve("--redis", redis.url)
    await until(server.is_ready)
    replica.freeze()

    async def is_missed():
        return await redis.call("HGET", keys.replicas(keys.META), 1) != "0"

    await until(is_missed)


class Sentinel(RedisProcess):
    def __init__(self, directory, primary):
        super().__init__(directory)
        self._primary = primary

    async def _command(self):
        program, *_ = await super()._command()
        (config := self.directory / "sentinel.conf").write_text(
            f"bind 127.0.0.1\nport {self.port}\nunixsocket {self.options['unixsocket']}\n"
            f"sentinel monitor main 127.0.0.1 {self._primary.port} 1\n"
            "sentinel down-after-milliseconds main 5000\n"
        )
        return [program, config, "--sentinel"]


async def test_a_sentinels_planned_failover_loses_nothing(
    keep, serve, redis, replica, racers, tmp_path
):
    """The old primary goes on taking writes for some ten seconds after its replica is promoted."""
    sentinel = await keep(Sentinel(tmp_path / "sentinel", redis))
    assert "is a Sentinel" in await fails("--redis", sentinel.url, "--port", 0)
    address = await keep(TcpProxy(redis.port))
    server = await serve("--redis", f"redis://127.0.0.1:{address.port}")

    async def fail_over():
        with contextlib.suppress(ResponseError):  # Until it has found the replica.
            return await sentinel.call("SENTINEL", "FAILOVER", "main")

    async def is_demoted():
        with contextlib.suppress(RedisError):
            return not await is_primary(redis)

    async with racing(await racers(server, 3, pause=0.05)) as race:
        await until(fail_over)
        await until(is_demoted, timeout=60)
        address.target = replica.port
        await race.goes_on()


async def test_a_server_starts_without_its_replicas_and_says_why_it_is_not_ready(
    serve, redis, replica, connect
):
    server = await serve("--redis", redis.url, "--replicas", 2)
    status, text = await server.get("/readyz")
    assert (status, "1 of the 2 replicas" in text) == (503, True)
    assert await (await connect(server, "Fox")).refusal("create", seed="1") == "unavailable"
    (problem,) = await doctor_finds("--redis", redis.url, "--replicas", 2)
    assert "1 of the 2 replicas" in problem


async def test_a_move_that_only_the_primary_has_is_shown_by_no_path(
    keep, serve, redis, replica, connect
):
    address = await keep(TcpProxy(redis.port))
    flags = ("--redis", f"redis://127.0.0.1:{address.port}")
    first, second = await serve(*flags), await serve(*flags)
    await until(first.is_ready)
    fox = await connect(first, "Fox")
    room = await start_race(fox, seed="1")
    elsewhere = await connect(second, "Fox", token=fox.token)
    await fox.play(*LINE[:FIRST_DEAL])

    await replica.call("REPLICAOF", "NO", "ONE")
    deal = {"seq": FIRST_DEAL + 1, "move": "d"}
    assert await fox.refusal("move", **deal) == "unavailable"
    assert await redis.call("LLEN", keys.turns(room["race"], fox.id)) == FIRST_DEAL + 1
    assert await fox.refusal("move", **deal) == "unavailable"
    assert await elsewhere.refusal("join", code=room["code"]) == "unavailable"
    assert await fox.refusal("resign") == "unavailable"
    assert not elsewhere.received("board") + fox.received("result")

    await redis.kill()
    assert await replica.call("LLEN", keys.turns(room["race"], fox.id)) == FIRST_DEAL
    address.target = replica.port
    address.cut()
    await until(first.is_ready)
    await fox.play(*LINE[FIRST_DEAL:])
    assert (await fox.expect("result"))["standings"][0]["score"] == 104


async def test_a_clusters_replica_that_is_behind_has_every_acknowledged_move(
    keep, serve, connect, tmp_path
):
    cluster = await keep(Cluster(tmp_path))
    server = await serve("--redis", cluster.url)
    await until(server.is_ready)
    fox = await connect(server, "Fox")
    room = await start_race(fox, seed="1")
    primary = await cluster.primary_of(keys.room(room["code"]))
    replica = cluster.partner(primary)
    await fox.play(*LINE[:30])
    await replica.call("CONFIG", "SET", "masterauth", "wrong")
    await primary.call("CLIENT", "KILL", "TYPE", "replica")
    assert await fox.refusal("move", seq=31, move=LINE[30]) == "unavailable"

    await primary.kill()
    await until(lambda: is_primary(replica), timeout=60)
    await primary.start()
    await until(server.is_ready, timeout=60)
    await fox.play(*LINE[30:])
    assert (await fox.expect("result"))["standings"][0]["score"] == 104
    assert [board["seq"] for board in fox.received("board")] == [0]


@pytest.mark.parametrize("fenced_there", [False, True])
async def test_a_race_follows_its_slot_to_another_primary(
    keep, serve, connect, tmp_path, fenced_there
):
    cluster = await keep(Cluster(tmp_path))
    fox = await connect(await serve("--redis", cluster.url), "Fox")
    # Shard 0 is the first on its primary, so the writes that `WAIT` counts are made there.
    while True:
        code = (await fox.do("create", seed="1", countdown=0))["code"]
        if (keys.shard_of(code) == 0) == fenced_there:
            break
        await fox.do("leave")
    await start(fox)
    key = keys.room(code)
    source = await cluster.primary_of(key)
    target = next(node for node in cluster.nodes[:3] if node is not source)
    slot = await source.call("CLUSTER", "KEYSLOT", key)
    source_id, target_id = [await node.call("CLUSTER", "MYID") for node in (source, target)]
    await fox.play(*LINE[:20])
    await target.call("CLUSTER", "SETSLOT", slot, "IMPORTING", source_id)
    await source.call("CLUSTER", "SETSLOT", slot, "MIGRATING", target_id)
    moving = await source.call("CLUSTER", "GETKEYSINSLOT", slot, 1000)
    await source.call("MIGRATE", "127.0.0.1", target.port, "", 0, 5000, "KEYS", *moving)
    await fox.play(*LINE[20:40])
    for node in (target, source):
        await node.call("CLUSTER", "SETSLOT", slot, "NODE", target_id)
    await fox.play(*LINE[40:])
    assert (await fox.expect("result"))["standings"][0]["score"] == 104


async def test_a_replica_may_stand_in_for_the_disk_only_if_it_is_waited_for(serve, redis, replica):
    await redis.call("CONFIG", "SET", "appendfsync", "everysec")
    assert "neither a disk nor a replica" in await fails("--redis", redis.url, "--replicas", 0)
    assert "to be safer, set appendfsync always" in (await serve("--redis", redis.url)).output
