"""The backups that a server takes by itself, and names that leave the private Redis's files."""

import os

import pytest

from milligan_server.app import upkeep
from milligan_server.app.settings import StoreSettings
from tests.app.running import fails, succeeds
from tests.app.stores import records_in
from tests.support.processes import ServerProcess
from tests.support.waiting import until
from tests.support.wire import start_race


async def finish_a_race(player):
    race = (await start_race(player, seed="1"))["race"]
    await player.play("d")
    await player.do("resign")
    await player.expect("result")
    await player.do("leave")
    return race.encode()


def is_in_files(name, data_dir):
    return any(name in path.read_bytes() for path in data_dir.glob("redis/appendonlydir/*"))


@pytest.fixture
def no_settling(monkeypatch):
    monkeypatch.setattr(upkeep, "_SETTLING_SECONDS", 0)


async def test_a_server_that_stops_with_new_results_backs_them_up(tmp_path, connect):
    races = []
    async with ServerProcess("--data-dir", tmp_path, "--password", "sesame") as server:
        for _ in range(2):
            races.append(await finish_a_race(await connect(server, "Fox", password="sesame")))
            assert await server.terminate() == 0
            await server.start()
        newest = max((tmp_path / "backups").iterdir())
        assert all(race in b"".join(records_in(newest)) for race in races)
        assert await server.terminate() == 0
    assert server.output.count("Backed up") == 2
    said = await succeeds("doctor", "--port", 0, "--data-dir", tmp_path)
    assert f"Backups: the last is 0 hours old: {newest}" in said


async def test_a_running_server_takes_one_a_day_and_keeps_fourteen_of_its_own(
    start_server, tmp_path, monkeypatch
):
    folder = tmp_path / "other disk"
    store = StoreSettings(data_dir=tmp_path / "data", backup_dir=folder)
    first = await start_server(store=store)
    await first.stop()
    folder.mkdir()
    ours = [f"milligan-2001-01-{day}-{first.store.server_id[:8]}.jsonl.gz" for day in range(10, 30)]
    others = {"milligan-2001-01-01-00000000.jsonl.gz", "milligan-20010101T000000Z.jsonl.gz"}
    for name in (*ours, *others):
        (folder / name).touch()
    old, recent = (store.data_dir / "backups" / f"format-{number}" for number in (1, 2))
    old.mkdir(parents=True)
    recent.mkdir()
    os.utime(old, (0, 0))

    monkeypatch.setattr(upkeep, "_SETTLING_SECONDS", 0)
    await start_server(store=store)
    await until(lambda: not old.exists())
    names = {path.name for path in folder.iterdir()}
    (new,) = names - {*ours, *others}
    assert names == {new, *ours[-13:], *others}
    assert recent.exists()
    await succeeds("restore", "--check", folder / new)


async def test_an_outside_redis_is_backed_up_if_a_folder_is_named(
    start_server, redis_url, tmp_path, no_settling
):
    await start_server(store=StoreSettings(redis=redis_url, backup_dir=tmp_path))
    await until(lambda: list(tmp_path.glob("milligan-*")))


async def test_a_backup_folder_on_a_disk_that_is_not_there_stops_the_start(tmp_path):
    flags = ("--data-dir", tmp_path, "--backup-dir", tmp_path / "unmounted" / "backups")
    assert "must be a folder that can be written" in await fails(*flags)


@pytest.mark.parametrize("when", ["it stops", "an hour has passed"])
async def test_a_forgotten_name_leaves_the_files_when(
    start_server, connect, tmp_path, monkeypatch, no_settling, when
):
    monkeypatch.setattr(upkeep, "_REWRITE_SECONDS", 0)
    monkeypatch.setattr(upkeep, "_LOOK_SECONDS", 3600)
    server = await start_server(store=StoreSettings(data_dir=tmp_path))
    player = await connect(server, "Zebedee")
    await finish_a_race(player)
    await player.do("forget")
    await server.advance(2 * 3600)  # The room expires.
    assert is_in_files(b"Zebedee", tmp_path)
    await (server.stop() if when == "it stops" else server.duty("keep_up")())
    await until(lambda: not is_in_files(b"Zebedee", tmp_path))
