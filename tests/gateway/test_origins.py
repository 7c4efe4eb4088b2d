from websockets.exceptions import InvalidStatus

from tests.support.processes import ServerProcess


async def admits(connect, server, origin):
    try:
        await connect(server, "Fox", headers={"Origin": origin} if origin else None)
    except InvalidStatus as refusal:
        status = refusal.response.status_code
    else:
        return True
    assert status == 403
    return False


async def test_only_the_named_sites_and_the_servers_own_may_connect(redis_url, connect):
    flags = ["--allow-origin", "HTTPS://Games.Example:443/page/", "--redis", redis_url]
    flags += ["--allow-origin", "http://bücher.example:8080,http://[::1]:3000"]
    async with ServerProcess(*flags, "--public-url", "https://cards.example/solitaire") as server:
        expected = {
            None: True,
            "https://games.example": True,
            "http://xn--bcher-kva.example:8080": True,
            "http://[::1]:3000": True,
            "https://cards.example": True,
            server.http_url: True,
            "http://games.example": False,
            "https://games.example:8443": False,
            "https://games.example.other.example": False,
            "https://other.example": False,
            "http://127.0.0.1": False,
            "null": False,
            "https://[": False,
        }
        assert {origin: await admits(connect, server, origin) for origin in expected} == expected


async def test_with_no_flag_only_its_own_pages_may_and_the_log_says_what_to_set(redis_url, connect):
    async with ServerProcess("--redis", redis_url) as server:
        assert await admits(connect, server, None)
        assert await admits(connect, server, server.http_url)
        told = {"Origin": "https://cards.example", "X-Forwarded-Host": "cards.example"}
        await connect(server, "Fox", headers=told)
        for origin in ("https://cards.example", "http://127.0.0.1:1", "null"):
            assert not await admits(connect, server, origin)
    (line,) = [line for line in server.output.splitlines() if "Refused" in line]
    assert "'https://cards.example'" in line
    assert "set --public-url" in line


async def test_a_star_lets_every_site_in(start_server, connect):
    server = await start_server(allow_origin=("*",))
    assert await admits(connect, server, "https://other.example")
