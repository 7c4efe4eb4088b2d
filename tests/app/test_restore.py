import asyncio
import gzip
import hashlib
import io

import pytest
import redis
from hypothesis import given
from hypothesis import strategies as st

from milligan_server.app.admin import backups
from milligan_server.app.errors import OperatorError
from milligan_server.app.settings import StoreSettings
from milligan_server.store import backup, keys
from milligan_server.store.backup_file import BadBackup, read_records
from tests.app.history import play_daily
from tests.app.released import BACKUP, BACKUP_HOLDS
from tests.app.stores import RECORDS, lasting_keys, records_in, save
from tests.support.proxy import TcpProxy
from tests.support.waiting import until

PACKED = BACKUP.read_bytes()
TEXT = gzip.decompress(PACKED)
LINES = TEXT.splitlines(keepends=True)


def resealed(old, new):
    """An edited backup whose checksum is right."""
    body = b"".join(LINES[:-1])
    assert old in body
    body = body.replace(old, new, 1)
    return body + b'{"t":"end","sha256":"%s"}\n' % hashlib.sha256(body).hexdigest().encode()


BAD_FILES = {
    "empty": (b"", "is empty"),
    "a race file": (BACKUP.with_name("race.json").read_bytes(), "is not a Milligan backup"),
    "Redis's own dump": (b"REDIS0011\xfa\tredis-ver", "is not a Milligan backup"),
    "deeply nested": (LINES[0] + b'{"t":"race","file":' + b"[" * 100_000, "at line 2"),
    "half": (PACKED[: len(PACKED) // 2], "is cut off"),
    "all but the last byte": (PACKED[:-1], "is cut off"),
    "no last line": (b"".join(LINES[:-1]), "is cut off"),
    "a line gone": (b"".join(LINES[:2] + LINES[3:]), "checksum does not match"),
    "a name changed": (TEXT.replace(b"Fox", b"Elk"), "checksum does not match"),
    "two in one": (PACKED + PACKED, "goes on after its end"),
    "newer": (resealed(b'"format":1', b'"format":4'), "has format 4, .* only up to 3"),
    "an unknown record": (resealed(b'"t":"claim"', b'"t":"medal"'), "at line 7"),
    "a key in an id": (resealed(b'"player":"', b'"player":"}:'), r"at line 2 .*\$\.player"),
    "a broken race": (resealed(b'"time_limit"', b'"time"'), "missing required field `time_limit`"),
}


@pytest.mark.parametrize(("content", "complaint"), BAD_FILES.values(), ids=BAD_FILES)
async def test_a_bad_file_is_refused_before_any_store_is_opened(tmp_path, content, complaint):
    (tmp_path / "backup").write_bytes(content)
    with pytest.raises(OperatorError, match=f"backup .*{complaint}"):
        await backups.load(
            StoreSettings(data_dir=tmp_path / "d"), tmp_path / "backup", replace=True
        )
    assert not (tmp_path / "d").exists()


@given(st.integers(0, len(PACKED) - 1), st.integers(0, 7))
def test_no_flipped_bit_changes_what_is_read(index, bit):
    damaged = bytearray(PACKED)
    damaged[index] ^= 1 << bit
    try:
        records = list(read_records(io.BytesIO(damaged), RECORDS))
    except BadBackup:
        return
    assert records == list(read_records(io.BytesIO(PACKED), RECORDS))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-16-le"])
def test_an_unpacked_file_as_windows_saves_it_is_whole(tmp_path, capsys, encoding):
    (tmp_path / "backup").write_text(TEXT.decode() + "\n", encoding, newline="\r\n")
    backups.check(tmp_path / "backup")
    assert f"is whole: {BACKUP_HOLDS}, saved by Milligan 0.1.0" in capsys.readouterr().out


@pytest.mark.fakes_stored_data
async def test_data_is_replaced_only_when_asked_and_then_wholly(
    server, connect, settings, tmp_path, sample_lines
):
    await server.stock("1")
    await play_daily(await connect(server, "Hare"), ["d"])
    await server.stock("2")
    await server.stop()
    with redis.Redis.from_url(settings.redis) as client:
        client.set("another:program", "its own")
        before = lasting_keys(settings.redis)
        with pytest.raises(OperatorError, match=r"already data in .*; add --replace"):
            await backups.load(settings, BACKUP, replace=False)
        assert lasting_keys(settings.redis) == before

        await backups.load(settings, BACKUP, replace=True)
        assert client.get("another:program") == b"its own"
        assert client.keys("*:room:*") == client.keys("*{deals}*") == []
    await save(settings, tmp_path / "backup")
    assert records_in(tmp_path / "backup") == sample_lines


async def test_a_server_that_nobody_played_on_counts_as_empty(server, settings, capsys):
    await server.stock("1")
    assert await server.store.health.obstacle() is None
    await server.stop()
    await backups.load(settings, BACKUP, replace=False)
    assert f"Restored {BACKUP_HOLDS}" in capsys.readouterr().out


async def test_it_is_refused_under_a_running_server(server, connect, settings, monkeypatch):
    monkeypatch.setattr(backup, "_LAPSE_SECONDS", 0)
    fox = await connect(server, "Fox")
    room = await fox.do("create", seed="1")
    with pytest.raises(OperatorError, match=r"A server or another restore is using .*stop it"):
        await backups.load(settings, BACKUP, replace=True)
    assert await server.store.rooms.codes() == [room["code"]]
    assert not await server.store.is_half_restored()


async def test_it_waits_out_the_lease_of_a_server_that_was_killed(settings, capsys):
    with redis.Redis.from_url(settings.redis) as client:
        seconds, microseconds = client.time()
        client.zadd(keys.PROCESSES, {"killed": seconds * 1000 + microseconds // 1000 + 300})
    await backups.load(settings, BACKUP, replace=False)
    assert "Restored" in capsys.readouterr().out


async def test_half_a_restore_is_neither_served_nor_backed_up_and_can_be_run_again(
    settings, start_server, tmp_path, sample_lines
):
    async with TcpProxy(settings.redis.removeprefix("unix://")) as proxy:
        proxy.filter = lambda data, upstream: None if upstream and b":file:" in data else data
        failing = StoreSettings(redis=f"redis://127.0.0.1:{proxy.port}")
        with pytest.raises(OperatorError, match="Cannot use Redis"):
            await backups.load(failing, BACKUP, replace=False)
    with pytest.raises(OperatorError, match="has not finished; wait for it, or run it again"):
        await start_server()
    with pytest.raises(OperatorError, match="has not finished"):
        await save(settings, tmp_path / "backup")

    await backups.load(settings, BACKUP, replace=False)
    await save(settings, tmp_path / "backup")
    assert records_in(tmp_path / "backup") == sample_lines


async def test_a_second_restore_does_not_take_one_at_work_for_one_that_died(settings, monkeypatch):
    monkeypatch.setattr(backup, "_LAPSE_SECONDS", 0)
    async with TcpProxy(settings.redis.removeprefix("unix://")) as proxy:
        held = []
        proxy.filter = lambda data, up: held.append(data) or b"" if b":file:" in data else data
        slow = StoreSettings(redis=f"redis://127.0.0.1:{proxy.port}")
        first = asyncio.create_task(backups.load(slow, BACKUP, replace=False))
        await until(lambda: held)
        with pytest.raises(OperatorError, match="another restore"):
            await backups.load(settings, BACKUP, replace=True)
        first.cancel()
        await asyncio.wait([first])


async def test_a_rollback_replaces_data_that_a_newer_version_wrote(filled, start_server):
    with redis.Redis.from_url(filled.redis) as client:
        client.set(keys.FORMAT, keys.DATA_FORMAT + 1)
    with pytest.raises(
        OperatorError, match=f"has format {keys.DATA_FORMAT + 1}, from a newer Milligan"
    ):
        await start_server()
    await backups.load(filled, BACKUP, replace=True)
    assert await (await start_server()).store.health.obstacle() is None
