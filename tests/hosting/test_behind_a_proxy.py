import asyncio
import json
import re
from contextlib import AsyncExitStack
from urllib.parse import urljoin, urlsplit

import pytest
from websockets.asyncio.server import serve

from milligan_client import Client, Reconnected, Unreachable
from milligan_server.gateway import limits
from milligan_server.live.peer import Budget
from tests.hosting.proxies import Caddy, Nginx
from tests.hosting.tools import run
from tests.support.data import winning_line
from tests.support.processes import ServerProcess, free_port

pytestmark = pytest.mark.slow
each_proxy = pytest.mark.parametrize("kind", [Caddy, Nginx])
each_place = pytest.mark.parametrize("subpath", ["", "/games/solitaire"])


@each_proxy
def test_the_shipped_file_passes_its_programs_own_check(kind, tmp_path):
    proxy = kind(tmp_path, [free_port()])
    done = run(*proxy.check_command(), env=proxy._environment())
    assert re.search("Valid configuration|test is successful", done.stdout + done.stderr)


@each_proxy
@each_place
async def test_a_friend_follows_an_invitation_and_races_over_tls(
    kind, subpath, start_server, tmp_path
):
    proxy = kind(tmp_path, [port := free_port()], subpath=subpath)
    server = await start_server(port=port, public_url=proxy.url, password="sesame")
    # The host is on the server's machine, and never sees the proxy.
    async with proxy, Client(server.url, "Fox", password="sesame") as fox:
        room = await fox.create(seed="1", countdown=0)
        link = fox.invitation()
        assert str(link) == f"{proxy.url}/r/{room.code}"
        with pytest.raises(Unreachable, match="certificate is not trusted"):
            await Client(link.server, "Owl", password="sesame").open()
        async with Client(link.server, "Owl", password="sesame", tls=proxy.tls) as owl:
            await owl.join(link.code)
            await fox.start()
            await owl.wait_for_board()
            await asyncio.gather(*map(owl.move, winning_line()))
            await fox.resign()
            winner = (await fox.wait_for_result()).standings[0]
    assert (winner.name, winner.score) == ("Owl", 104)


@each_proxy
@each_place
async def test_the_page_and_its_files_are_served_but_metrics_are_not(
    kind, subpath, server, tmp_path
):
    async with kind(tmp_path, [server.port], subpath=subpath) as proxy:
        if subpath:
            location = (await proxy.get(subpath)).getheader("Location")
            assert urljoin(proxy.url, location) == f"{proxy.url}/"
            assert (await proxy.get("/elsewhere/")).status == 404
        for page in (f"{subpath}/", f"{subpath}/r/K7MQ4X"):
            html = (await proxy.get(page)).body.decode()
            links = re.findall(r'(?:src|href)="([^"#]*static/[^"]+)"', html)
            assert links
            for link in links:
                assert (await proxy.get(urlsplit(urljoin(page, link)).path)).status == 200
        assert (await proxy.get(f"{subpath}/readyz")).body == b"milligan ready\n"
        for path in ("/metrics", "/metrics?x=1", "//metrics", "/%6detrics", "/x/../metrics"):
            for spelling in (path, subpath + path):
                assert (await proxy.get(spelling)).status == 404


@each_proxy
async def test_limits_follow_each_players_own_address_whatever_they_claim(
    kind, start_server, tmp_path, monkeypatch
):
    monkeypatch.setitem(limits.RATES, Budget.WRONG_PASSWORDS, limits.Rate(1, 0.001, "Too many"))
    server = await start_server(password="right", trusted_proxies="127.0.0.1")
    codes = []
    async with kind(tmp_path, [server.port]) as proxy:
        for number, source in enumerate(["127.0.0.2", "127.0.0.2", "127.0.0.3"]):
            wire = await proxy.wire(source=source, headers={"X-Forwarded-For": f"192.0.2.{number}"})
            codes.append(await wire.refusal("hello", v=1, name="Fox", password="wrong"))
            await wire.close()
    assert codes == ["forbidden", "rate_limited", "forbidden"]


async def test_a_silent_player_outlasts_a_proxy_that_drops_idle_connections_after_a_minute(
    server, tmp_path
):
    async with AsyncExitStack() as stack:
        enter = stack.enter_async_context
        mute = await enter(serve(lambda ws: ws.wait_closed(), "127.0.0.1", 0, ping_interval=None))
        before_mute = await enter(Nginx(tmp_path / "mute", [mute.sockets[0].getsockname()[1]]))
        players = []
        for kind in (Nginx, Caddy):
            proxy = await enter(kind(tmp_path / kind.__name__, [server.port]))
            players.append(player := await proxy.wire())
            stack.push_async_callback(player.close)
            await player.hello("Fox")
        # This one has been quiet for less time than the players when the same file drops it.
        control = await before_mute.wire()
        await asyncio.wait_for(control.socket.wait_closed(), 100)
        for player in players:
            assert (await player.do("ping"))["t"] == "pong"


@each_proxy
async def test_a_race_goes_on_while_each_of_two_processes_restarts(kind, redis_url, tmp_path):
    line = winning_line()
    async with AsyncExitStack() as stack:
        enter = stack.enter_async_context
        servers = [await enter(ServerProcess("--redis", redis_url)) for _ in range(2)]
        proxy = await enter(kind(tmp_path, [server.port for server in servers]))
        racers = [await enter(Client(proxy.url, name, tls=proxy.tls)) for name in ("Fox", "Owl")]
        events = {racer: [] for racer in racers}
        for racer in racers:
            racer.subscribe(events[racer].append)
        room = await racers[0].create(seed="1", countdown=0)
        await racers[1].join(room.code)
        await racers[0].start()
        await asyncio.gather(*(racer.wait_for_board() for racer in racers))

        def play(moves):
            return asyncio.gather(*(racer.move(move) for racer in racers for move in moves))

        for server, first in zip(servers, (0, 60), strict=True):
            in_flight = play(line[first : first + 30])
            assert await server.terminate() == 0
            await in_flight
            await play(line[first + 30 : first + 60])
            # Newcomers get the other process at the first try.
            assert [(await proxy.get("/readyz")).status for _ in range(4)] == [200] * 4
            await server.start()
        await play(line[120:])
        await racers[0].wait_for_result()
        runs = json.loads(await racers[0].record(room.race))["players"]
    assert [[move for _, move in run["moves"]] for run in runs] == [line, line]
    assert all(Reconnected in map(type, heard) for heard in events.values())
