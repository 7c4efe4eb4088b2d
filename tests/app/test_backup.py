import asyncio
import stat
from datetime import UTC, datetime, timedelta

import pytest

from milligan_server.app.admin import backups
from milligan_server.app.errors import OperatorError
from milligan_server.app.settings import StoreSettings
from milligan_server.features.records import keys
from tests.app.history import NAMES, make_history, token_of, what_players_see
from tests.app.released import BACKUP, BACKUP_HOLDS
from tests.app.running import fails, milligan_server, succeeds
from tests.app.stores import lasting_keys, records_in, save
from tests.support.processes import RedisProcess
from tests.support.proxy import TcpProxy


async def test_a_running_servers_backup_brings_back_every_lasting_key_and_answer(
    start_server, connect, settings, tmp_path
):
    server = await start_server()
    races = await make_history(server, connect)
    await (await connect(server, NAMES[2], token=token_of(NAMES[2]))).do("forget")
    answers = await what_players_see(server, connect, races)
    await save(settings, tmp_path / "backup")

    async with RedisProcess(tmp_path / "other") as other:
        await backups.load(StoreSettings(redis=other.url), tmp_path / "backup", replace=False)
        restored, original = lasting_keys(other.url), lasting_keys(settings.redis)
        # The index keeps a file's first size, and `forget` has rewritten some.
        sizes = keys.ARCHIVE_SIZES.encode()
        assert restored.pop(sizes)[0].keys() == original.pop(sizes)[0].keys()
        assert restored == original
        moved = await start_server(redis=other.url)
        assert await what_players_see(moved, connect, races) == answers
        await moved.stop()
    assert answers[f"Fox record {races[-1]}"]["code"] == "not_revealed"
    assert answers["Fox daily_info miss-milligan 2026-04-01"]["attempt"] == "played"


async def test_only_its_owner_can_read_it_even_in_place_of_a_file_that_anyone_could(
    filled, tmp_path, sample_lines
):
    path = tmp_path / "backup"
    path.touch()
    path.chmod(0o666)
    await save(filled, path)
    await save(filled, path)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert records_in(path) == sample_lines
    assert list(tmp_path.iterdir()) == [path]


async def test_it_works_when_redis_has_no_memory_left(tmp_path, sample_lines):
    async with RedisProcess(tmp_path / "redis") as full:
        await backups.load(StoreSettings(redis=full.url), BACKUP, replace=False)
        await full.call("CONFIG", "SET", "maxmemory", 1)
        await save(StoreSettings(redis=full.url), tmp_path / "backup")
    assert records_in(tmp_path / "backup") == sample_lines


async def test_one_that_fails_part_way_leaves_the_last_one_as_it_was(filled, tmp_path):
    path = tmp_path / "backup"
    path.write_bytes(BACKUP.read_bytes())
    async with TcpProxy(filled.redis.removeprefix("unix://")) as proxy:
        proxy.filter = lambda data, upstream: None if upstream and b":file:" in data else data
        with pytest.raises(OperatorError, match=r"Cannot use Redis at redis://127\.0\.0\.1"):
            await save(StoreSettings(redis=f"redis://127.0.0.1:{proxy.port}"), path)
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == BACKUP.read_bytes()


async def test_it_never_replaces_a_file_of_another_kind(filled, tmp_path):
    (tmp_path / "notes").write_text("Buy milk")
    with pytest.raises(OperatorError, match="exists and is not a Milligan backup"):
        await save(filled, tmp_path / "notes")
    assert (tmp_path / "notes").read_text() == "Buy milk"


async def test_it_never_replaces_or_prunes_the_backup_of_another_store(server, settings, tmp_path):
    theirs = tmp_path / "milligan-20010101T000000Z.jsonl.gz"
    theirs.write_bytes(BACKUP.read_bytes())
    with pytest.raises(OperatorError, match="is the backup of another store"):
        await save(settings, theirs)
    await save(settings, tmp_path, keep_days=1)
    assert theirs.read_bytes() == BACKUP.read_bytes()


@pytest.mark.parametrize(
    ("name", "keep_days", "complaint"),
    [
        ("missing/backup", None, "Cannot write .*: No such file or directory"),
        ("missing/", None, "There is no folder"),
        ("backup", 3, "There is no folder"),
    ],
)
async def test_a_place_that_will_not_do_is_named(filled, tmp_path, name, keep_days, complaint):
    with pytest.raises(OperatorError, match=complaint):
        await save(filled, f"{tmp_path}/{name}", keep_days)


async def test_a_mistyped_store_does_not_pass_for_an_empty_one(settings, tmp_path):
    with pytest.raises(OperatorError, match=r"no Milligan data in .*typo"):
        await save(StoreSettings(data_dir=tmp_path / "typo"), tmp_path / "backup")
    with pytest.raises(OperatorError, match="No Milligan server has used Redis at"):
        await save(settings, tmp_path / "backup")
    assert list(tmp_path.iterdir()) == []


async def test_a_folder_gets_a_dated_file_and_loses_only_old_dated_files(
    filled, tmp_path, sample_lines
):
    def dated(days_ago):
        return f"milligan-{datetime.now(UTC) - timedelta(days=days_ago):%Y%m%dT%H%M%SZ}.jsonl.gz"

    kept = {dated(6), dated(1), "milligan-before-upgrade.jsonl.gz", dated(30) + ".copy"}
    for name in {*kept, dated(8), dated(400)}:
        (tmp_path / name).write_bytes(BACKUP.read_bytes())
    await save(filled, tmp_path, keep_days=7)
    names = {path.name for path in tmp_path.iterdir()}
    (new,) = names - kept
    assert kept < names
    assert records_in(tmp_path / new) == sample_lines


async def test_a_pipe_moves_data_into_a_private_redis_and_out_again(filled, tmp_path, sample_lines):
    # The flag may come before the command's name, too.
    saved = await milligan_server("--redis", filled.redis, "backup", "-")
    assert f"Saved {BACKUP_HOLDS}" in saved.stderr
    data = tmp_path / "data"
    said = await succeeds("restore", "-", "--data-dir", data, stdin=saved.stdout)
    assert said == f"Restored {BACKUP_HOLDS} into the private Redis in {data}.\n"
    await save(StoreSettings(data_dir=data), tmp_path / "backup")
    assert records_in(tmp_path / "backup") == sample_lines


async def test_it_shares_the_private_redis_of_a_running_server(
    start_server, connect, tmp_path, sample_lines
):
    private = StoreSettings(data_dir=tmp_path / "data")
    await backups.load(private, BACKUP, replace=False)
    server = await start_server(store=private)
    await asyncio.gather(save(private, tmp_path / "one"), save(private, tmp_path / "two"))
    assert records_in(tmp_path / "one") == records_in(tmp_path / "two") == sample_lines
    await (await connect(server, "Fox")).do("create", seed="1")


async def test_a_flag_and_a_variable_that_name_different_stores_are_refused(filled, tmp_path):
    command = ("restore", BACKUP, "--replace", "--data-dir", tmp_path)
    complaint = await fails(*command, env={"MILLIGAN_REDIS": filled.redis})
    assert "--data-dir and MILLIGAN_REDIS name different stores" in complaint
