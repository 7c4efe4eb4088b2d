"""Backups between real processes: the private Redis, an outside one and a cluster."""

import pytest

from tests.app.history import play_daily, what_players_see
from tests.app.released import BACKUP, BACKUP_HOLDS, answers_of, limited_to
from tests.app.running import fails, succeeds
from tests.app.stores import records_in
from tests.faults.cluster import Cluster
from tests.support.processes import RedisProcess, ServerProcess

pytestmark = pytest.mark.slow


async def test_data_is_the_same_after_a_tour_of_every_kind_of_store(
    start_server, connect, tmp_path
):
    races, answers = answers_of(BACKUP.parent)
    async with RedisProcess(tmp_path / "outside") as outside, Cluster(tmp_path) as cluster:
        tour = [
            ("--data-dir", tmp_path / "first"),
            ("--redis", outside.url),
            ("--redis", cluster.url),
            ("--data-dir", tmp_path / "last"),
        ]
        file = BACKUP
        for stop, store in enumerate(tour):
            assert BACKUP_HOLDS in await succeeds("restore", file, *store)
            file = tmp_path / f"backup-{stop}"
            await succeeds("backup", file, *store)
            assert records_in(file) == records_in(tmp_path / "backup-0")

        assert "add --replace" in await fails("restore", file, "--redis", cluster.url)
        await succeeds("restore", file, "--redis", cluster.url, "--replace")
        server = await start_server(redis=cluster.url)
        seen = await what_players_see(server, connect, races)
        assert limited_to(answers, seen) == answers
        await server.stop()

        # A backup of what is left would look whole, and lack a third of the data.
        lost = await cluster.primary_of("milligan:{daily:millie}")
        await lost.kill()
        await cluster.partner(lost).kill()
        survivor = next(node for node in cluster.nodes if node.running)
        address = survivor.url.replace("://", "+cluster://")
        assert "Cannot use Redis" in await fails("backup", tmp_path / "part", "--redis", address)
        assert not (tmp_path / "part").exists()


async def test_the_operators_commands_and_warnings_reach_every_node_of_a_cluster(connect, tmp_path):
    async with Cluster(tmp_path) as cluster:
        await cluster.nodes[2].call("CONFIG", "SET", "maxmemory-policy", "allkeys-lru")
        store = ("--redis", cluster.url)
        assert "redis+cluster://" in await fails("rooms", "--redis", cluster.nodes[0].url)
        async with ServerProcess(*store, "--accept-data-loss") as server:
            fox = await connect(server, "Fox")
            code = (await fox.do("create", seed="1"))["code"]
            assert server.output.count("Redis may evict keys") == 1
            assert f"{code[:3]}-{code[3:]}" in await succeeds("rooms", *store)
            await fox.do("start")
            await succeeds("close-room", code, *store)
            await fox.expect("result")
            await fox.expect("left", reason="closed")


async def test_a_rollback_waits_for_the_server_to_stop_and_then_undoes_what_came_after(
    connect, tmp_path
):
    store, file = ("--data-dir", tmp_path / "data"), tmp_path / "before"
    async with ServerProcess(*store) as server:
        fox = await connect(server, "Fox")
        race = await play_daily(fox, ["d"])
        await succeeds("backup", file, *store)
        await play_daily(owl := await connect(server, "Owl"), ["d"])
        assert "stop it first" in await fails("restore", file, "--replace", *store)
        assert len((await owl.do("stats"))["recent"]) == 1
        await server.kill()  # Its Redis is left running, and its lease has not lapsed.
        await succeeds("restore", file, "--replace", *store)
        await server.start()
        fox = await connect(server, "Fox", token=fox.token)
        assert [recent["race"] for recent in (await fox.do("stats"))["recent"]] == [race]
        owl = await connect(server, "Owl", token=owl.token)
        assert (await owl.do("stats"))["recent"] == []
