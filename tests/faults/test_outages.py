"""A Redis that is frozen, away, or out of memory or disk."""

import asyncio

import pytest

from tests.faults import harm
from tests.faults.racers import racing
from tests.support.waiting import until
from tests.support.wire import gather_in_room, start_race


async def assert_down(servers, race):
    """Every server says so, every racer is told, and from then on nothing is acknowledged."""
    for racer in race.racers:
        racer.refusals.clear()
    await until(lambda: all("unavailable" in racer.refusals for racer in race.racers))
    acknowledged = count_acks(race)
    for racer in race.racers:
        racer.refusals.clear()
    for server in servers:
        assert await server.get("/readyz") == (503, "milligan cannot store moves\n")
        assert (await server.get("/healthz"))[0] == 200
    await until(lambda: all("unavailable" in racer.refusals for racer in race.racers))
    assert count_acks(race) == acknowledged


def count_acks(race):
    return [len(racer.runs[race.room.race].acks) for racer in race.racers]


async def assert_up(servers):
    for server in servers:
        await until(server.is_ready)


@pytest.mark.slow
async def test_play_goes_on_after_redis_was_frozen(redis, fleet, racers):
    servers, front = await fleet(redis.url, 2)
    async with racing(await racers(front, 4)) as race:
        redis.freeze()
        await assert_down(servers, race)
        redis.thaw()
        await assert_up(servers)


@pytest.mark.slow
async def test_play_goes_on_after_redis_was_away_for_30_seconds(redis, fleet, racers):
    servers, front = await fleet(redis.url, 2)
    async with racing(await racers(front, 4)) as race:
        await redis.kill()
        await asyncio.gather(assert_down(servers, race), asyncio.sleep(30))
        await redis.start()
        await assert_up(servers)
    assert race.racers[0].client.room.host == race.racers[0].id


async def test_play_goes_on_after_redis_was_out_of_memory(redis, fleet, racers):
    servers, front = await fleet(redis.url, 2)
    async with racing(await racers(front, 4)) as race:
        await redis.call("CONFIG", "SET", "maxmemory", 1)
        await assert_down(servers, race)
        await redis.call("CONFIG", "SET", "maxmemory", 0)
        await assert_up(servers)


@pytest.mark.slow
@pytest.mark.skipif(not harm.CAN_LIMIT_FILES, reason="needs Linux's prlimit")
async def test_play_goes_on_after_the_disk_was_full(serve, racers, tmp_path):
    server = await serve("--data-dir", tmp_path)
    async with racing(await racers(server, 3)) as race:
        # The limit falls on the server's log as well, which must stay the smaller file.
        await until(lambda: harm.append_only_file(tmp_path / "redis").stat().st_size > 50_000)
        with harm.full_disk(server, tmp_path):
            await until(lambda: server.output.count("restarting it") >= 3)
            await assert_down([server], race)
        await assert_up([server])


@pytest.mark.slow
async def test_a_crowd_is_answered_together_not_one_timeout_at_a_time(redis, serve, connect):
    server = await serve("--redis", redis.url)
    host, *guests = [await connect(server, f"Fox {number}") for number in range(60)]
    await gather_in_room(host, *guests)
    redis.freeze()
    refusals = await asyncio.gather(*(guest.refusal("ready", ready=True) for guest in guests))
    assert set(refusals) == {"unavailable"}


@pytest.mark.slow
async def test_an_outage_longer_than_a_lease_shows_nobody_as_offline(redis, fleet, connect):
    """Or a host who started the race just then would leave out the other servers' players."""
    servers, _ = await fleet(redis.url, 3)
    wires = [await connect(server, "Fox") for server in servers]
    await gather_in_room(*wires)
    await redis.kill()
    await asyncio.sleep(6)
    servers[2].freeze()
    await redis.start()
    await assert_up(servers[:1])

    async def has_renewed():
        return await redis.call("ZCARD", "milligan:{meta}:processes") < 3

    await until(has_renewed)
    await wires[0].do("start")
    servers[2].thaw()
    for wire in wires:
        await wire.expect("board")


@pytest.mark.slow
async def test_a_player_who_hangs_up_during_an_outage_goes_offline_after_it(redis, serve, connect):
    server = await serve("--redis", redis.url)
    fox, owl = await connect(server, "Fox"), await connect(server, "Owl")
    await start_race(fox, owl)
    await redis.kill()
    await owl.close()
    assert await fox.refusal("move", seq=1, move="d") == "unavailable"
    await redis.start()
    await fox.sees(owl, "room", online=False)
