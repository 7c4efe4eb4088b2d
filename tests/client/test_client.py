import asyncio
import socket
import sys
from pathlib import Path

import pytest
import redis
from websockets.asyncio.server import serve

from milligan_client import Client, Disconnected, MovesDropped, Reconnected, Refused, Unreachable
from milligan_protocol.messages import Ack
from tests.support.data import winning_line
from tests.support.proxy import TcpProxy
from tests.support.waiting import until

LINE = winning_line("miss-milligan", "1")


async def racing(client, **settings):
    await client.create(seed="1", countdown=0, **settings)
    await client.start()
    await client.wait_for_board()
    return client


def heard_by(client):
    events = []
    client.subscribe(events.append)
    return events


async def test_a_whole_game_can_be_sent_ahead_while_a_rival_sees_the_count(server, player):
    fox, owl = await player(server, "Fox"), await player(server, "Owl")
    await owl.join((await fox.create(seed="1", countdown=0)).code)
    await fox.start()
    await fox.wait_for_board()

    acks = await asyncio.gather(*map(fox.move, LINE))
    await owl.wait_until(lambda: owl.room.players[0].foundation == 104)
    await owl.resign()

    assert [ack.moves for ack in acks] == [[move] for move in LINE]
    assert fox.board.foundations == [13] * 8
    standings = (await owl.wait_for_result()).standings
    assert [(each.name, each.score) for each in standings] == [("Fox", 104), ("Owl", 0)]


async def test_a_run_is_over_as_soon_as_its_winning_move_is_done(server, player):
    fox = await racing(await player(server, "Fox"))
    await asyncio.gather(*map(fox.move, LINE[:-1]))
    at_the_ack = []
    fox.subscribe(lambda event: isinstance(event, Ack) and at_the_ack.append(fox.playing))
    assert fox.playing
    await fox.move(LINE[-1])
    assert at_the_ack == [False]


@pytest.mark.parametrize(
    ("kept", "elsewhere", "played"),
    [
        (["65", "u"], ["d"], 0),
        (["65", "d", "d"], ["65", "u"], 1),
        (["d"], ["65", "u"], 0),
        (["65", "d"], ["65"], 2),
    ],
)
async def test_a_kept_move_is_played_only_on_the_position_that_it_was_made_on(
    server, player, kept, elsewhere, played
):
    async with TcpProxy(server.port) as proxy:
        fox = await racing(await player(proxy, "Fox"))
        events = heard_by(fox)
        proxy.filter = lambda data, upstream: None
        proxy.cut()
        await fox.wait_until(lambda: not fox.online)
        moves = list(map(fox.move, kept))
        twin = await player(server, "Fox", token=fox.welcome.token)
        await twin.join(fox.room.code)
        await asyncio.gather(*map(twin.move, elsewhere))
        await twin.close()
        proxy.filter = None

        await asyncio.wait(moves)
        assert [not move.exception() for move in moves] == [n < played for n in range(len(kept))]
        assert fox.board.seq == max(len(elsewhere), played)
        dropped = [event for event in events if isinstance(event, MovesDropped)]
        assert [move for event in dropped for move in event.moves] == kept[played:]
        assert all("had moved on" in str(event.error) for event in dropped)
        assert (await fox.move("d")).seq == max(len(elsewhere), played) + 1


async def test_the_mirrored_board_is_the_one_that_the_server_holds(server, player):
    fox = await racing(await player(server, "Fox", legal=True))
    await asyncio.gather(*map(fox.move, [*LINE[:120], "u", "u", LINE[118]]))
    mirrored = fox.board

    twin = await player(server, "Fox", token=fox.welcome.token, legal=True)
    await twin.join(fox.room.code)
    assert twin.board == mirrored


async def test_a_refusal_fails_the_moves_behind_it_and_play_goes_on(server, player):
    fox = await racing(await player(server, "Fox"))
    good, bad, behind = fox.move(LINE[0]), fox.move("1r"), fox.move("d")

    with pytest.raises(Refused, match="reserve opens"):
        await behind
    assert (await good).seq == 1
    assert bad.exception().code == "illegal_move"
    assert (await fox.move("d")).seq == 2
    assert fox.board.rows_left == 11


async def test_moves_whose_acks_were_lost_are_played_once(server, player):
    async with TcpProxy(server.port) as proxy:
        fox = await racing(await player(proxy, "Fox"))
        owl = await player(server, "Owl")
        await owl.watch(fox.room.code)
        events = heard_by(fox)
        proxy.filter = lambda data, upstream: data if upstream else b""
        moves = [fox.move("d") for _ in range(3)]
        await owl.wait_until(lambda: owl.room.players[0].rows_left == 9)
        proxy.filter = None
        proxy.cut()

        assert [ack.seq for ack in await asyncio.gather(*moves)] == [1, 2, 3]
        assert fox.board.rows_left == 9
        assert next(event for event in events if isinstance(event, Disconnected)).retry_in == 0
        assert [event.seq for event in events if isinstance(event, Ack)] == [1, 2, 3]


async def test_moves_made_while_the_server_is_down_land_on_the_next(server, start_server, player):
    fox = await racing(await player(server, "Fox"))
    events = heard_by(fox)
    await server.stop()
    moves = list(map(fox.move, LINE[:20]))
    await until(lambda: sum(isinstance(event, Disconnected) for event in events) > 2)
    await start_server(port=server.port)

    await asyncio.gather(*moves)
    assert fox.board.seq == 20
    assert Reconnected() in events


