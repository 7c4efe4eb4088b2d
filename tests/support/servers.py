"""A real server, run in the test's own event loop so that its clock can be moved."""

import asyncio
from contextlib import AsyncExitStack

from milligan_protocol.vocabulary import Grade, SeedSource, Variant
from milligan_server.app.server import running_server
from milligan_server.app.settings import Settings, StoreSettings
from milligan_server.race.model import Deal
from tests.support.data import winning_line


class RunningServer:
    def __init__(self, fleet):
        self._fleet = fleet
        self._stack = AsyncExitStack()

    async def start(self, redis_url, **settings):
        settings = {"port": 0, "deal_pool": 0, "store": StoreSettings(redis=redis_url)} | settings
        server = await self._stack.enter_async_context(running_server(Settings(**settings)))
        self.services, self.gateway, self.port = server.services, server.gateway, server.port
        self.store = server.services.store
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
                await server.services.sweep()
                await asyncio.gather(*map(server.services.rooms.tick, server.services.hub.channels))

    async def travel_to(self, moment):
        await self.advance(moment.timestamp() - self.now() / 1000)

    async def stock(self, *seeds, variant="miss-milligan"):
        """Put deals in the pool, to be taken in order. Seeds 1 to 3 come with their wins."""
        for seed in seeds:
            proof = " ".join(winning_line(variant, seed)) if seed in "123" else "d"
            deal = Deal(Variant(variant), seed, SeedSource.SERVER, Grade.EASY, proof)
            await self.store.deals.stock(deal, Grade.EASY, most=100)
