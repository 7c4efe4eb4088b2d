"""Whatever is sent in place of a plain GET gets an answer that an HTTP client can read."""

import asyncio
import http.client
import socket
from datetime import UTC
from email.utils import parsedate_to_datetime

import pytest

MANY_HEADERS = b"".join(b"X-%d: 1\r\n" % number for number in range(200))
LONG_HEADERS = b"".join(b"X-%d: %s\r\n" % (number, b"x" * 4000) for number in range(20))


def exchange(port, pieces, method="GET"):
    with socket.create_connection(("127.0.0.1", port), timeout=30) as client:
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        for piece in pieces:
            client.sendall(piece)
        with http.client.HTTPResponse(client, method=method) as response:
            response.begin()
            return response.status, response.headers, response.fp.read()


@pytest.mark.parametrize(
    ("sent", "status"),
    [
        (b"POST / HTTP/1.1\r\nContent-Length: 2\r\n\r\n{}", 405),
        (b"POST / HTTP/1.1\r\nContent-Length: 8000000\r\n\r\n" + bytes(8_000_000), 405),
        (b"POST / HTTP/1.1\r\nContent-Length: 9\r\nExpect: 100-continue\r\n\r\n", 405),
        (b"POST / HTTP/1.1\r\n\r\na body with no length", 405),
        (b"PUT /x HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n1\r\nx\r\n0\r\n\r\n", 405),
        (b"GET / HTTP/1.1\r\nContent-Length: 2\r\n\r\n{}", 400),
        (b"GET / HTTP/1.1\r\nno colon\r\n\r\n", 400),
        (b"GET / HTTP/1.1\n\n", 400),
        (b"GET / HTTP/3\r\n\r\n", 400),
        ("GET /é HTTP/1.1\r\n\r\n".encode(), 400),
        (b"hello\r\n", 400),
        (b"GET /" + b"x" * 100_000 + b" HTTP/1.1\r\n\r\n", 414),
        (b"GET / HTTP/1.1\r\nCookie: " + b"x" * 100_000 + b"\r\n\r\n", 431),
        (b"GET / HTTP/1.1\r\n" + MANY_HEADERS + b"\r\n", 431),
        (b"GET / HTTP/1.1\r\n" + LONG_HEADERS + b"\r\n", 431),
        (b"GET /healthz HTTP/1.1\r\n\r\n" * 2, 200),
        (b"GET / HTTP/1.1\r\nCookie: " + b"x" * 30_000 + b"\r\n\r\n", 200),
        (b"GET http://cards.example HTTP/1.1\r\nHost: other.example\r\n\r\n", 200),
        (b"GET HTTP://cards.example:80/metrics?a HTTP/1.1\r\n\r\n", 200),
        (b"POST http://cards.example/ HTTP/1.1\r\nContent-Length: 2\r\n\r\n{}", 405),
    ],
    ids=lambda value: repr(value)[:60],
)
async def test_a_request_gets_one_whole_answer(server, sent, status):
    for pieces in ([sent], [sent[:2], sent[2:]]):
        answered, headers, body = await asyncio.to_thread(exchange, server.port, pieces)
        assert (answered, int(headers["Content-Length"])) == (status, len(body))
        assert headers["Allow"] == ("GET, HEAD" if status == 405 else None)
        assert parsedate_to_datetime(headers["Date"]).tzinfo == UTC


async def test_a_refused_head_gets_no_body(server):
    sent = b"HEAD / HTTP/1.1\r\nContent-Length: 2\r\n\r\n{}"
    status, _, body = await asyncio.to_thread(exchange, server.port, [sent], "HEAD")
    assert (status, body) == (400, b"")


async def test_a_refused_body_is_not_read_for_ever(server):
    pieces = [b"POST / HTTP/1.1\r\nContent-Length: 64000000\r\n\r\n", *[bytes(1_000_000)] * 64]
    with pytest.raises(ConnectionError):
        await asyncio.to_thread(exchange, server.port, pieces)


async def test_a_refused_websocket_version_names_ours(server):
    sent = (
        b"GET / HTTP/1.1\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
        b"Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 8\r\n\r\n"
    )
    status, headers, _ = await asyncio.to_thread(exchange, server.port, [sent])
    assert (status, headers["Sec-WebSocket-Version"]) == (400, "13")
