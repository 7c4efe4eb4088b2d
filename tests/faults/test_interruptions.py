"""A `forget`, a ban and a link that a kill leaves half done."""

import sys
from types import SimpleNamespace

import pytest

from milligan_server.store import keys
from tests.faults import harm
from tests.faults.chaos.deals import recognise, stock_the_pool
from tests.support.processes import ServerProcess
from tests.support.proxy import TcpProxy
from tests.support.waiting import until
from tests.support.wire import all_resign, start_race

pytestmark = pytest.mark.slow


class Ban(ServerProcess):
    async def _command(self):
        return [sys.executable, "-m", "milligan_server", "ban", *self.flags]


@pytest.fixture
async def road(keep, redis):
    """The way to Redis of the process that is to be killed."""
    proxy = await keep(TcpProxy(redis.port))
    proxy.redis_url = f"redis://127.0.0.1:{proxy.port}"
    return proxy


async def kill_at(process, road, marks, begin):
    with harm.stalling(road, *marks) as awaited:
        await begin()
        await until(lambda: not awaited)
        await process.kill()


async def rated_win(redis, winner, loser):
    await stock_the_pool(redis.url, 1)
    room = await start_race(winner, loser, format="classic", grade="easy")
    line = recognise(SimpleNamespace(**room)).proof.split()
    await winner.play(*line[: 1 + next(n for n, move in enumerate(line) if move.endswith("f"))])
    await all_resign(winner, loser)
    await until(lambda: rated_races(loser))
    return room


async def rated_races(player):
    return (await player.do("rating_history", format="classic"))["me"]["races"]


async def test_a_forget_is_finished_by_the_next_server(redis, road, serve, connect):
    server = await serve("--redis", road.redis_url)
    fox, owl = await connect(server, "Fox"), await connect(server, "Owl")
    room = await rated_win(redis, fox, owl)
    marks = b":forget", f"player:{fox.id}:".encode()
    await kill_at(server, road, marks, lambda: fox.send("forget"))
    assert await redis.call("KEYS", f"*player:{fox.id}:*")

    await server.start()
    owl = await connect(server, "Owl", token=owl.token)

    async def is_forgotten():
        rivals = (await owl.do("rating_history", format="classic"))["rivals"]
        return not rivals and not await redis.call("KEYS", f"*player:{fox.id}:*")

    await until(is_forgotten)
    file = (await owl.do("record", race=room["race"]))["json"]
    assert ["Fox" in file, fox.id in file, "Owl" in file] == [False, False, True]


async def test_a_ban_whose_command_is_killed_is_finished_by_a_server(redis, road, serve, connect):
    server = await serve("--redis", redis.url)
    rude, owl = await connect(server, "Rude"), await connect(server, "Owl")

    async def rating():
        return (await owl.do("rating_history", format="classic"))["me"]["rating"]

    before = await rating()
    await rated_win(redis, rude, owl)
    command = Ban(rude.id, "--redis", road.redis_url)
    try:
        await kill_at(command, road, (b":ban\r\n", b"SADD"), command.launch)
    finally:
        await command.close()
    assert not await redis.call("SMEMBERS", keys.BANNED)
    assert await rating() < before

    async def is_refunded():
        return await rating() == before

    await rude.expect("error", code="forbidden", reason="banned")
    await until(is_refunded)
    assert await redis.call("SMEMBERS", keys.BANNED) == [rude.id]


@pytest.mark.parametrize(
    "marks",
    [(b":link:", b":account:"), (b":account:", b":link:")],
    ids=["the code is taken", "the device is added"],
)
async def test_a_link_in_flight_gets_its_answer_when_tried_again(road, serve, connect, marks):
    server = await serve("--redis", road.redis_url)
    laptop, phone = await connect(server, "Fox"), await connect(server)
    hello = {"v": 1, "name": "Fox", "link": (await laptop.do("link"))["code"], "once": "a" * 32}
    await kill_at(server, road, marks, lambda: phone.send("hello", **hello))
    assert not phone.received("welcome")

    await server.start()
    welcome = await (await connect(server)).do("hello", **hello)
    assert welcome["player"] == laptop.id
    for token in (welcome["token"], laptop.token):
        assert (await connect(server, "Fox", token=token)).id == laptop.id
    stranger = await connect(server)
    assert (await stranger.ask("hello", **hello | {"once": "b" * 32}))["reason"] == "bad_link"
