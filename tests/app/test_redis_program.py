"""Fetching a Redis, from a conda channel in a folder whose programs run or fail as told."""

import hashlib
import io
import json
import tarfile

import pytest

from milligan_server.app.errors import OperatorError
from milligan_server.app.redis import program as redis_program

RUNS = b"#!/bin/sh\necho Server v=8.1.0\n"
ABORTS = b"#!/bin/sh\necho '<jemalloc>: Unsupported system page size' >&2\nkill -KILL $$\n"
FOR_ANOTHER_PROCESSOR = b"\x7fELF"


def package(folder, name, program):
    index = {"name": name, "version": "8.1.0", "build": "0", "build_number": 0, "subdir": "noarch"}
    files = {
        "info/index.json": json.dumps(index).encode(),
        "info/files": f"bin/{name}\n".encode(),
        f"bin/{name}": program,
    }
    path = folder / f"{name}-8.1.0-0.tar.bz2"
    with tarfile.open(path, "w:bz2") as archive:
        for member, content in files.items():
            entry = tarfile.TarInfo(member)
            entry.size, entry.mode = len(content), 0o755
            archive.addfile(entry, io.BytesIO(content))
    return path.name, index | {"sha256": hashlib.sha256(path.read_bytes()).hexdigest()}


@pytest.fixture
def offer(tmp_path, monkeypatch):
    (folder := tmp_path / "channel" / "noarch").mkdir(parents=True)
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(redis_program, "_CHANNEL", folder.parent.as_uri())
    monkeypatch.setattr(redis_program.platformdirs, "user_cache_path", lambda *_, **__: tmp_path)

    def publish(**programs):
        packages = dict(package(folder, f"{name}-server", code) for name, code in programs.items())
        (folder / "repodata.json").write_text(json.dumps({"packages": packages}))

    return publish


async def test_valkey_is_fetched_once(offer):
    offer(valkey=RUNS, redis=RUNS)
    program = await redis_program.find_redis()
    assert program.name == "valkey-server"
    offer()
    assert await redis_program.find_redis() == program


@pytest.mark.parametrize("valkey", [{}, {"valkey": ABORTS}, {"valkey": FOR_ANOTHER_PROCESSOR}])
async def test_redis_stands_in_for_a_valkey_that_is_missing_or_does_not_run(offer, valkey):
    offer(redis=RUNS, **valkey)
    assert (await redis_program.find_redis()).name == "redis-server"


async def test_when_neither_runs_the_causes_and_a_cure_are_given(offer):
    offer(valkey=ABORTS, redis=FOR_ANOTHER_PROCESSOR)
    with pytest.raises(OperatorError) as refusal:
        await redis_program.find_redis()
    assert (
        "(valkey-server does not run here: <jemalloc>: Unsupported system page size; "
        "redis-server does not run here: Exec format error); install Redis or Valkey"
    ) in str(refusal.value)
