"""Quick match on two server processes."""

import asyncio
from collections import Counter

import pytest

from milligan_server.store.store import Store
from tests.faults.chaos.deals import stock_the_pool
from tests.support.waiting import until

pytestmark = pytest.mark.slow


async def seats_taken(redis):
    """How many seats each person has, over every stored room."""
    store = Store(redis.url)
    try:
        await store.leases.renew()  # Which reads the clock.
        rooms = [(await store.rooms.load(code)).state.room for code in await store.rooms.codes()]
    finally:
        await store.close()
    return Counter(
        who for room in rooms for who, seat in room.seats.items() if seat.kind == "human"
    )


async def test_200_who_ask_at_once_are_each_seated_once_and_race_within_15_seconds(
    redis, fleet, connect
):
    """The pool has no deal for them, which is the slowest case."""
    servers, _ = await fleet(redis.url, 2)
    players = [await connect(servers[n % 2], f"Fox {n}", formats=["sprint"]) for n in range(200)]

    async def ask(player):
        pong, seat = await asyncio.gather(player.do("ping"), player.do("quick"))
        room = await player.expect("room", code=seat["code"], phase="racing")
        await player.expect("board", race=room["race"])
        assert player.id in {each["id"] for each in room["players"]}
        return room["starts_at"] - pong["now"]

    waits_ms = await asyncio.gather(*map(ask, players))
    print(f"The longest wait was {max(waits_ms)} ms.")
    assert max(waits_ms) <= 15_000
    assert await seats_taken(redis) == Counter(player.id for player in players)


@pytest.mark.parametrize("moment", ["before the room is open", "in the lobby"])
async def test_a_process_that_is_killed_in_the_wait_strands_nobody(
    redis, fleet, connect, racers, moment
):
    """The first to ask, whose process waits for a deal to open the room with, never comes back."""
    if moment == "in the lobby":
        await stock_the_pool(redis.url, 1)
    (doomed, _), front = await fleet(redis.url, 2)
    first, others = await connect(doomed, "First"), await racers(front, 6)
    assert front.connections_to(doomed) == 3

    async def queue():
        names = await redis.call("KEYS", "*:queue:*")
        return await redis.call("GET", names[0]) if names else ""

    async def everyone_is_queued():
        stored = await queue()
        return all(racer.id in stored for racer in others)

    await first.send("quick", format="classic")
    await until(queue)
    asking = asyncio.gather(*(racer.client.quick(format="classic") for racer in others))
    await (asking if moment == "in the lobby" else until(everyone_is_queued))
    await doomed.kill()
    await asking

    async with asyncio.timeout(60):
        await asyncio.gather(*(racer.client.wait_for_board() for racer in others))
    await asyncio.gather(*(racer.client.move("d") for racer in others))
    seats = await seats_taken(redis)
    assert [seats[racer.id] for racer in others] == [1] * 6
