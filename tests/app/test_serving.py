"""What an operator sees of a running server: its first words, logs, warnings and metrics."""

import asyncio
import contextlib
import json
import os
import socket
import urllib.request
from importlib import metadata

import psutil
import pytest
from prometheus_client.parser import text_string_to_metric_families

from milligan_server.app import serve
from milligan_server.app.errors import OperatorError
from milligan_server.app.settings import Settings, StoreSettings
from milligan_server.gateway import limits
from milligan_server.live.peer import Budget
from milligan_server.store.health import Health
from tests.app.running import fails, succeeds
from tests.gateway.test_routes import fetch
from tests.support.processes import RedisProcess, ServerProcess, free_port
from tests.support.proxy import TcpProxy
from tests.support.waiting import until
from tests.support.wire import start_race

VERSION = metadata.version("milligan")


async def metrics(server):
    def fetch():
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"{server.http_url}/metrics") as page:
            return page.read().decode()

    return {
        " ".join([sample.name, *sorted(sample.labels.values())]): sample.value
        for family in text_string_to_metric_families(await asyncio.to_thread(fetch))
        for sample in family.samples
    }


async def test_the_version_is_the_packages():
    assert await succeeds("--version") == f"milligan-server {VERSION}\n"


async def test_the_first_line_names_the_address_and_the_store(tmp_path):
    flags = ("--data-dir", tmp_path, "--public-url", "https://example.org/cards/")
    async with ServerProcess(*flags) as server:
        await until(lambda: "browser" in server.output)
        assert await server.terminate() == 0
    lines = server.output.splitlines()
    assert (
        f"Milligan {VERSION} is serving {server.http_url} with a private Redis in {tmp_path}"
        in (lines)
    )
    assert "  Play in a browser:   https://example.org/cards/" in lines
    assert lines[-1].endswith(" INFO Stopped.")


async def test_json_logs_are_all_json_and_hold_no_secret(tmp_path, connect):
    async with RedisProcess(tmp_path, requirepass="red-secret", appendonly="no") as redis:
        env = {
            "MILLIGAN_REDIS": f"redis://:red-secret@127.0.0.1:{redis.port}",
            "MILLIGAN_PASSWORD": "open-secret",
            "MILLIGAN_ACCEPT_DATA_LOSS": "1",
            "MILLIGAN_LOG_FORMAT": "json",
            "MILLIGAN_LOG_LEVEL": "debug",
        }
        async with ServerProcess(env=env) as server:
            fox = await connect(server, "Fox", password="open-secret")
            await start_race(fox, seed="seed-secret")
            await redis.kill()
            await until(lambda: "failed" in server.output)
            await server.terminate()
    lines = [json.loads(line) for line in server.output.splitlines()]
    said = [(line["level"], line["message"]) for line in lines]
    assert (
        "info",
        f"Milligan {VERSION} is serving {server.http_url} with Redis at {redis.url}",
    ) in (said)
    assert any(level == "warning" and "set appendonly yes" in message for level, message in said)
    assert "secret" not in server.output
    assert fox.token not in server.output


@pytest.mark.parametrize(
    ("options", "cure"),
    [
        ({"maxmemory_policy": "allkeys-lru"}, "set maxmemory-policy noeviction."),
        ({"appendonly": "no", "save": "60 1"}, "set appendonly yes."),
        ({"appendonly": "no", "appendfsync": "no"}, "set appendonly yes and appendfsync always."),
        ({"appendfsync": "everysec"}, "set appendfsync always."),
        ({"no_appendfsync_on_rewrite": "yes"}, "set no-appendfsync-on-rewrite no."),
    ],
)
async def test_a_redis_that_could_lose_data_is_refused_unless_that_is_accepted(
    tmp_path, start_server, caplog, options, cure
):
    async with RedisProcess(tmp_path, **options) as redis:
        with pytest.raises(OperatorError, match=f"{cure} To start anyway, add --accept-data-loss"):
            await start_server(redis=redis.url)
        assert await redis.call("DBSIZE") == 0
        accepting = StoreSettings(redis=redis.url, accept_data_loss=True)
        await (await start_server(store=accepting)).stop()
    (warning,) = caplog.messages
    assert warning.endswith(cure)