async def test_moves_wait_out_a_redis_that_cannot_store(server, player, redis_url):
    fox = await racing(await player(server, "Fox"))
    events = heard_by(fox)
    with redis.Redis.from_url(redis_url) as store:
        store.config_set("maxmemory", 1)
        try:
            moves = list(map(fox.move, LINE[:10]))
            await until(lambda: any(getattr(e, "code", "") == "unavailable" for e in events))
        finally:
            store.config_set("maxmemory", 0)

    assert [ack.seq for ack in await asyncio.gather(*moves)] == list(range(1, 11))


async def test_a_replaced_client_stays_out_even_after_reconnecting(server, player):
    async with TcpProxy(server.port) as proxy:
        old = await racing(await player(proxy, "Fox"))
        events = heard_by(old)
        new = await player(server, "Fox", token=old.welcome.token)
        await new.join(old.room.code)
        await old.wait_until(lambda: old.room is None)
        proxy.cut()
        await old.wait_until(lambda: Reconnected() in events)

        with pytest.raises(Refused) as refusal:
            old.move("d")
        assert refusal.value.code == "replaced"
        assert (await new.move("d")).seq == 1


async def test_a_client_that_comes_back_leaves_the_seat_to_one_in_use(server, player):
    async with TcpProxy(server.port) as proxy:
        old = await racing(await player(proxy, "Fox"))
        proxy.filter = lambda data, upstream: None
        proxy.cut()
        await old.wait_until(lambda: not old.online)
        kept = old.move("d")
        new = await player(server, "Fox", token=old.welcome.token)
        await new.join(old.room.code)
        proxy.filter = None

        with pytest.raises(Refused) as refusal:
            await kept
        assert (refusal.value.code, old.room) == ("replaced", None)
        assert (await new.move("65")).seq == 1


async def test_a_start_whose_answer_was_lost_is_not_an_error(server, player):
    async with TcpProxy(server.port) as proxy:
        fox, owl = await player(proxy, "Fox"), await player(server, "Owl")
        await owl.join((await fox.create(seed="1", countdown=0)).code)
        proxy.filter = lambda data, upstream: data if upstream else b""
        starting = asyncio.create_task(fox.start())
        await owl.wait_for_board()
        proxy.filter = None
        proxy.cut()

        await starting
        assert (await fox.wait_for_board()).seq == 0


async def test_a_request_gives_up_when_its_patience_is_spent(server, player):
    fox = await player(server, "Fox", patience=0.2)
    await server.stop()
    with pytest.raises(Unreachable):
        await fox.stats()


async def test_a_new_password_ends_the_reconnecting(server, start_server, player):
    fox = await racing(await player(server, "Fox"))
    await server.stop()
    move = fox.move("d")
    await start_server(port=server.port, password="sesame")
    with pytest.raises(Refused, match="password"):
        await move


async def test_a_closed_port_is_named_with_its_cause():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        port = unused.getsockname()[1]
        with pytest.raises(Unreachable, match=f"127.0.0.1:{port}: connection refused"):
            await Client(f"127.0.0.1:{port}", "Fox").open()


async def test_tls_is_never_given_up_for_plain_text(server):
    with pytest.raises(Unreachable, match="TLS"):
        await Client(f"wss://127.0.0.1:{server.port}", "Fox").open()


async def test_a_token_does_not_follow_a_redirect(server):
    def redirect(connection, request):
        response = connection.respond(302, "")
        response.headers["Location"] = server.url
        return response

    async with serve(None, "127.0.0.1", 0, process_request=redirect) as elsewhere:
        port = elsewhere.sockets[0].getsockname()[1]
        with pytest.raises(Unreachable, match=f"redirects to {server.url}"):
            await Client(f"127.0.0.1:{port}", "Fox", token="0" * 64).open()


async def example_bot(*arguments):
    script = Path(__file__).parents[2] / "docs" / "examples" / "bot.py"
    pipe = asyncio.subprocess.PIPE
    return await asyncio.create_subprocess_exec(
        sys.executable, script, *map(str, arguments), stdout=pipe, stderr=pipe
    )


async def lose_to(bot, fox):
    await until(lambda: any(each.ready for each in fox.room.players) or bot.returncode)
    await fox.start()
    await fox.wait_for_board()
    await fox.resign()
    score = (await fox.wait_for_result()).standings[0].score
    return [f"1 Robot {score}", "2 Fox 0"], score


async def test_the_example_bot_plays_a_race(server, player):
    fox = await player(server, "Fox")
    await fox.create(seed="1", countdown=0)
    bot = await example_bot(fox.invitation())
    standings, score = await lose_to(bot, fox)

    printed, _ = await bot.communicate()
    assert score > 0
    assert printed.decode().splitlines() == standings


async def test_the_example_bot_takes_a_password_and_stays_for_a_rematch(start_server, player):
    fox = await player(await start_server(password="sesame"), "Fox", password="sesame")
    await fox.create(seed="1", countdown=0)
    _, complaint = await (await example_bot(fox.invitation())).communicate()
    (sentence,) = complaint.decode().splitlines()
    assert "--password" in sentence

    bot = await example_bot(fox.invitation(), "--password", "sesame", "--stay")
    expected = []
    for _ in range(2):
        expected += (await lose_to(bot, fox))[0]
        await fox.rematch()
        await fox.configure(seed="1")
        await fox.wait_until(lambda: fox.room.phase == "lobby" and fox.room.seed)
    await fox.remove(fox.room.players[1].id)
    printed, complaint = await bot.communicate()
    assert printed.decode().splitlines() == expected
    assert "Traceback" not in complaint.decode()
