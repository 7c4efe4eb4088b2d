"""A Redis at its `maxmemory` empties by itself and by command."""

import pytest

from milligan_server.app.admin import backups, moderation
from milligan_server.app.settings import StoreSettings
from milligan_server.features.records import KeptRace
from tests.app.released import BACKUP
from tests.support.processes import RedisProcess
from tests.support.waiting import until
from tests.support.wire import start_race

LONG_RUN = ["65", "u"] * 1000


@pytest.fixture
async def redis(tmp_path):
    # Its own statistics would take more memory than these tests free.
    async with RedisProcess(tmp_path, latency_tracking="no", slowlog_max_len=0) as process:
        yield process


@pytest.fixture
async def server(redis, start_server):
    server = await start_server(redis=redis.url, keep_races_days=90, rate_limit=False)
    yield server
    await server.stop()


async def used_memory(redis):
    return int((await redis.call("INFO", "memory")).partition("used_memory:")[2].split()[0])


async def overfill(redis, *, by):
    await redis.call("CONFIG", "SET", "maxmemory", await used_memory(redis) - by)


async def is_ready(server):
    return await server.store.health.obstacle() is None


async def crowd_out(redis, server, connect):
    """Fill Redis with races under way. Returns their players."""
    players = [await connect(server, "Fox") for _ in range(10)]
    for player in players:
        player.room = await start_race(player, seed="1", time_limit=600)
    empty = await used_memory(redis)
    for player in players:
        for _ in range(0, len(LONG_RUN), 200):
            await player.play(*LONG_RUN[:200])
    await overfill(redis, by=(await used_memory(redis) - empty) // 3)
    return players


async def test_races_end_and_expire_and_play_resumes(redis, server, connect, start_server):
    players = await crowd_out(redis, server, connect)
    await server.stop()
    await redis.call("CONFIG", "SET", "maxmemory", 1)
    server = await start_server(redis=redis.url)
    owl = await connect(server, "Owl")
    assert await owl.refusal("create", seed="1") == "unavailable"
    assert len(await server.store.rooms.codes()) == len(players)

    await overfill(redis, by=50_000)
    for seconds in (600, 3600):
        server.store.clock.skew_ms += 1000 * seconds
        await server.kernel.sweep_rooms()
    await until(lambda: is_ready(server))
    await start_race(owl, seed="1")
    await owl.play("d")
    for player in players:
        assert (await owl.do("record", race=player.room["race"]))["json"].count('"u"') == 1000
    await server.stop()


async def test_closing_rooms_makes_room(redis, server, connect):
    survivor, *others = await crowd_out(redis, server, connect)
    assert not await is_ready(server)
    for player in others:
        await moderation.close_room(StoreSettings(redis=redis.url), player.room["code"])
    await until(lambda: is_ready(server))
    await survivor.play("d")


async def test_the_oldest_race_files_make_way_for_play(redis, server, connect):
    races = [f"{number:034x}" for number in range(16)]
    for age, race in enumerate(races):
        kept = KeptRace(bytes(250_000), reveals_at=0)
        await server.archive.keep(race, kept, finished_at=server.now() - 1000 * age)
    await overfill(redis, by=500_000)
    assert not await is_ready(server)
    await server.duty("trim_archive")()
    left = [race for race in races if await server.archive.get(race)]
    assert left == races[: len(left)]
    assert 4 <= len(left) <= 8
    await start_race(await connect(server, "Fox"), seed="1")


async def test_a_restore_replaces_what_fills_it(redis, start_server):
    await redis.call("SETRANGE", "milligan:{0}:turns:large", 2**22, "x")
    await overfill(redis, by=2**20)
    await backups.load(StoreSettings(redis=redis.url), BACKUP, replace=True)
    server = await start_server(redis=redis.url)
    assert await is_ready(server)
    await server.stop()


async def test_files_are_trimmed_and_players_forgotten_but_no_race_begins(redis, server, connect):
    await server.stock("1")
    fox, owl = await connect(server, "Fox"), await connect(server, "Owl")
    old = await start_race(owl, seed="1")
    await owl.do("resign")
    daily = await fox.do("daily")
    await fox.do("resign")
    await fox.expect("result")
    await redis.call("CONFIG", "SET", "maxmemory", 1)

    assert await owl.refusal("rematch") == "unavailable"
    await fox.do("forget", once="as the clients send it")
    assert (await fox.do("leaderboard"))["total"] == 0
    assert fox.id.encode() not in (await server.archive.get(daily["race"])).unpack()
    await server.duty("trim_archive")()
    assert await server.archive.get(old["race"]), "no file is given up in vain"
    server.store.clock.skew_ms += 91 * 86_400_000
    await server.duty("trim_archive")()
    assert await server.archive.get(old["race"]) is None
