"""A night that loses its host, and then a server process."""

import asyncio

import pytest

from milligan_protocol import messages
from tests.faults.audit import audit
from tests.faults.chaos.deals import recognise, stock_the_pool
from tests.faults.ledger import Verdict
from tests.faults.racers import gather_in_room, start_with_everyone
from tests.support.waiting import until

pytestmark = pytest.mark.slow


async def play_round(number, finishers):
    """Each player puts up more cards than the next, and so they finish in the order given."""

    async def reach(racer, score):
        client = racer.client
        await client.wait_until(lambda: client.room.number == number and client.playing)
        deal = recognise(client.room)
        line = deal.proof.split()
        scoring = [count for count, move in enumerate(line, start=1) if move.endswith("f")]
        racer.prepare(client.room.race, deal, line[: scoring[score]])
        stop = asyncio.Event()
        stop.set()
        await racer.play(client.room.race, stop)

    await asyncio.gather(*(reach(racer, score) for score, racer in enumerate(finishers[::-1])))


async def test_five_rounds_of_twelve_end_with_the_right_table(redis, fleet, racers, connect):
    await stock_the_pool(redis.url, 5)
    (doomed, survivor), front = await fleet(redis.url, 2)
    host, *guests = players = await racers(front, 12)
    settings = {"format": "sprint", "rounds": 5, "pause": 4, "countdown": 2}
    room = await gather_in_room(players, **settings)
    await start_with_everyone(players)

    await play_round(1, players)
    await host.client.close()
    await play_round(2, guests)
    assert front.connections_to(doomed) >= 5
    assert guests[0].client.room.next_at > guests[0].client.now
    await doomed.kill()
    await play_round(3, guests[::-1])
    await play_round(4, guests[::-1])
    await play_round(5, guests[::-1])

    def final_tables(racer):
        return [table for _, table in racer.tables if isinstance(table, messages.Final)]

    await until(lambda: all(map(final_tables, guests)))
    expected = [
        (guest.id, place, 36 - place, [place, place, 12 - place, 12 - place, 12 - place])
        for place, guest in enumerate(guests[::-1], start=1)
    ]
    expected.append((host.id, 12, 12, [12, None, None, None, None]))
    for guest in guests:
        table = final_tables(guest)[-1]
        assert [(row.id, row.place, row.points, row.rounds) for row in table.standings] == expected

    returned = await connect(survivor, "Host", token=host.client.welcome.token, formats=["sprint"])
    await returned.do("join", code=room.code)
    rows = (await returned.expect("final", rounds=5))["standings"]
    assert [(row["id"], row["place"], row["points"], row["rounds"]) for row in rows] == expected

    verdict = Verdict()
    await audit(verdict, guests)
    assert verdict.clean, verdict
    assert (verdict.results.due, verdict.ratings.due) == (55, 55)
