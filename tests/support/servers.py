"""A real server, run in the test's own event loop so that its clock can be moved."""

import asyncio
from contextlib import AsyncExitStack

from milligan_protocol.vocabulary import Grade, Length, SeedSource, Variant
from milligan_server.app.server import running_server
from milligan_server.app.settings import Settings, StoreSettings
from milligan_server.features.daily import Tables
from milligan_server.features.deals import DealPool
from milligan_server.features.records import Archive
from milligan_server.room.deals import as_sprint
from milligan_server.room.model import Deal
from milligan_server.store import keys
from milligan_server.store.ranking import Rankings
from tests.support.data import sprint_of, winning_line

STOCKED = {"grade": "easy"}
"""With no pool of its own, a server takes a stocked deal only for a room that asks for a grade."""


class RunningServer:
    def __init__(self, fleet):
        self._fleet = fleet
        self._stack = AsyncExitStack()

    async def start(self, redis_url, **settings):
        settings = {"port": 0, "deal_pool": 0, "store": StoreSettings(redis=redis_url)} | settings
        server = await self._stack.enter_async_context(running_server(Settings(**settings)))
        self.kernel, self.gateway, self.port = server.kernel, server.gateway, server.port
        self.store = server.kernel.store
        database = self.store.database
        self.pool, self.archive = DealPool(database), Archive(database)
        self.tables = Tables(database, Rankings(database, self.store.profiles))
        self.url = f"ws://127.0.0.1:{self.port}"
        self.http_url = f"http://127.0.0.1:{self.port}"
        if self._fleet:
            self.store.clock.skew_ms = self._fleet[0].store.clock.skew_ms
        self._fleet.append(self)
        self.running = True
        return self

    async def stop(self):
        self.running = False
        await self._stack.aclose()

    def now(self):
        return self.store.clock.now()

    async def advance(self, seconds):
        """Move the clock of every server in the test, and let what falls due happen."""
        for server in self._fleet:
            server.store.clock.skew_ms += round(1000 * seconds)
        for server in self._fleet:
            if server.running:
                await server.kernel.sweep_jobs()
                await server.kernel.sweep_rooms()
                await asyncio.gather(*map(server.kernel.rooms.tick, server.kernel.hub.channels))

    async def outage(self, seconds):
        """As if no move could have been stored for that long, until now."""
        await self.store.outages.pulse()
        pulse = keys.pulse(0, clustered=False)
        await self.store.database.call("HINCRBY", pulse, "total", 1000 * seconds)
        now = await self.store.outages.exact_time("") - self.store.clock.skew_ms
        await self.store.database.call("HSET", pulse, "ended", 1000 * now)
        for server in self._fleet:
            server.store.clock.skew_ms += 1000 * seconds
        await asyncio.gather(*(server.kernel.hub.keep_pulse() for server in self._fleet))

    def duty(self, name):
        """The work of a feature's duty, to be done now rather than in its own time."""
        duties = (duty for feature in self.kernel.features for duty in feature.duties)
        return next(duty.work for duty in duties if duty.work.__name__ == name)

    async def travel_to(self, moment):
        await self.advance(moment.timestamp() - self.now() / 1000)

    async def stock(self, *seeds, variant="miss-milligan"):
        """Put deals in the pool, to be taken in order. Seeds 1 to 3 come with their wins."""
        for seed in seeds:
            proof = " ".join(winning_line(variant, seed)) if seed in "123" else "d"
            deal = Deal(Variant(variant), seed, SeedSource.SERVER, Grade.EASY, proof)
            await self.pool.stock(deal, Grade.EASY, most=100)

    async def stock_sprints(self, *seeds, variant="miss-milligan", length=Length.STANDARD):
        """The same for sprints, of seeds 1 to 3."""
        for seed in seeds:
            opening, rest = sprint_of(variant, seed)
            deal = Deal(Variant(variant), seed, SeedSource.SERVER, Grade.EASY, " ".join(rest))
            await self.pool.stock(as_sprint(deal, length, opening), Grade.EASY, most=100)
