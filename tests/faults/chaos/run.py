"""Rooms that race again and again while faults strike, and the audit afterwards."""

import asyncio
import contextlib
import random
import tempfile
from collections import Counter
from pathlib import Path

from milligan_protocol.vocabulary import Variant
from milligan_server.store.store import Store
from tests.faults.chaos.site import open_site
from tests.faults.ledger import Verdict
from tests.faults.racers import Race, Racer
from tests.support.waiting import until

_SEATS = 5
_PAUSE_SECONDS = 0.8
_SECONDS_FOR_A_STEP = 120


async def run_chaos(*, seed, racer_count, faults, module, report):
    async with contextlib.AsyncExitStack() as stack:
        data_dir = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="milligan-chaos-")))
        site = await stack.enter_async_context(open_site(data_dir, module))
        racers = [
            await stack.enter_async_context(
                Racer(site.front.url, f"Fox {number}", seed=seed, pause=_PAUSE_SECONDS)
            )
            for number in range(1, racer_count + 1)
        ]
        races, calm = [], asyncio.Event()
        async with asyncio.timeout(None) as deadline, asyncio.TaskGroup() as rooms:

            def allow_a_step():
                deadline.reschedule(asyncio.get_running_loop().time() + _SECONDS_FOR_A_STEP)

            for first in range(0, racer_count, _SEATS):
                rng = random.Random(f"{seed} room {first}")
                rooms.create_task(_keep_racing(racers[first : first + _SEATS], rng, calm, races))
            for number, fault in enumerate(faults, start=1):
                allow_a_step()
                await _play_resumes(racers)
                report(f"{number:3}/{len(faults)}  {fault.__name__.replace('_', ' ')}")
                await fault(site, racers, random.Random(f"{seed} fault {number}"))
                await site.revive()
            allow_a_step()
            await _play_resumes(racers)
            calm.set()
        return await _audit(site, racers, races)


async def _keep_racing(racers, rng, calm, races):
    """Some races are won, some resigned and some run out of time, so faults hit every phase."""
    while not calm.is_set():
        seconds = rng.randint(8, 40)
        race = Race(
            racers,
            champion=rng.random() < 0.5,
            variant=rng.choice(list(Variant)),
            seed=rng.choice("123"),
            countdown=rng.randint(0, 3),
            time_limit=seconds if rng.random() < 0.3 else 1800,
        )
        try:
            await race.gather()
            await race.start()
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(calm.wait(), seconds + 3)
            await race.finish()
        finally:
            await race.abandon()
        races.append(race)


async def _play_resumes(racers):
    """A fault that strikes while nobody is moving proves little."""

    def acks(racer):
        return sum(len(run.acks) for run in racer.runs.values())

    before = {racer: acks(racer) for racer in racers}

    def most_have_moved():
        moved = sum(acks(racer) > before[racer] for racer in racers)
        return 2 * moved >= len(racers) and all(racer.client.online for racer in racers)

    await until(most_have_moved, timeout=None)


async def _audit(site, racers, races):
    verdict, games = Verdict(), Counter()
    for race in races:
        games.update(await race.audit(verdict))
    for racer in racers:
        counted = sum(variant.games for variant in (await racer.client.stats()).variants)
        if counted != games[racer.id]:
            verdict.problems.append(f"{racer.name} ran {games[racer.id]} races, not {counted}.")
    await asyncio.gather(*(racer.client.close() for racer in racers))
    if ghosts := await _haunted_rooms(site):
        verdict.problems.append(f"Players who have gone are still online in {', '.join(ghosts)}.")
    for server in site.servers:
        if "Traceback" in server.output:
            log = server.output[server.output.index("Traceback") :]
            verdict.problems.append(f"A server failed:\n{log[:4000]}")
    return verdict


async def _haunted_rooms(site):
    """Rooms in which a live process still vouches for somebody, once everybody has hung up."""
    store, haunted = Store(site.redis_url), []

    async def all_clear():
        await store.leases.renew()
        rooms = [(await store.rooms.load(code)).state.room for code in await store.rooms.codes()]
        haunted[:] = [room.code for room in rooms if room.processes() & store.leases.alive]
        return not haunted

    with contextlib.suppress(TimeoutError):
        await until(all_clear)
    await store.close()
    return haunted
