import logging
from http.cookies import SimpleCookie

import pytest

from tests.gateway.fetching import fetch

TOKEN, OTHER = "a1" * 32, "b2" * 32


async def keep(server, word, path="/keep", **headers):
    return await fetch(server, path, **{"Milligan-Keep": word}, **headers)


async def cookie(server, word=TOKEN, path="/keep", **headers):
    status, answer, body = await keep(server, word, path, **headers)
    assert (status, body, answer["Cache-Control"]) == (204, b"", "no-store")
    (morsel,) = SimpleCookie(answer["Set-Cookie"]).values()
    return morsel


async def test_a_kept_token_is_recalled_among_other_programs_cookies_and_never_logged(
    server, caplog
):
    caplog.set_level(logging.DEBUG, "milligan_server")
    kept = await cookie(server)
    assert (kept["httponly"], kept["samesite"], kept["domain"]) == (True, "Strict", "")
    assert int(kept["max-age"]) > 365 * 24 * 60 * 60
    jar = f'theme={{"dark": true}}; x{kept.key}={OTHER}; {kept.key}={kept.value}; flag'
    status, headers, body = await keep(server, "recall", Cookie=jar)
    assert (status, body.decode(), headers["Cache-Control"]) == (200, TOKEN, "no-store")
    assert TOKEN not in caplog.text


@pytest.mark.parametrize("jar", ["", "{}=", "{}=<b>", "{}=" + TOKEN + "0", "{0}={1}; {0}={2}"])
async def test_a_missing_spoilt_or_doubled_cookie_recalls_nothing(server, jar):
    jar = jar.format((await cookie(server)).key, TOKEN, OTHER)
    assert (await keep(server, "recall", Cookie=jar))[::2] == (204, b"")


async def test_drop_expires_the_same_cookie(server):
    kept, dropped = await cookie(server), await cookie(server, "drop")
    assert (dropped.key, dropped["path"]) == (kept.key, kept["path"])
    assert (dropped.value, dropped["max-age"]) == ("", "0")


@pytest.mark.parametrize(
    ("asked", "path"),
    [
        ("/keep", "/keep"),
        ("/games/keep?x=1", "/games/keep"),
        ("/;Domain=example.org;/keep", "/%3BDomain=example.org%3B/keep"),
    ],
)
async def test_the_cookie_goes_to_its_own_route_only(server, asked, path):
    assert (await cookie(server, path=asked))["path"] == path


@pytest.mark.parametrize("asked", ["/games/keep", "/keep"])
async def test_the_public_url_gives_the_scheme_and_a_prefix_that_a_proxy_cut(start_server, asked):
    server = await start_server(public_url="https://example.org/games/")
    kept = await cookie(server, path=asked, Host="example.org")
    assert (kept["path"], kept["secure"], kept.key[:9]) == ("/games/keep", True, "__Secure-")
    direct = await cookie(server, path=asked)
    assert (direct["path"], direct["secure"]) == (asked, "")


async def test_a_proxy_can_say_that_the_browser_used_tls(server):
    assert (await cookie(server, **{"X-Forwarded-Proto": "https"}))["secure"]


async def test_two_ports_and_two_servers_behind_one_name_have_a_cookie_each(server):
    names = {(await cookie(server, Host=f"example.org:{port}")).key for port in (8765, 8766)}
    server.store.server_id = "another"
    names.add((await cookie(server, Host="example.org:8765")).key)
    assert len(names) == 3


@pytest.mark.parametrize("word", [TOKEN, "recall", "drop"])
@pytest.mark.parametrize(
    "sign",
    [{"Origin": "https://elsewhere.example"}, {"Origin": "null"}, {"Sec-Fetch-Site": "same-site"}],
)
async def test_another_sites_page_is_refused(server, word, sign):
    jar = f"{(await cookie(server)).key}={TOKEN}"
    status, headers, body = await keep(server, word, Cookie=jar, **sign)
    assert (status, "Set-Cookie" in headers, TOKEN in body.decode()) == (403, False, False)


async def test_a_link_a_preflight_and_a_bad_token_get_nothing(server):
    jar = f"{(await cookie(server)).key}={TOKEN}"
    answers = [
        await fetch(server, "/keep", Cookie=jar),
        await fetch(server, "/keep", "OPTIONS", Origin="https://elsewhere.example"),
        await keep(server, f"{TOKEN}; Path=/"),
    ]
    assert [status for status, _, _ in answers] == [400, 405, 400]
    for _, headers, body in answers:
        assert not [name for name in headers if name.startswith(("Set-", "Access-Control"))]
        assert TOKEN not in body.decode()
