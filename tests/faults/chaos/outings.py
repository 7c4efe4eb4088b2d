"""What a party of racers does together. Races are won, resigned and timed out, and are short, so
that faults hit every phase."""

import asyncio

from milligan_protocol import messages
from milligan_protocol.vocabulary import Grade, Phase, RaceFormat, Variant
from tests.faults.chaos.deals import RATED_VARIANT, deals_of, recognise
from tests.faults.racers import gather_in_room, start_with_everyone

_CHAMPIONS = 0.08


async def known_race(party, rng):
    variant, race_format = rng.choice(list(Variant)), rng.choice(list(RaceFormat))
    await _hosted(
        party,
        rng,
        variant=variant,
        format=race_format,
        seed=rng.choice(deals_of(variant, race_format)).seed,
        time_limit=rng.randint(5, 15) if rng.random() < 0.3 else None,
        grace=rng.choice([5, None]),
    )
    await _all(_run(racer, rng) for racer in party)


async def rated_race(party, rng):
    await _hosted(party, rng, **_secret_deal(rng))
    await _all(_run(racer, rng) for racer in party)


async def quick_match(party, rng):
    race_format = rng.choice(list(RaceFormat))

    async def ask_and_run(racer):
        await racer.client.quick(RATED_VARIANT, format=race_format)
        await _run(racer, rng)

    await _all(map(ask_and_run, party))


async def night(party, rng):
    rounds = rng.randint(2, 4)
    room = await _hosted(party, rng, rounds=rounds, pause=3, **_secret_deal(rng))

    async def run_every_round(racer):
        def final_tables():
            tables = (table for code, table in racer.tables if code == room.code)
            return [table for table in tables if isinstance(table, messages.Final)]

        while not final_tables():
            race = await _run(racer, rng)
            await racer.client.wait_until(
                lambda race=race: final_tables() or racer.client.room.race != race
            )
        assert {table.rounds for table in final_tables()} == {rounds}

    await _all(map(run_every_round, party))


OUTINGS = [quick_match, rated_race, night, known_race]


def _secret_deal(rng):
    # A server that keeps no pool of its own looks in the pool only for a grade.
    race_format, grade = rng.choice(list(RaceFormat)), rng.choice(list(Grade))
    return {"variant": RATED_VARIANT, "format": race_format, "grade": grade}


async def _hosted(party, rng, **settings):
    room = await gather_in_room(party, countdown=rng.randint(0, 2), **settings)
    await start_with_everyone(party)
    return room


async def _run(racer, rng):
    """Play the room's present race to its end, and return its id."""
    room = racer.client.room
    await racer.client.wait_until(
        lambda: racer.client.room.race != room.race or racer.client.room.phase != Phase.LOBBY
    )
    if room.race not in racer.runs:
        deal = recognise(room)
        wins = deal and rng.random() < _CHAMPIONS
        racer.prepare(room.race, deal, deal.proof.split() if wins else None)
        racer.runs[room.race].begun = True
    stop = asyncio.Event()
    asyncio.get_running_loop().call_later(rng.uniform(4, 14), stop.set)
    await racer.play(room.race, stop)
    return room.race


async def _all(coroutines):
    async with asyncio.TaskGroup() as group:
        for coroutine in coroutines:
            group.create_task(coroutine)
