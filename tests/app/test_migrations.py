"""A store that 0.2.0 left in the middle of an evening, opened by this release."""

import asyncio
import itertools
import json
import logging
import time

import msgpack
import pytest
import redis.asyncio

from milligan_server.app.admin import backups, membership
from milligan_server.app.errors import OperatorError
from milligan_server.store import keys
from milligan_server.store.clock import Clock
from milligan_server.store.database import Database, Unavailable
from milligan_server.store.migrations import STEPS, Migration, running
from tests.app.evening import DAILY_MOVES, EVENING, SPRINT_MOVES, what_people_see
from tests.app.history import token_of
from tests.app.released import FOLDER, limited_to, unpack_redis
from tests.faults.cluster import Cluster
from tests.support.data import sprint_of, winning_line
from tests.support.lasting import lasting_content
from tests.support.nights import play_round
from tests.support.processes import RedisProcess, ServerProcess
from tests.support.waiting import until

SAMPLE = FOLDER / "0.2.0" / "evening"
LEFT = json.loads((SAMPLE / "answers.json").read_bytes())


@pytest.fixture(scope="module")
def _dumped():
    return {}


@pytest.fixture
def fill(_dumped, tmp_path, monkeypatch):
    """Puts the sample's keys into any Redis."""
    # A room that a server touched before its clock was moved would seem idle for decades.
    monkeypatch.setattr(Clock, "skew_ms", round(1000 * (EVENING.timestamp() - time.time() - 120)))

    async def copy_to(client):
        if not _dumped:
            unpack_redis(SAMPLE, tmp_path / "sample")
            async with (
                RedisProcess(tmp_path / "sample") as old,
                redis.asyncio.from_url(old.url) as source,
            ):
                _dumped.update({key: await source.dump(key) for key in await source.keys()})
        await client.flushall()
        await asyncio.gather(*(client.restore(key, 0, value) for key, value in _dumped.items()))
        for key in _dumped:  # The sample was saved without these expiries, so that it would keep.
            if b":claim:" in key or b":invite:" in key:
                await client.expire(key, 3600)

    return copy_to


@pytest.fixture
async def client(redis_url, fill):
    async with redis.asyncio.from_url(redis_url, max_connections=1000) as client:
        await fill(client)
        yield client


def every_key(url):
    with redis.Redis.from_url(url) as client:
        return lasting_content(client, leaving_out=[keys.EVERY_NODE_KEY])


async def assert_whole(server, connect):
    await server.travel_to(EVENING)
    await server.advance(30)
    assert limited_to(LEFT["answers"], await what_people_see(server, connect)) == LEFT["answers"]
    assert (await connect(server, "Ann", token=LEFT["phone"])).id == LEFT["ids"]["Ann"]
    knock = await (await connect(server)).ask("hello", v=1, name="Eve", token=token_of("Eve"))
    assert knock["reason"] == "banned"


async def assert_races_go_on(server, connect):
    async def back(name, room, seq=None):
        player = await connect(server, name, token=token_of(name))
        player.room = await player.do("join", code=LEFT[room])
        if seq is not None:
            player.seq = (await player.expect("board", seq=seq))["seq"]
        return player

    cat = await back("Cat", "sprint", SPRINT_MOVES)
    assert [player["label"] for player in cat.room["players"]] == ["Cat", "Dan"]
    await cat.play(*sprint_of()[1][SPRINT_MOVES:])
    await (await back("Dan", "sprint")).do("resign")
    assert (await cat.do("ratings", format="sprint"))["me"]["rating"] == 1605

    gus = await back("Gus", "daily", DAILY_MOVES)
    await gus.play(*winning_line(seed="2")[DAILY_MOVES:])
    await gus.expect("result")
    assert [each["name"] for each in (await gus.do("leaderboard"))["entries"]] == ["Gus", "Bob"]

    challenge = await (await back("Cat", "challenge")).expect("result")
    assert [row["name"] for row in challenge["with_ghosts"]] == ["Eve", "Cat", "Ann", "Bob"]

    ann, bob = await back("Ann", "night"), await back("Bob", "night")
    assert (await ann.expect("said"))["text"] == "One up"
    await ann.do("start")
    await play_round(2, {ann: 1, bob: 2})
    table = await ann.expect("night_table", rounds=2)
    assert [(row["name"], row["rounds"]) for row in table["standings"]] == [
        ("Bob", [2, 2]),
        ("Ann", [1, 1]),
    ]

    hal = await connect(server, "Hal", token=token_of("Hal"))
    assert [race["race"] for race in (await hal.do("stats"))["recent"]] == [LEFT["unfiled"]]


