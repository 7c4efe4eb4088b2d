"""One player on two server processes at once."""

import asyncio

from tests.faults.harm import losing_news
from tests.faults.racers import racing
from tests.support.data import winning_line
from tests.support.proxy import TcpProxy
from tests.support.waiting import until
from tests.support.wire import start_race


async def test_the_older_connection_cannot_move_even_before_its_server_hears(
    redis, keep, serve, connect
):
    proxy = await keep(TcpProxy(redis.port))
    deaf, other = await asyncio.gather(
        serve("--redis", f"redis://127.0.0.1:{proxy.port}"), serve("--redis", redis.url)
    )
    older = await connect(deaf, "Fox")
    room = await start_race(older, seed="1")
    line = winning_line()
    await older.play(*line[:10])

    with losing_news(proxy):
        newer = await connect(other, "Fox", token=older.token)
        await newer.do("join", code=room["code"])
        assert await older.refusal("move", seq=11, move="d") == "replaced"
        assert await older.refusal("resign") == "replaced"
    await older.close()

    newer.seq = (await newer.expect("board", seq=10))["seq"]
    await newer.play(*line[10:])
    assert (await newer.expect("result"))["standings"][0]["score"] == 104


async def test_a_seat_changes_hands_again_and_again_with_moves_in_flight(redis, fleet, racers):
    _, front = await fleet(redis.url, 2)
    fox, owl = await racers(front, 2)
    async with racing([fox, owl]):
        for _ in range(5):
            fox.wants_second_connection = True
            await until(lambda: not fox.wants_second_connection)
    assert fox.refusals.count("replaced") >= 5
