"""The Redis that a server runs for itself, and the data directory that it lives in."""

import asyncio

import pytest

from milligan_server.app.redis.private import PrivateRedis
from milligan_server.store.database import Database
from tests.faults import harm
from tests.faults.racers import racing
from tests.support.processes import ServerProcess, is_running
from tests.support.waiting import until


async def test_a_killed_redis_is_restarted_and_the_race_goes_on(serve, racers, tmp_path):
    server = await serve("--data-dir", tmp_path)
    async with racing(await racers(server, 3, pause=0.005), champion=True) as race:
        for _ in range(2):
            await harm.kill_private_redis(tmp_path)
            await race.goes_on()
    assert "restarting it" in server.output


@pytest.mark.slow
@pytest.mark.parametrize("fate", ["lives on", "is frozen", "dies too"])
async def test_a_race_outlives_a_killed_server_whose_redis(serve, racers, tmp_path, fate):
    server = await serve("--data-dir", tmp_path)
    async with racing(await racers(server, 3, pause=0.005), champion=True):
        orphan = harm.private_redis(tmp_path)
        await server.kill()
        if fate == "dies too":
            await harm.kill_private_redis(tmp_path)
        elif fate == "is frozen":
            orphan.suspend()
        await server.start()
        assert not is_running(orphan)


@pytest.mark.slow
async def test_a_second_server_on_the_directory_is_turned_away(keep, serve, racers, tmp_path):
    server = await serve("--data-dir", tmp_path)
    async with racing(await racers(server, 2)):
        redis = harm.private_redis(tmp_path)
        second = ServerProcess("--data-dir", tmp_path)
        with pytest.raises(AssertionError, match="exited with 1"):
            await keep(second)
        assert second.output == f"Another Milligan server is using {tmp_path}.\n"
        assert is_running(redis)


@pytest.mark.slow
async def test_of_servers_that_start_together_after_a_crash_one_serves(serve, racers, tmp_path):
    server = await serve("--data-dir", tmp_path)
    async with racing(await racers(server, 2)):
        await server.kill()
        starts = (serve("--data-dir", tmp_path) for _ in range(3))
        outcomes = await asyncio.gather(*starts, return_exceptions=True)
        (winner,) = [outcome for outcome in outcomes if isinstance(outcome, ServerProcess)]
        assert await winner.terminate() == 0
        await server.start()


@pytest.mark.slow
async def test_a_race_outlives_a_half_written_last_record(serve, racers, tmp_path):
    server = await serve("--data-dir", tmp_path)
    async with racing(await racers(server, 3)) as race:
        await server.kill()
        await harm.kill_private_redis(tmp_path)
        harm.tear_last_record(tmp_path / "redis")
        await server.start()
        await race.goes_on()
        await harm.kill_private_redis(tmp_path)  # The next Redis reads what followed the tear.


RECORD = b"*1\r\n$5\r\nMULTI\r\n*2\r\n$4\r\nINCR\r\n$6\r\nstarts\r\n*1\r\n$4\r\nEXEC\r\n"


async def count_a_start(data_dir):
    private = PrivateRedis(data_dir)
    await private.start()
    database = Database(private.url)
    try:
        return await database.call("INCR", "starts")
    finally:
        await database.close()
        await private.stop()


@pytest.mark.slow
@pytest.mark.parametrize("padding", [b"", bytes(70_000)], ids=["cut off", "ending in zeros"])
async def test_a_record_torn_at_any_byte_is_dropped_whole(tmp_path, padding):
    """A power cut can leave a file that has grown, with zeros where the bytes were to go."""
    await count_a_start(tmp_path)
    for length in range(len(RECORD)):
        harm.append_to_file(tmp_path / "redis", RECORD[:length] + padding)
        assert await count_a_start(tmp_path) == length + 2
    assert await count_a_start(tmp_path) == len(RECORD) + 2


@pytest.mark.slow
async def test_sigterm_stops_the_redis_too_and_the_next_start_resumes(serve, racers, tmp_path):
    server = await serve("--data-dir", tmp_path)
    async with racing(await racers(server, 3)):
        children = server.children()
        assert await server.terminate() == 0
        await until(lambda: not any(map(is_running, children)))
        await server.start()
