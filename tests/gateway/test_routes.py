import asyncio
import http.client

import pytest


async def fetch(server, path, method="GET", **headers):
    def request():
        connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=30)
        connection.request(method, path, headers=headers)
        with connection.getresponse() as response:
            return response.status, dict(response.headers), response.read()

    return await asyncio.to_thread(request)


@pytest.mark.parametrize("path", ["/healthz", "/readyz", "/games/healthz", "/readyz?verbose"])
async def test_probes_answer_on_the_same_port(server, path):
    status, _, body = await fetch(server, path)
    assert (status, body.split()[0]) == (200, b"milligan")


@pytest.mark.parametrize(
    "path", ["/", "/r/K7MQ4X", "/games/", "/games/r/k7m-q4x", "/c/" + "0" * 34]
)
async def test_the_page_is_served_under_any_prefix_with_a_strict_policy(server, path):
    status, headers, body = await fetch(server, path)
    assert (status, body.lower().startswith(b"<!doctype html>")) == (200, True)
    assert "default-src 'none'" in headers["Content-Security-Policy"]


async def test_a_bare_sub_path_gets_its_slash(server):
    status, headers, _ = await fetch(server, "/games")
    assert (status, headers["Location"]) == (302, "./games/")


@pytest.mark.parametrize(
    "path",
    ["/static/../__init__.py", "/static/", "/static//etc/passwd", "/x.ico", "/games/metrics"],
)
async def test_nothing_else_is_served(server, path):
    assert (await fetch(server, path))[0] == 404


async def test_an_unchanged_file_is_not_sent_again(server):
    _, headers, _ = await fetch(server, "/r/static/index.html")
    status, _, body = await fetch(
        server, "/static/index.html", **{"If-None-Match": headers["ETag"]}
    )
    assert (status, body) == (304, b"")


@pytest.mark.parametrize(
    ("request_", "ending"),
    [(b"HEAD /healthz HTTP/1.1\r\n\r\n", b"\r\n\r\n"), (b"POST / HTTP/1.1\r\n\r\n", b"Use GET.\n")],
)
async def test_head_has_no_body_and_other_methods_are_refused(server, request_, ending):
    reader, writer = await asyncio.open_connection("127.0.0.1", server.port)
    writer.write(request_)
    assert (await reader.read()).endswith(ending)
    writer.close()


async def test_noise_on_the_port_harms_nobody(server):
    reader, writer = await asyncio.open_connection("127.0.0.1", server.port)
    writer.write(b"\x16\x03\x01 not HTTP\r\n\r\n")
    assert await reader.read() == b""
    writer.close()
    assert (await fetch(server, "/healthz"))[0] == 200
