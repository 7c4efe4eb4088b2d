"""Who may read `/metrics`."""

from ipaddress import ip_address

import pytest

from milligan_server.gateway.connection import Connection
from tests.gateway.fetching import fetch
from tests.support.processes import ServerProcess


async def test_this_machine_may_but_nobody_through_a_proxy_on_it(redis_url):
    flags = ("--trusted-proxies", "127.0.0.1", "--metrics-from", "0.0.0.0/0")
    async with ServerProcess("--redis", redis_url, *flags) as server:
        assert (await fetch(server, "/metrics"))[0] == 200
        for header in ("X-Forwarded-For", "x-forwarded-proto", "Forwarded", "X-Real-IP", "Via"):
            status, _, body = await fetch(server, "/metrics", **{header: "127.0.0.1"})
            assert (status, b"milligan_" in body) == (403, False)


@pytest.mark.parametrize(("allowed", "status"), [("", 403), ("::2", 403), ("192.0.2.0/24", 200)])
async def test_another_machine_may_only_if_it_is_listed(start_server, monkeypatch, allowed, status):
    monkeypatch.setattr(Connection, "_peer_address", lambda _: ip_address("192.0.2.7"))
    assert (await fetch(await start_server(metrics_from=allowed), "/metrics"))[0] == status
