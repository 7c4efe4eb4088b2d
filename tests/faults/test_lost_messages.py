"""Replies, news and scripts that go missing between a server and Redis."""

import asyncio
import random
import re

import pytest

from milligan_client import Refused
from tests.faults.harm import losing_news, losing_replies
from tests.faults.racers import racing
from tests.support.data import winning_line
from tests.support.proxy import TcpProxy
from tests.support.waiting import until
from tests.support.wire import gather_in_room, start, start_race

# The reply to a batch of one move that was stored: a list that holds one head.
is_stored_move = re.compile(rb"\$\d+\r\n\x91[\x97-\x9f]").match


@pytest.fixture
async def proxy(keep, redis):
    return await keep(TcpProxy(redis.port))


@pytest.fixture
async def proxied(serve, proxy):
    """A server that reaches Redis through `proxy`."""
    return await serve("--redis", f"redis://127.0.0.1:{proxy.port}")


@pytest.mark.parametrize(
    "silently", [False, pytest.param(True, marks=pytest.mark.slow)], ids=["cut", "silence"]
)
async def test_a_move_whose_reply_was_lost_is_played_once(proxy, proxied, connect, silently):
    fox = await connect(proxied, "Fox")
    room = await start_race(fox, seed="1")
    with losing_replies(proxy, is_stored_move, silently=silently) as lost:
        assert await fox.refusal("move", seq=1, move="d") == "unavailable"
    assert len(lost) == 1

    await until(proxied.is_ready)
    assert (await fox.do("move", seq=1, move="d"))["seq"] == 1
    await fox.do("join", code=room["code"])
    assert (await fox.expect("board", seq=1))["rows_left"] == 11


@pytest.mark.slow
async def test_whole_races_come_out_right_with_one_reply_in_ten_lost(proxy, proxied, racers):
    players, rng = await racers(proxied, 3), random.Random(1)
    with losing_replies(proxy, lambda _: rng.random() < 0.1) as lost:
        for _ in range(2):
            async with racing(players, champion=True):
                pass
    assert len(lost) > 10


@pytest.mark.slow
async def test_a_daily_counts_once_with_one_reply_in_ten_lost(proxy, proxied, racers):
    players, rng = await racers(proxied, 6), random.Random(2)

    async def attempt(client):
        await client.daily()
        await client.move("d")
        await client.resign()
        await client.wait_for_result()
        with pytest.raises(Refused, match="had your one attempt"):
            await client.daily()
        return sum(variant.games for variant in (await client.stats()).variants)

    await attempt(players[0].client)  # The day's deal is picked in peace.
    with losing_replies(proxy, lambda _: rng.random() < 0.1) as lost:
        assert await asyncio.gather(*(attempt(racer.client) for racer in players[1:])) == [1] * 5
    assert lost
    assert (await players[0].client.leaderboard(period="month")).total == 6


@pytest.mark.slow
async def test_a_server_that_hears_no_news_still_follows_the_race(
    redis, proxy, proxied, serve, connect
):
    other = await serve("--redis", redis.url)
    fox, owl = await connect(other, "Fox"), await connect(proxied, "Owl")
    with losing_news(proxy) as lost:
        room = await gather_in_room(fox, owl, seed="1")
        await start(fox, owl)
        await fox.play(*winning_line()[:-1])
        await owl.sees(fox, foundation=103)
        await owl.do("resign")
        await fox.play(winning_line()[-1])
        assert await owl.expect("result") == await fox.expect("result")
    assert any(room["code"].encode() in news for news in lost)


async def test_a_flushed_script_cache_goes_unnoticed(redis, fleet, racers):
    _, front = await fleet(redis.url, 2)
    players = await racers(front, 4)
    async with racing(players, champion=True) as race:
        for _ in range(5):
            await redis.call("SCRIPT", "FLUSH")
            await race.goes_on()
    assert not any("unavailable" in racer.refusals for racer in players)
