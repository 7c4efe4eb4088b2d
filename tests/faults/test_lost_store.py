"""A store that comes back empty, cut or damaged is never served as if nothing had happened."""

import asyncio
import shlex
import shutil

import pytest

from milligan_server.store import keys
from tests.app.running import doctor_finds, fails, succeeds
from tests.faults import harm
from tests.faults.cluster import Cluster
from tests.support.processes import ServerProcess
from tests.support.waiting import until
from tests.support.wire import Wire, start_race

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def evening(tmp_path_factory):
    """A data directory after one race on a server with no settings, and that race's id."""

    async def play(folder):
        async with ServerProcess("--data-dir", folder) as server:
            fox = await Wire.open(server.url)
            await fox.hello("Fox")
            race = (await start_race(fox, seed="1"))["race"]
            await fox.play("d")
            await fox.do("resign")
            await fox.expect("result")
            await fox.close()
            assert await server.terminate() == 0
        return folder, race

    return asyncio.run(play(tmp_path_factory.mktemp("evening")))


def edit(change):
    def damage(redis_dir):
        file = harm.append_only_file(redis_dir)
        data = file.read_bytes()
        file.write_bytes(change(data, data.index(b"*1\r\n$5\r\nMULTI", len(data) // 2)))

    return damage


def remove(pattern):
    return lambda redis_dir: next(redis_dir.glob(f"appendonlydir/{pattern}")).unlink()


DAMAGE = {
    "emptied": edit(lambda data, middle: b""),
    "cut between records": edit(lambda data, middle: data[:middle]),
    "half zeroed": edit(lambda data, middle: data[:middle].ljust(len(data), b"\0")),
    "rotten": edit(lambda data, middle: data[:middle] + b"rot" + data[middle + 3 :]),
    "no manifest": remove("*.manifest"),
    "no file": remove("*.incr.aof"),
    "no folder": shutil.rmtree,
}


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.glob("appendonlydir/*")}


def damaged_copy(evening, tmp_path, how):
    folder = shutil.copytree(evening[0], tmp_path / "my data")
    DAMAGE[how](folder / "redis")
    return folder


@pytest.mark.parametrize("how", DAMAGE)
async def test_the_refusal_and_the_doctor_give_a_command_that_brings_the_data_back(
    evening, serve, connect, tmp_path, how
):
    folder = damaged_copy(evening, tmp_path, how)
    damaged = files_in(folder / "redis")
    (problem,) = await doctor_finds("--data-dir", folder)
    refusal = (await fails("--data-dir", folder, "--port", 0)).strip()
    assert problem == f"Redis: {refusal}"

    _, *arguments = shlex.split(refusal.rpartition(": ")[2])
    await succeeds(*arguments)
    assert [files_in(copy) for copy in folder.glob("damaged-*")] == ([damaged] if damaged else [])
    owl = await connect(await serve("--data-dir", folder), "Owl")
    assert (await owl.ask("record", race=evening[1]))["t"] == "record"


@pytest.mark.parametrize("how", ["half zeroed", "rotten", "no folder"])
async def test_a_host_may_go_on_with_what_is_left(evening, serve, tmp_path, how):
    folder = damaged_copy(evening, tmp_path, how)
    assert await (await serve("--data-dir", folder, "--accept-data-loss")).terminate() == 0
    assert await (await serve("--data-dir", folder)).is_ready()


async def test_a_file_that_is_cut_under_a_running_server_is_not_served(serve, tmp_path):
    server = await serve("--data-dir", tmp_path)
    file = harm.append_only_file(tmp_path / "redis")
    await until(lambda: 'incr.aof": 0' not in (tmp_path / "redis" / "sizes.json").read_text())
    harm.private_redis(tmp_path).suspend()
    file.write_bytes(b"")
    await harm.kill_private_redis(tmp_path)
    await until(lambda: "is damaged" in server.output)
    assert not await server.is_ready()


async def test_a_server_whose_redis_comes_back_empty_serves_nobody_until_it_is_restored(
    serve, redis, connect, tmp_path
):
    server = await serve("--redis", redis.url)
    await succeeds("backup", tmp_path / "backup", "--redis", redis.url)
    await redis.kill()
    shutil.rmtree(redis.directory)
    await redis.start()

    status, text = await server.get("/readyz")
    assert (status, "has lost its store" in text) == (503, True)
    fox = await connect(server)
    assert await fox.refusal("hello", v=1, name="Fox", token="a" * 64) == "unavailable"
    assert "restore --replace" in server.output
    assert await redis.call("DBSIZE") == 0
    (problem,) = await doctor_finds("--redis", redis.url, "--port", server.port)
    assert "has lost its store" in problem

    await succeeds("restore", tmp_path / "backup", "--redis", redis.url)
    await until(server.is_ready)


async def test_a_server_with_a_backup_folder_does_not_start_on_an_emptied_redis(
    serve, redis, tmp_path
):
    flags = ("--redis", redis.url, "--backup-dir", tmp_path / "backups")
    await (await serve(*flags)).terminate()
    await redis.call("FLUSHALL")
    assert "The data is gone" in await fails(*flags, "--port", 0)


@pytest.mark.parametrize("with_the_id", [True, False])
async def test_one_emptied_primary_of_a_cluster_is_noticed(keep, serve, tmp_path, with_the_id):
    cluster = await keep(Cluster(tmp_path))
    server = await serve("--redis", cluster.url)
    holder = await cluster.primary_of(keys.SERVER_ID)
    emptied = next(node for node in cluster.nodes[:3] if (node is holder) == with_the_id)
    await emptied.call("FLUSHALL")
    await until(lambda: "The data is gone" in server.output)
    assert not await server.is_ready()
    await server.terminate()

    for command in (("--port", 0), ("backup", tmp_path / "backup")):
        assert "has lost its data" in await fails(*command, "--redis", cluster.url)
    await (await serve("--redis", cluster.url, "--accept-data-loss")).terminate()
    await until((await serve("--redis", cluster.url)).is_ready)
