"""Parties that race again and again while faults strike, and the audit afterwards."""

import asyncio
import contextlib
import itertools
import random
import tempfile
import traceback
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from milligan_server.store.database import Unavailable
from milligan_server.store.store import Store
from tests.faults import network
from tests.faults.audit import audit
from tests.faults.chaos.deals import stock_the_pool
from tests.faults.chaos.outings import OUTINGS
from tests.faults.chaos.site import eventually
from tests.faults.ledger import Verdict
from tests.faults.racers import Racer
from tests.support.waiting import until

_PARTY = 4
_SECONDS_FOR_A_FAULT = 120
_SECONDS_FOR_AN_OUTING = 400


@dataclass(frozen=True)
class Rig:
    """One site with racers of its own. Rigs mostly wait, so several can run at once."""

    name: str
    open_site: Callable
    faults: Iterable
    outings: Sequence = tuple(OUTINGS)
    least_outings: int = 1
    """For each party, however soon the faults end."""


async def run_chaos(rigs, *, seed, racer_count, pause=0.8, report=print):
    verdict = Verdict()
    async with contextlib.AsyncExitStack() as stack:
        enter = stack.enter_async_context
        hosts = None if network.obstacle() else await enter(network.Network())
        runs = []
        for rig in rigs:
            directory = stack.enter_context(tempfile.TemporaryDirectory(prefix="milligan-chaos-"))
            site = await enter(rig.open_site(Path(directory), hosts))
            names = (f"{rig.name} #{number}" for number in range(1, racer_count + 1))
            racers = [
                await enter(Racer(site.front.url, name, seed=seed, pause=pause)) for name in names
            ]
            runs.append(_RigRun(rig, site, racers, f"{seed} {rig.name}", verdict, report))
        async with asyncio.TaskGroup() as group:
            for run in runs:
                group.create_task(run.race_and_audit())
    return verdict


@dataclass
class _RigRun:
    rig: Rig
    site: object
    racers: list
    seed: str
    verdict: Verdict
    report: Callable
    calm: bool = False

    async def race_and_audit(self):
        with self._noting("The run"):
            await self._restock()
            async with asyncio.TaskGroup() as parties:
                for number, first in enumerate(range(0, len(self.racers), _PARTY)):
                    parties.create_task(self._go_out(number, self.racers[first : first + _PARTY]))
                with self._noting("A fault"):
                    await self._strike()
                self.calm = True
            await audit(self.verdict, self.racers)
            await asyncio.gather(*(racer.client.close() for racer in self.racers))
            if stale := await _rooms_with_stale_seats(self.site):
                self._note(f"Players who have gone are still online in {', '.join(stale)}.")
        for server in self.site.servers:
            if "Traceback" in server.output:
                self._note(f"A server failed:\n{server.output.partition('Traceback')[2][:4000]}")

    async def _go_out(self, number, party):
        """Each party begins with another pair of outings, so that a short run has them all."""
        rng = random.Random(f"{self.seed} party {number}")
        outings = itertools.islice(itertools.cycle(self.rig.outings), 2 * number, None)
        for count, outing in enumerate(outings, start=1):
            with self._noting(f"The {outing.__name__} of party {number}", party):
                async with asyncio.timeout(_SECONDS_FOR_AN_OUTING):
                    await outing(party, rng)
            # Leaving resigns any run that a problem has cut short.
            with self._noting(f"The leaving of party {number}", party):
                await asyncio.gather(*(racer.leave() for racer in party))
            if self.calm and count >= self.rig.least_outings:
                return

    async def _strike(self):
        await asyncio.wait_for(self._play_resumes(), _SECONDS_FOR_A_FAULT)
        for number, fault in enumerate(self.rig.faults):
            name = fault.__name__.replace("_", " ")
            self.report(f"{self.rig.name}: {name}")
            self.verdict.faults[name] += 1
            async with asyncio.timeout(_SECONDS_FOR_A_FAULT):
                await fault(self.site, self.racers, random.Random(f"{self.seed} fault {number}"))
                await self.site.revive()
                await self._restock()
                await self._play_resumes()

    async def _restock(self):
        async def stocked():
            with contextlib.suppress(Unavailable):
                await stock_the_pool(self.site.redis_url, len(self.racers))
                return True

        await eventually(stocked)

    async def _play_resumes(self):
        """A fault that strikes while nobody is moving proves little."""
        before = {racer: racer.acks_heard for racer in self.racers}

        async def enough_have_moved():
            moved = sum(racer.acks_heard > count for racer, count in before.items())
            return 4 * moved >= len(before) and all(racer.client.online for racer in before)

        await eventually(enough_have_moved)

    @contextlib.contextmanager
    def _noting(self, what, racers=()):
        """One failure does not end the run, since the audit may explain it."""
        try:
            yield
        except Exception:
            rooms = "".join(f"{racer.name}: {racer.client.room}\n" for racer in racers)
            self._note(f"{what} failed:\n{traceback.format_exc()}{rooms}")

    def _note(self, problem):
        self.verdict.problems.append(f"{self.rig.name}: {problem}")
        self.report(self.verdict.problems[-1])


async def _rooms_with_stale_seats(site):
    """Rooms in which a live process still vouches for somebody, once everybody has hung up."""
    store, stale = Store(site.redis_url), []

    async def all_clear():
        await store.leases.renew()
        loaded = [await store.rooms.load(code) for code in await store.rooms.codes()]
        rooms = [each.state.room for each in loaded if each]
        stale[:] = [room.code for room in rooms if room.processes() & store.leases.alive]
        return not stale

    with contextlib.suppress(TimeoutError):
        await until(all_clear)
    await store.close()
    return stale
