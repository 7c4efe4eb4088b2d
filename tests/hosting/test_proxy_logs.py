"""Links hold codes and `/keep` holds tokens. The shipped proxy files write neither down."""

import asyncio
from http.cookies import SimpleCookie
from types import SimpleNamespace

import pytest

from tests.gateway.fetching import fetch
from tests.hosting.proxies import Caddy, Nginx
from tests.support.waiting import until

pytestmark = pytest.mark.slow
CODE, TOKEN = "K7MQ4XW9", "a1" * 32
LINKS = ["/i/{}", "/I/{}.", "/%69/{}", "/i/{}/static/main.js", "/i//{}", "/r/{}", "/tv/{}"]


@pytest.mark.parametrize("kind", [Caddy, Nginx])
@pytest.mark.parametrize("subpath", ["", "/games"])
async def test_no_code_or_token_is_logged_with_the_server_up_or_down(
    kind, subpath, server, tmp_path
):
    async def visit():
        return await asyncio.gather(*(proxy.get(subpath + link.format(CODE)) for link in LINKS))

    async with kind(tmp_path, [server.port], subpath=subpath) as proxy:
        for answer in await visit():
            assert (answer.status < 400, answer.headers["Referrer-Policy"]) == (True, "no-referrer")
        kept = await proxy.get(f"{subpath}/keep", {"Milligan-Keep": TOKEN})
        (cookie,) = SimpleCookie(kept.getheader("Set-Cookie")).values()
        assert (cookie["path"], cookie["secure"]) == (f"{subpath}/keep", True)
        secrets = {"Milligan-Keep": TOKEN, "Cookie": f"{cookie.key}={TOKEN}"}
        recalled = await proxy.get(f"{subpath}/keep", secrets | {"Milligan-Keep": "recall"})
        assert recalled.body.decode() == TOKEN

        await server.stop()
        links, keep = await asyncio.gather(visit(), proxy.get(f"{subpath}/keep", secrets))
        assert {answer.status for answer in [*links, keep]} == {502}
        if kind is Nginx:
            plain = SimpleNamespace(port=proxy.plain_port)
            assert (await fetch(plain, f"{subpath}/i/{CODE}"))[0] == 308
            await until(lambda: f'"GET {subpath}/i/ HTTP/1.1" 308' in proxy.output)
            assert "Connection refused" in proxy.output
    assert proxy.output
    assert CODE not in proxy.output
    assert TOKEN not in proxy.output
