import shutil
import socket
import time
from types import SimpleNamespace

import pytest

from milligan_server.app.doctor import examine, inside
from tests.app.running import milligan_server, problems_in
from tests.support.processes import RedisProcess, ServerProcess


@pytest.fixture
def doctor(tmp_path, capsys):
    """The problems that are found, in this process."""

    async def run(**settings):
        usual = {"host": "127.0.0.1", "port": 0, "redis": None, "data_dir": tmp_path / "data"}
        well = await examine(usual | settings)
        problems = problems_in(capsys.readouterr().out)
        assert well == (not problems)
        return problems

    return run


async def test_a_running_server_is_well_from_inside_and_outside(tmp_path):
    async with ServerProcess("--data-dir", tmp_path, "--password", "sesame") as server:
        flags = ["--port", server.port, "--public-url", f"{server.http_url}/games"]
        done = await milligan_server("--data-dir", tmp_path, "doctor", *flags)
    lines = done.stdout.decode().splitlines()
    assert (done.returncode, lines.pop()) == (0, "All is well.")
    subjects = ["Settings", "Port", "Disk", "Redis", "Backups", "Page", "WebSocket"]
    assert [line.partition(":")[0].split() for line in lines] == [["ok", s] for s in subjects]


async def test_every_bad_setting_is_named_at_once(tmp_path):
    env = {
        "MILLIGAN_DEAL_POOL": "many",
        "MILLIGAN_LOG_LEVEL": "loud",
        "MILLIGAN_PASWORD": "sesame",
        "MILLIGAN_PUBLIC_URL": "example.org",
        "MILLIGAN_REDIS": "redis://:se/same@host",
        "MILLIGAN_TIME_ZONE": "Mars",
    }
    done = await milligan_server("doctor", "--port", "70000", env=env)
    problems = problems_in(done.stdout.decode())
    assert (done.returncode, len(problems)) == (1, 7)
    assert all(any(name in problem for problem in problems) for name in [*env, "MILLIGAN_PORT"])
    assert "same" not in done.stdout.decode()


async def test_it_changes_nothing(doctor, tmp_path):
    assert await doctor() == []
    assert not list(tmp_path.iterdir())
    async with RedisProcess(tmp_path / "redis") as redis:
        assert await doctor(redis=redis.url) == []
        assert "rdb_changes_since_last_save:0\r" in await redis.call("INFO")


@pytest.mark.parametrize(
    ("command", "cure"),
    [
        ("CONFIG SET appendonly no", "set appendonly yes"),
        ("CONFIG SET appendfsync everysec", "set appendfsync always"),
        ("CONFIG SET maxmemory-policy allkeys-lru", "noeviction"),
        ("CONFIG SET no-appendfsync-on-rewrite yes", "set no-appendfsync-on-rewrite no"),
        ("CONFIG SET min-replicas-to-write 1", "Not enough good replicas"),
        ("REPLICAOF 127.0.0.1 0", "name its primary"),
        ("CONFIG SET maxmemory 1", "raise maxmemory"),
        ("CONFIG SET requirepass sesame", "put it in --redis"),
        ("ACL SETUSER default resetchannels", "&milligan:*"),
        ("ACL SETUSER default -hset", "may not run HSET"),
        ("ACL SETUSER default -@scripting", "+@all"),
        ("ACL SETUSER default resetkeys ~other:*", "~milligan:*"),
        ("ACL SETUSER default -info", "+info"),
        ("SET milligan:{meta}:restoring 1", "run it again"),
    ],
)
async def test_a_fault_of_redis_comes_with_its_cure(doctor, tmp_path, command, cure):
    async with RedisProcess(tmp_path / "redis") as redis:
        await redis.call(*command.split())
        problems = await doctor(redis=redis.url)
    assert {cure in problem for problem in problems} == {True}


async def test_settings_that_stop_a_server_are_problems(doctor, tmp_path):
    assert "needs --redis" in (await doctor(replicas=1))[0]
    assert "--backup-dir" in (await doctor(backup_dir=tmp_path / "unmounted" / "backups"))[0]


async def test_what_does_not_answer_is_a_problem(doctor):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{unused.getsockname()[1]}"
        redis, page = await doctor(redis=f"redis://{place}", public_url=f"http://{place}")
    assert "Check that it is running" in redis
    assert page.startswith("Page: There is no answer")


async def test_another_program_on_the_port_is_a_problem(doctor, tmp_path):
    async with RedisProcess(tmp_path / "redis") as stranger:
        (problem,) = await doctor(port=stranger.port)
    assert "already in use" in problem


async def test_a_disk_that_will_not_do_is_a_problem(doctor, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    (problem,) = await doctor(data_dir=tmp_path / "file" / "data")
    assert "Not a directory" in problem
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=2**20))
    (problem,) = await doctor()
    assert problem.startswith("Disk: Only 1 MiB")


async def test_a_wrong_clock_is_a_problem(doctor, tmp_path, redis_url, monkeypatch):
    monkeypatch.setattr(inside, "time", SimpleNamespace(time=lambda: time.time() - 3600))
    (problem,) = await doctor(redis=redis_url)
    assert problem.startswith("Clock: Redis's")
    (tmp_path / "data" / "redis").mkdir(parents=True)
    (tmp_path / "data" / "redis" / "appendonly.aof").touch()
    (problem,) = await doctor()
    assert "behind the stored data" in problem
