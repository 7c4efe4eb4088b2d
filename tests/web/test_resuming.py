"""A race outlives a refresh, a broken connection and a restarted server, and has one seat."""

import pytest
from playwright.async_api import expect

from milligan_client import Client
from tests.support.data import winning_line
from tests.support.proxy import TcpProxy
from tests.support.waiting import until
from tests.web.tab import PHONE, play

LINE = winning_line("miss-milligan", "1")


def rows_left(client, name):
    return next(player.rows_left for player in client.room.players if player.name == name)


async def test_a_refresh_in_mid_race_returns_to_the_same_cards(race, owl):
    fox = await race()
    await fox.type_moves(LINE[:8])
    await until(lambda: rows_left(owl, "Fox") == 10)
    await expect(fox.cards).to_have_count(24)
    before = await fox.columns()

    await fox.page.reload()

    await expect(fox.cards).to_have_count(24)
    assert await fox.columns() == before
    await fox.press("Deal")
    await until(lambda: rows_left(owl, "Fox") == 9)


async def test_moves_in_flight_when_the_connection_breaks_are_played_once(server, race, owl):
    async with TcpProxy(server.port, delay=0.05) as proxy:
        fox = await race(address=f"http://127.0.0.1:{proxy.port}")
        await fox.type_moves(LINE[:4])
        proxy.cut()
        await fox.type_moves(LINE[4:8])

        for move in LINE[:8]:
            await owl.move(move)
        await fox.shows(owl.board)
        await fox.page.close()
    fox.forgive_refused_connections()


async def test_a_phone_that_wakes_with_a_dead_socket_opens_another(server, owl, open_tab):
    room = await owl.create(seed="1", countdown=0)
    fox = await open_tab("about:blank", device=PHONE)
    upstreams = []
    await fox.page.clock.install()
    await fox.page.route_web_socket("**", lambda route: upstreams.append(route.connect_to_server()))
    await fox.page.goto(f"{server.http_url}/r/{room.code}")
    await fox.accept("Fox")
    await owl.start()
    await expect(fox.cards).to_have_count(8)

    sockets = len(upstreams)
    upstreams[-1].on_message(lambda _: None)  # Nothing arrives any more, and nothing closes.
    await fox.press("Deal")
    await fox.page.evaluate("() => document.dispatchEvent(new Event('visibilitychange'))")
    await fox.page.clock.fast_forward(6000)

    await expect(fox.button("Deal, 11 rows left")).to_be_visible()
    assert len(upstreams) == sockets + 1


async def test_moves_past_the_rate_limit_are_sent_again_in_order(race, owl):
    fox = await race()
    await fox.send_keys("65u" * 230 + "65d")

    await owl.move("65")
    await owl.move("d")
    await fox.shows(owl.board)


async def test_a_restarted_server_gets_the_moves_made_while_it_was_down(
    server, start_server, race, owl
):
    fox = await race()
    await fox.type_moves(LINE[:2])
    await expect(fox.cards).to_have_count(16)

    await server.stop()
    await fox.sees("Reconnecting")
    await fox.type_moves(LINE[2:8])
    await start_server(port=server.port)

    for move in LINE[:8]:
        await owl.move(move)
    await fox.shows(owl.board)
    await expect(fox.page.get_by_text("Reconnecting")).to_be_hidden()
    fox.forgive_refused_connections()


async def test_an_outage_longer_than_the_race_costs_no_time_and_no_kept_move(server, race):
    async with TcpProxy(server.port) as proxy:
        deal = {"seed": "1", "time_limit": 120}
        fox = await race(address=f"http://127.0.0.1:{proxy.port}", deal=deal)
        proxy.filter = lambda data, upstream: None
        proxy.cut()
        await fox.sees("Reconnecting")
        await fox.type_moves(LINE[:2])

        await server.outage(300)
        proxy.filter = None

        await expect(fox.cards).to_have_count(16)
        await expect(fox.page.locator("#clock")).to_contain_text("1:")
        await fox.page.close()
    fox.forgive_refused_connections()


async def test_a_second_tab_takes_the_seat_and_the_first_stays_out(race, open_tab):
    first = await race()
    sockets = []
    first.page.on("websocket", lambda socket: sockets.append(socket))

    second = await open_tab(first.page.url, beside=first)

    await first.sees("You are playing elsewhere")
    await first.page.evaluate("() => dispatchEvent(new Event('online'))")
    await second.press("Deal")
    await expect(second.cards).to_have_count(16)
    assert sockets == []

    await first.press("Play here instead")
    await second.sees("You are playing elsewhere")
    await expect(first.cards).to_have_count(16)


@pytest.mark.parametrize("kept", [["65", "u"], ["65", "d"]])
async def test_kept_moves_are_not_played_on_a_board_that_the_tab_never_saw(
    server, race, owl, open_tab, kept
):
    async with TcpProxy(server.port) as proxy:
        first = await race(address=f"http://127.0.0.1:{proxy.port}")
        await first.page.route("**/healthz", lambda route: route.abort())
        proxy.cut()
        await first.sees("Reconnecting")
        second = await open_tab(first.page.url, beside=first)
        await second.press("Deal")
        await second.shows(await play(owl, ["d"]))
        await first.type_moves(kept)
        await first.sees("2 moves kept")
        await second.type_moves(["38"])
        await second.shows(await play(owl, ["38"]))

        await first.page.unroute("**/healthz")
        await first.page.evaluate("() => dispatchEvent(new Event('online'))")
        await first.press("Play here instead")

        await first.sees("2 moves were not played")
        await first.shows(owl.board)
        await first.page.context.close()
    first.forgive_refused_connections()


async def test_a_device_that_comes_back_leaves_the_seat_to_one_in_use(server, race, owl, connect):
    async with TcpProxy(server.port) as proxy:
        fox = await race(address=f"http://127.0.0.1:{proxy.port}")
        token = await fox.page.evaluate("JSON.parse(localStorage['milligan:1:/']).token")
        proxy.filter = lambda data, upstream: None
        proxy.cut()
        await fox.sees("Reconnecting")
        laptop = await connect(server, "Fox", token=token)
        await laptop.do("join", code=owl.room.code)

        proxy.filter = None
        await fox.sees("You are playing elsewhere")
        await fox.page.reload()
        await fox.sees("You are playing elsewhere")
        await laptop.play("d")

        await fox.press("Play here instead")
        await expect(fox.cards).to_have_count(16)
        await fox.page.close()
    fox.forgive_refused_connections()


async def test_a_private_server_asks_for_its_password_once(start_server, open_tab):
    private = await start_server(password="open sesame")
    async with Client(private.url, "Owl", password="open sesame") as owl:
        room = await owl.create(seed="1")
        fox = await open_tab(f"{private.http_url}/r/{room.code}")
        await fox.give_name("Fox")
        await fox.press("Join the race")
        password = fox.page.get_by_label("Password")

        await password.fill("open barley")
        await fox.press("Enter")
        await fox.sees("That is not its password")
        await password.fill("open sesame")
        await fox.press("Enter")
        await fox.sees("Owl starts the race")

        await fox.page.reload()
        await fox.sees("Owl starts the race")
