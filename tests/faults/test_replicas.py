"""`--replicas`: nothing is acknowledged or shown that a failover could take back."""

import pytest

from milligan_server.store import keys
from tests.faults.cluster import Cluster, is_following, is_primary
from tests.support.data import winning_line
from tests.support.processes import RedisProcess
from tests.support.proxy import TcpProxy
from tests.support.waiting import until
from tests.support.wire import start_race

pytestmark = pytest.mark.slow

LINE = winning_line()
FIRST_DEAL = LINE.index("d", 30)


@pytest.fixture
async def replica(keep, redis, tmp_path):
    await redis.call("CONFIG", "SET", "repl-diskless-sync-delay", 0)
    replica = await keep(RedisProcess(tmp_path / "replica"))
    await replica.call("REPLICAOF", "127.0.0.1", redis.port)
    await until(lambda: is_following(replica))
    return replica


async def test_a_server_starts_without_its_replicas_and_says_why_it_is_not_ready(
    serve, redis, replica, connect
):
    server = await serve("--redis", redis.url, "--replicas", 2)
    status, text = await server.get("/readyz")
    assert (status, "1 of the 2 replicas" in text) == (503, True)
    assert await (await connect(server, "Fox")).refusal("create", seed="1") == "unavailable"


async def test_a_move_that_only_the_primary_has_is_shown_by_no_path(
    keep, serve, redis, replica, connect
):
    address = await keep(TcpProxy(redis.port))
    flags = ("--redis", f"redis://127.0.0.1:{address.port}", "--replicas", 1)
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
    heir = await keep(RedisProcess(replica.directory.parent / "heir"))
    await replica.call("CONFIG", "SET", "repl-diskless-sync-delay", 0)
    await heir.call("REPLICAOF", "127.0.0.1", replica.port)
    address.target = replica.port
    address.cut()
    await until(first.is_ready)
    await fox.play(*LINE[FIRST_DEAL:])
    assert (await fox.expect("result"))["standings"][0]["score"] == 104


async def test_a_clusters_replica_that_is_behind_has_every_acknowledged_move(
    keep, serve, connect, tmp_path
):
    cluster = await keep(Cluster(tmp_path))
    server = await serve("--redis", cluster.url, "--replicas", 1)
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


async def test_a_race_follows_its_slot_to_another_primary(keep, serve, connect, tmp_path):
    cluster = await keep(Cluster(tmp_path))
    fox = await connect(await serve("--redis", cluster.url), "Fox")
    key = keys.room((await start_race(fox, seed="1"))["code"])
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