async def test_a_redis_that_hides_its_config_is_refused_for_what_it_does_show(tmp_path):
    async with RedisProcess(tmp_path, maxmemory_policy="volatile-lru", appendonly="no") as redis:
        await redis.call("ACL", "SETUSER", "default", "-config")
        refusal = await fails("--redis", redis.url, "--port", 0)
    assert "maxmemory-policy noeviction" in refusal
    assert "appendonly yes" in refusal


async def test_an_appendfsync_that_cannot_be_read_is_not_taken_on_trust(
    tmp_path, start_server, caplog
):
    async with RedisProcess(tmp_path, appendfsync="everysec") as redis:
        await redis.call("ACL", "SETUSER", "default", "-config")
        await (await start_server(redis=redis.url)).stop()
    (warning,) = caplog.messages
    assert "will not say" in warning
    assert "appendfsync" in warning


@pytest.mark.parametrize("rule", ["resetchannels", "-ssubscribe", "-spublish"])
async def test_a_server_that_may_not_use_channels_is_not_ready(
    tmp_path, start_server, caplog, rule
):
    async with RedisProcess(tmp_path) as redis:
        await redis.call("ACL", "SETUSER", "default", rule)
        server = await start_server(redis=redis.url)
        status, _, body = await fetch(server, "/readyz")
        assert (status, body) == (503, b"milligan may not use Redis's channels\n")
        assert "give it &milligan:* +@pubsub" in caplog.messages[0]
        await redis.call("ACL", "SETUSER", "default", "resetchannels", "&milligan:*", "+@pubsub")
        assert (await fetch(server, "/readyz"))[0] == 200
        await server.stop()


async def test_a_redis_that_cannot_be_used_is_named_with_the_cause(tmp_path, start_server):
    async with RedisProcess(tmp_path, requirepass="right") as redis:
        host = f"127.0.0.1:{redis.port}"
        for address, complaint in {
            f"redis://{host}": "wants another password",
            f"redis://:wrong@{host}": "wants another password",
            f"redis://:right@{host}/99": "DB index is out of range",
            f"redis://:right@{host}?colour=red": r"MILLIGAN_REDIS\) is not a valid .*colour",
            f"redis+cluster://:right@{host}": "[Cc]luster mode is not enabled",
            f"rediss://:right@{host}?ssl_ca_certs={tmp_path}/none": "Cannot use Redis at rediss:",
            f"redis://127.0.0.1:{free_port()}": "Cannot use Redis at redis://127",
        }.items():
            with pytest.raises(OperatorError, match=complaint) as refusal:
                await start_server(redis=address)
            assert ":right" not in str(refusal.value)


async def test_a_signal_that_is_swallowed_during_the_start_still_stops_it(redis_url, monkeypatch):
    async def swallow_a_signal(_):
        asyncio.current_task().cancel()
        with contextlib.suppress(asyncio.CancelledError):
            await asyncio.Event().wait()
        return []

    monkeypatch.setattr(Health, "findings", swallow_a_signal)
    monkeypatch.setattr(asyncio.get_running_loop(), "add_signal_handler", lambda *_: None)
    settings = Settings(store=StoreSettings(redis=redis_url), port=0, deal_pool=0)
    serving = asyncio.create_task(serve._serve(settings))
    await until(serving.done)
    assert serving.exception() is None


async def test_a_port_in_use_is_named(start_server):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(OperatorError, match=f"Port {port} is already in use"):
            await start_server(port=port)


