"""The server that a client starts by itself, as a real process."""

import asyncio
import os
import signal
import socket

import psutil
import pytest

from milligan_client import Address, Client, MilliganError
from milligan_client.app import local_server
from milligan_client.app.local_server import LocalServer
from milligan_client.app.profile import LOCAL, Profile
from milligan_client.app.user import User
from milligan_server.app.errors import OperatorError
from milligan_server.app.redis import program as redis_program
from tests.gateway.test_listening import needs_ipv6
from tests.support.waiting import until


@pytest.fixture
async def local():
    yield LocalServer()
    if started := LocalServer().started():
        os.kill(started.pid, signal.SIGTERM)
        await until(lambda: not LocalServer().started())


async def test_two_clients_start_one_server_even_with_a_stranger_on_the_port(local, monkeypatch):
    async def stranger(reader, writer):
        writer.write(b"HTTP/1.0 200 OK\r\n\r\nhello")
        writer.close()

    async with await asyncio.start_server(stranger, "127.0.0.1", 0) as taken:
        port = taken.sockets[0].getsockname()[1]
        monkeypatch.setenv("MILLIGAN_PORT", str(port))
        first, second = await asyncio.gather(LocalServer().ensure(), LocalServer().ensure())

    assert first == second == Address("127.0.0.1", local.started().port)
    assert first.port != port
    assert os.getsid(local.started().pid) != os.getsid(0)


@needs_ipv6
async def test_it_serves_both_families_on_a_port_that_is_free_in_both(local, monkeypatch):
    with socket.create_server(("::1", 0), family=socket.AF_INET6) as taken:
        monkeypatch.setenv("MILLIGAN_PORT", f"{taken.getsockname()[1]}\r")
        port = (await LocalServer().ensure()).port
    for host in ("127.0.0.1", "[::1]"):
        async with Client(f"{host}:{port}", "Fox") as client:
            assert local.is_at(Address.parse(f"{host}:{port}"))
            assert client.welcome.name == "Fox"


async def test_a_bad_port_setting_stops_only_what_needs_it(server, monkeypatch):
    monkeypatch.setenv("MILLIGAN_PORT", "tcp://10.0.0.1:8765")
    async with User(Profile("fox")).visit(server.url) as visit:
        await visit.client.create(seed="1")
    with pytest.raises(MilliganError, match="MILLIGAN_PORT must be a port number"):
        await LocalServer().ensure()


async def test_a_race_outlives_the_server_being_opened_to_others_and_killed(local, monkeypatch):
    # Loopback stands in for the network, so that nothing listens beyond this machine.
    monkeypatch.setattr(local_server, "_EVERYWHERE", "127.0.0.1")
    async with User(Profile("fox")).visit(LOCAL) as visit:
        fox = visit.client
        assert "only on this machine" in visit.reach
        await fox.create(seed="1", countdown=0)
        await fox.start()
        await fox.wait_for_board()
        private = local.started()

        public = Address.parse("cards.example.org")
        async with User(Profile("owl")).visit(LOCAL, public_url=public) as hosting:
            assert hosting.link(code="K7MQ4X") == "https://cards.example.org/r/K7MQ4X"
            assert hosting.client.welcome.public_url == "https://cards.example.org"
        assert local.started().pid != private.pid
        assert (await fox.move("d")).seq == 1

        psutil.Process(local.started().pid).kill()
        assert (await fox.move("d")).seq == 2
        assert local.started().public_url == "https://cards.example.org"


async def test_a_server_started_by_hand_is_used_and_never_stopped(server, local, monkeypatch):
    monkeypatch.setenv("MILLIGAN_PORT", str(server.port))
    monkeypatch.setattr(local_server, "network_address", lambda: "127.0.0.2")
    assert (await LocalServer().ensure()).port == server.port
    with pytest.raises(MilliganError, match=r"--host 0\.0\.0\.0"):
        await LocalServer().ensure(lan=True)
    assert local.started() is None


@pytest.mark.parametrize("head_start", [False, True])
async def test_a_server_that_cannot_start_says_why(local, monkeypatch, head_start):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        monkeypatch.setenv("MILLIGAN_REDIS", f"redis://127.0.0.1:{unused.getsockname()[1]}")
        if head_start:
            local.head_start()
        with pytest.raises(MilliganError, match=r"^Cannot start a server: .*Redis"):
            await local.ensure()


async def test_a_server_given_a_head_start_is_the_one_that_is_used(local):
    local.head_start()
    await until(local.started)
    launched = local.started()
    LocalServer().head_start()
    assert (await local.ensure()).port == launched.port
    assert local.started() == launched


async def test_the_player_is_told_when_the_server_has_to_fetch_redis(tmp_path, monkeypatch, caplog):
    async def offline(*_):
        raise OSError("no network")

    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(redis_program.platformdirs, "user_cache_path", lambda *_, **__: tmp_path)
    monkeypatch.setattr(redis_program, "_fetch", offline)
    with caplog.at_level("INFO", redis_program.__name__), pytest.raises(OperatorError):
        await redis_program.find_redis()

    reports = []
    local = LocalServer(reports.append)
    monkeypatch.setattr(local, "_log_lines", lambda: caplog.messages)
    await local._await_serving(iter([True, False]).__next__)
    assert ["conda-forge" in report for report in reports] == [True]
