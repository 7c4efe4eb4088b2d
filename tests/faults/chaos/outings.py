"""What a party of racers does together. Races are won, resigned and timed out, and are short, so
that faults hit every phase."""

import asyncio

from milligan_client import Refused
from milligan_protocol import messages
from milligan_protocol.vocabulary import Attempt, Grade, Phase, RaceFormat, Variant
from tests.faults.chaos.deals import RATED_VARIANT, deals_of, recognise
from tests.faults.racers import gather_in_room, start_with_everyone, tolerate

_CHAMPIONS = 0.08
_NO_SHOWS = 0.15
_WINDOW_SECONDS = 6
_LOOK_AGAIN_SECONDS = 0.5
_CLOCKS_DIFFER_MS = 100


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


async def race_that_its_host_ends(party, rng):
    await _hosted(party, rng, **_secret_deal(rng))
    host, *guests = party
    await _all([_run(host, rng, (2, 5), ends=True), *(_run(guest, rng) for guest in guests)])


async def race_that_one_leaves_in_its_countdown(party, rng):
    room = await _hosted(party, rng, countdown=3, **_secret_deal(rng))

    async def leave(racer):
        await racer.client.wait_until(lambda: room.race in racer.rooms)
        await racer.leave()
        if racer.client.now < racer.rooms[room.race].starts_at - _CLOCKS_DIFFER_MS:
            racer.withdrew.add(room.race)

    leaver = rng.choice(party)
    await _all(leave(racer) if racer is leaver else _run(racer, rng) for racer in party)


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


async def league(party, rng):
    terms = {"rounds": rng.randint(2, 3), "every": _WINDOW_SECONDS, **_contest_terms(rng)}
    contest = await party[0].client.new_league(await _club_of(party), "League", **terms)
    await _all(_play_out(racer, contest.id, rng) for racer in party)


async def cup(party, rng):
    terms = {"window": _WINDOW_SECONDS, **_contest_terms(rng)}
    contest = await party[0].client.new_cup(await _club_of(party), "Cup", **terms)
    await _all(_play_out(racer, contest.id, rng) for racer in party)


OUTINGS = [
    quick_match,
    rated_race,
    night,
    known_race,
    league,
    race_that_its_host_ends,
    race_that_one_leaves_in_its_countdown,
    cup,
]


async def _club_of(party):
    organiser, *members = party
    if organiser.club is None:
        club = await organiser.client.new_club("Tuesdays")
        await _all(member.client.join_club(club.invite) for member in members)
        organiser.club = club.id
    return organiser.club


def _contest_terms(rng):
    return {"variant": RATED_VARIANT, "format": rng.choice(list(RaceFormat)), "time_limit": 20}


async def _play_out(racer, contest_id, rng):
    """Play most events, and ask for a second attempt at each. A stuck contest never returns."""
    passed = set()
    while not (contest := await racer.client.contest(contest_id)).over:
        for event in contest.events:
            if event.attempt == Attempt.OPEN and event.id not in passed:
                passed.add(event.id)
                if rng.random() > _NO_SHOWS:
                    await _attempt(racer, event.id, rng)
                    await _attempt(racer, event.id, rng)
        await asyncio.sleep(_LOOK_AGAIN_SECONDS)


async def _attempt(racer, event, rng):
    try:
        await racer.client.attempt(event)
    except Refused as refusal:
        tolerate(refusal, "already_played", "wrong_phase")  # The window has closed.
    else:
        await _run(racer, rng, (1, 3))


def _secret_deal(rng):
    # A server that keeps no pool of its own looks in the pool only for a grade.
    race_format, grade = rng.choice(list(RaceFormat)), rng.choice(list(Grade))
    return {"variant": RATED_VARIANT, "format": race_format, "grade": grade}


async def _hosted(party, rng, **settings):
    room = await gather_in_room(party, **{"countdown": rng.randint(0, 2)} | settings)
    await start_with_everyone(party)
    return room


async def _run(racer, rng, seconds=(4, 14), *, ends=False):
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
    asyncio.get_running_loop().call_later(rng.uniform(*seconds), stop.set)
    await racer.play(room.race, stop, ends=ends)
    return room.race


async def _all(coroutines):
    async with asyncio.TaskGroup() as group:
        for coroutine in coroutines:
            group.create_task(coroutine)