async def test_metrics_count_what_happened(server, connect):
    fox, owl = await connect(server, "Fox"), await connect(server, "Owl")
    await start_race(fox, owl, seed="1")
    await fox.play("d", "d", "d")
    await owl.refusal("move", seq=1, move="rf")
    await owl.refusal("start")
    await server.stock("2", variant="millie")
    expected = {
        "milligan_connections": 2,
        "milligan_rooms": 1,
        "milligan_moves_total": 3,
        "milligan_move_latency_seconds_count": 3,
        "milligan_move_latency_seconds_bucket +Inf": 3,
        "milligan_refusals_total illegal_move": 1,
        "milligan_refusals_total not_host": 1,
        "milligan_refusals_total forbidden": 0,
        "milligan_redis_errors_total": 0,
        "milligan_deal_pool easy millie": 1,
        "milligan_deal_pool hard millie": 0,
    }
    measured = await metrics(server)
    assert {name: measured[name] for name in expected} == expected
    assert measured["milligan_move_latency_seconds_sum"] > 0


async def test_metrics_answer_and_count_errors_while_redis_is_away(start_server, redis_url):
    async with TcpProxy(redis_url.removeprefix("unix://")) as proxy:
        server = await start_server(redis=f"redis://127.0.0.1:{proxy.port}")
        proxy.filter = lambda data, upstream: None
        assert (await metrics(server))["milligan_redis_errors_total"] > 0
        proxy.filter = None
        await server.stop()


async def test_a_private_server_admits_only_those_who_know_its_password(start_server, connect):
    server = await start_server(password="caf\u00e9")
    fox = await connect(server)
    assert await fox.refusal("hello", v=1, name="Fox") == "forbidden"
    assert await fox.refusal("hello", v=1, name="Fox", password="cafe") == "forbidden"
    assert await fox.refusal("leaderboard") == "hello_first"
    assert (await fox.hello("Fox", password="cafe\u0301"))["name"] == "Fox"


async def test_the_welcome_carries_the_public_url(start_server, connect):
    server = await start_server(public_url="wss://example.org/cards/")
    assert (await (await connect(server)).hello("Fox"))["public_url"] == "https://example.org/cards"


@pytest.mark.parametrize(
    ("trusted", "first", "second", "share_a_limit"),
    [
        ("", "192.0.2.1", "192.0.2.2", True),
        ("10.0.0.0/8", "192.0.2.1", "192.0.2.2", True),
        ("127.0.0.1", "192.0.2.1", "192.0.2.2", False),
        ("127.0.0.1", "192.0.2.8, 192.0.2.1", "192.0.2.9, 192.0.2.1", True),
        ("127.0.0.1, 10.0.0.0/8", "192.0.2.1, 10.0.0.1", "192.0.2.2, 10.0.0.1", False),
    ],
)
async def test_forwarded_addresses_count_only_from_named_proxies(
    start_server, connect, monkeypatch, trusted, first, second, share_a_limit
):
    monkeypatch.setitem(limits.RATES, Budget.WRONG_PASSWORDS, limits.Rate(1, 0.001, "Too many"))
    server = await start_server(password="right", trusted_proxies=trusted)
    codes = []
    for forwarded in (first, second):
        wire = await connect(server, headers={"X-Forwarded-For": forwarded})
        codes.append(await wire.refusal("hello", v=1, name="Fox", password="wrong"))
    assert codes == ["forbidden", "rate_limited" if share_a_limit else "forbidden"]


async def test_the_private_redis_outranks_the_workers_and_is_spared_ctrl_c(tmp_path):
    async with ServerProcess("--data-dir", tmp_path, "--deal-pool", "1") as server:
        redis = int((tmp_path / "redis" / "redis.pid").read_text())
        ours = psutil.Process(redis).parent()
        await until(lambda: any(child.nice() > ours.nice() for child in ours.children()))
        assert psutil.Process(redis).nice() == ours.nice()
        assert os.getsid(redis) == os.getsid(ours.pid)
        assert os.getpgid(redis) != os.getpgid(ours.pid)
        assert await server.terminate() == 0
