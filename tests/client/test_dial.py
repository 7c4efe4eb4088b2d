"""Proxies and redirects on the way to a server."""

import asyncio
import os
import socket

import pytest
from websockets.asyncio.server import serve

from milligan_client import Client, Unreachable

ELSEWHERE = "http://cards.example.org"  # Never looked up: only the test's proxy hears of it.


@pytest.fixture(autouse=True)
def no_other_proxy(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


async def tunnel_to(port):
    """A proxy that leads to one port, whatever it is asked for."""

    async def pipe(reader, writer):
        while data := await reader.read(4096):
            writer.write(data)
        writer.close()

    async def tunnel(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
        writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        await asyncio.gather(
            pipe(reader, far_writer), pipe(far_reader, writer), return_exceptions=True
        )

    return await asyncio.start_server(tunnel, "127.0.0.1", 0)


def port_of(listener):
    return listener.sockets[0].getsockname()[1]


@pytest.mark.parametrize("form", ["127.0.0.1:{}", "http://127.0.0.1:{}/", "me:pw@127.0.0.1:{}\r"])
async def test_a_proxy_needs_no_scheme(server, monkeypatch, form):
    async with await tunnel_to(server.port) as proxy:
        monkeypatch.setenv("http_proxy", form.format(port_of(proxy)))
        async with Client(ELSEWHERE, "Fox") as fox:
            assert fox.welcome.name == "Fox"


@pytest.mark.parametrize(
    ("form", "cause"),
    [
        ("me:sesame@127.0.0.1:{}", "connection refused"),
        ("ftp://me:sesame@127.0.0.1:{}", "not valid"),
        ("127.0.0.1:port", "not valid"),
    ],
)
async def test_a_proxy_that_fails_takes_the_blame(monkeypatch, form, cause):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        monkeypatch.setenv("http_proxy", form.format(unused.getsockname()[1]))
        with pytest.raises(Unreachable, match=f"the proxy 127.0.0.1:.*{cause}") as failure:
            await Client(ELSEWHERE, "Fox").open()
    assert "sesame" not in str(failure.value)


@pytest.mark.parametrize("proxied", [False, True])
@pytest.mark.parametrize("place", ["/other/", "ws://127.0.0.1:{}/other/", "http://127.0.0.1:{}/"])
async def test_nothing_is_said_where_a_redirect_leads(monkeypatch, place, proxied):
    heard = []

    async def listen(websocket):
        heard.append(await websocket.recv())

    def redirect(connection, request):
        if request.path == "/":
            response = connection.respond(307, "")
            response.headers["Location"] = place.format(port_of(mover))
            return response
        return None

    async with (
        serve(listen, "127.0.0.1", 0, process_request=redirect) as mover,
        await tunnel_to(port_of(mover)) as proxy,
    ):
        monkeypatch.setenv("http_proxy", f"127.0.0.1:{port_of(proxy)}")
        with pytest.raises(Unreachable, match=f"redirects to {place.format(port_of(mover))}"):
            await Client(ELSEWHERE if proxied else f"127.0.0.1:{port_of(mover)}", "Fox").open()
    assert heard == []