async def test_two_servers_that_start_at_once_open_it_whole(
    client, start_server, connect, settings
):
    server, _ = await asyncio.gather(start_server(), start_server())
    await assert_whole(server, connect)
    await assert_races_go_on(server, connect)
    await membership.set_banned(settings, "Eve", False)
    ann = await connect(server, "Ann", token=token_of("Ann"))
    for table in ("ratings", "leaderboard"):
        assert "Eve" in [entry["name"] for entry in (await ann.do(table))["entries"]]


async def test_its_backup_opens_whole(settings, start_server, connect):
    await backups.load(settings, SAMPLE / "backup.jsonl.gz", replace=False)
    await assert_whole(await start_server(), connect)


@pytest.mark.fakes_stored_data
async def test_a_migration_that_dies_at_any_point_ends_in_the_same_data(
    client, fill, redis_url, monkeypatch
):
    async def migrate(dies_at=None):
        database, calls = Database(redis_url, replicas=0), itertools.count()
        send = database._send

        async def send_until_dead(*arguments):
            if dies_at is not None and next(calls) >= dies_at:
                raise Unavailable
            return await send(*arguments)

        database._send = send_until_dead
        migration = Migration(database, STEPS)
        try:
            if old_format := await migration.old_format():
                await migration.begin(old_format)
            await migration.finish()
        except Unavailable:
            return False
        finally:
            await database.close()
        return True

    async def content():
        return await asyncio.to_thread(every_key, redis_url)

    monkeypatch.setattr("milligan_server.store.migrations.to_2.profiles.time", lambda: 1)
    await migrate()
    expected = await content()
    for dies_at in itertools.count(1, 13):
        await fill(client)
        if await migrate(dies_at):
            break
        await migrate()
        assert await content() == expected, dies_at
    assert dies_at > 100
    await client.set(keys.MIGRATION, 0)
    await migrate()
    assert await content() == expected


async def test_nothing_is_migrated_while_an_older_server_holds_a_lease(
    client, start_server, settings, caplog, monkeypatch
):
    monkeypatch.setattr(running, "_REPORT_SECONDS", 0)
    caplog.set_level(logging.INFO)
    await client.zadd(keys.PROCESSES, {"2-0123456789ab": 2**52})
    starting = asyncio.create_task(start_server())
    await until(lambda: "an older release is still using it" in caplog.text)
    with pytest.raises(OperatorError, match="Stop it first"):
        await membership.show(settings, as_json=False)
    assert (await client.get(keys.FORMAT), starting.done()) == (b"1", False)
    await client.zrem(keys.PROCESSES, "2-0123456789ab")
    await starting
    assert await client.mget(keys.FORMAT, keys.MIGRATION) == [b"2", None]
    assert "Rewriting rooms: 1 of" in caplog.text


async def test_a_private_redis_is_backed_up_first(tmp_path):
    unpack_redis(SAMPLE, tmp_path / "redis")
    async with ServerProcess("--data-dir", tmp_path) as server:
        [copy] = (tmp_path / "backups").glob("format-1-*")
        assert str(copy) in server.output
    async with RedisProcess(copy / "redis") as old:
        assert await old.call("GET", keys.FORMAT) == "1"


@pytest.mark.slow
async def test_a_cluster_is_migrated(fill, tmp_path, start_server, connect):
    async with Cluster(tmp_path / "cluster") as cluster:
        async with redis.asyncio.RedisCluster.from_url(
            cluster.url.replace("+cluster", "")
        ) as client:
            await fill(client)
        server = await start_server(redis=cluster.url)
        await assert_whole(server, connect)
        await assert_races_go_on(server, connect)
        await server.stop()


async def test_its_backup_does_not_bring_back_a_device_that_it_signed_out_later(
    client, settings, start_server, connect
):
    first_device = keys.digest(LEFT["ids"]["Ann"])
    [key] = await client.keys(f"*account:{first_device}")
    account = msgpack.unpackb(await client.get(key)) | {"devices": [first_device]}
    await client.set(key, msgpack.packb(account))
    await (await start_server()).stop()
    await backups.load(settings, SAMPLE / "backup.jsonl.gz", replace=True)
    phone = await connect(await start_server())
    assert (await phone.ask("hello", v=1, name="Ann", token=LEFT["phone"]))[
        "reason"
    ] == "signed_out"
