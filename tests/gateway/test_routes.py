import asyncio
import gzip
from html.parser import HTMLParser
from urllib.parse import urlsplit

import pytest

from tests.gateway.fetching import fetch


@pytest.mark.parametrize("path", ["/healthz", "/readyz", "/games/healthz", "/readyz?verbose"])
async def test_probes_answer_on_the_same_port(server, path):
    status, _, body = await fetch(server, path)
    assert (status, body.split()[0]) == (200, b"milligan")


@pytest.mark.parametrize(
    "path",
    ["/", "/r/K7MQ4X", "/games/", "/games/r/k7m-q4x", "/c/" + "0" * 34, "/R/K7MQ4X.", "/r/K7MQ4X/"],
)
async def test_the_page_is_served_under_any_prefix_with_a_strict_policy(server, path):
    status, headers, body = await fetch(server, path)
    assert (status, body.lower().startswith(b"<!doctype html>")) == (200, True)
    assert "default-src 'none'" in headers["Content-Security-Policy"]


@pytest.mark.parametrize("path", ["/)", "/games/).", "/r/K7MQ4X/).", "/r/K7MQ4X/%E2%80%9D"])
async def test_punctuation_after_a_closing_slash_is_dropped(server, path):
    status, headers, _ = await fetch(server, path)
    assert (status, headers["Location"]) == (302, "./")


async def test_a_bare_sub_path_gets_its_slash(server):
    status, headers, _ = await fetch(server, "/games")
    assert (status, headers["Location"]) == (302, "./games/")


@pytest.mark.parametrize(
    "path",
    ["/static/../__init__.py", "/static/", "/static//etc/passwd", "/x.ico", "/games/metrics"],
)
async def test_nothing_else_is_served(server, path):
    assert (await fetch(server, path))[0] == 404


@pytest.mark.parametrize("cached", ["{}", "W/{}", '"old", {}', 'W/"a,b",W/{} , "c"', "*"])
async def test_an_unchanged_file_is_not_sent_again(server, cached):
    tag = (await fetch(server, "/r/static/index.html"))[1]["ETag"]
    status, headers, body = await fetch(
        server, "/static/index.html", **{"If-None-Match": cached.format(tag)}
    )
    assert (status, headers["ETag"], body) == (304, tag, b"")


@pytest.mark.parametrize("cached", ['"old"', 'W/"old", "older"', '"*"', ""])
async def test_a_changed_file_is_sent(server, cached):
    assert (await fetch(server, "/static/main.js", **{"If-None-Match": cached}))[0] == 200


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


@pytest.mark.parametrize("path", ["/r/K7MQ4X", "/static/main.js"])
@pytest.mark.parametrize(
    ("accepted", "packed"),
    [
        ("gzip, deflate, br", True),
        ("br;q=1.0, GZIP;q=0.05", True),
        ("identity", False),
        ("gzip;q=0.0, br", False),
        ("notgzip", False),
    ],
)
async def test_text_is_compressed_for_those_who_take_it(server, path, accepted, packed):
    _, plain_headers, plain = await fetch(server, path)
    asking = {"Accept-Encoding": accepted}
    _, headers, body = await fetch(server, path, **asking)
    assert headers.get("Content-Encoding") == ("gzip" if packed else None)
    assert (gzip.decompress(body) if packed else body) == plain
    assert (headers["Vary"], headers["ETag"] != plain_headers["ETag"]) == (
        "Accept-Encoding",
        packed,
    )
    assert (await fetch(server, path, **asking, **{"If-None-Match": headers["ETag"]}))[0] == 304


class Head(HTMLParser):
    """What a chat's robot reads of a page."""

    def __init__(self, page):
        super().__init__()
        self.says = {}
        self.feed(page.decode().partition("</head>")[0])

    def handle_starttag(self, _, attributes):
        tag = dict(attributes)
        self.says[tag.get("property") or tag.get("rel")] = tag.get("content") or tag.get("href")


@pytest.mark.parametrize(
    ("link", "title"),
    [
        ("", "Milligan"),
        ("r/K7MQ4X", "invited to a solitaire race"),
        ("R/K7MQ4X/", "invited to a solitaire race"),
        ("c/K7MQ4X", "Can you beat"),
        ("i/K7MQ4X?from=K7MQ4X", "club"),
        ("tv/K7MQ4X", "Watch"),
    ],
)
async def test_a_link_unfurls_with_a_title_and_a_picture_but_not_its_code(server, link, title):
    page = (await fetch(server, f"/games/{link}"))[2]
    head = Head(page).says
    assert title in head["og:title"]
    assert head["og:image"] == f"{server.http_url}/games/static/pictures/preview.jpg"
    assert head["manifest"] == "/games/static/manifest.webmanifest"
    assert b"K7MQ4X" not in page
    for picture, start in [(head["og:image"], b"\xff\xd8"), (head["apple-touch-icon"], b"\x89PNG")]:
        assert (await fetch(server, urlsplit(picture).path))[2].startswith(start)


async def test_a_preview_uses_the_public_url_even_where_that_looks_like_a_link(start_server):
    server = await start_server(public_url="https://example.org/c/games")
    head = Head((await fetch(server, "/c/games/"))[2]).says
    assert head["og:image"] == "https://example.org/c/games/static/pictures/preview.jpg"
    assert head["manifest"] == "/c/games/static/manifest.webmanifest"
    assert "Milligan" in head["og:title"]


async def test_a_strange_host_or_path_stays_text_and_reaches_nobody_else(server):
    page = (await fetch(server, '//"><b>/r/K7MQ4X', Host='x"><b>'))[2]
    assert Head(page).says["og:image"].startswith('http://x"><b>/%22%3E%3Cb%3E/static/')
    assert Head(page).says["manifest"].startswith("/%22")
    ordinary = Head((await fetch(server, "/r/K7MQ4X"))[2]).says
    assert ordinary["og:image"].startswith(server.http_url)
