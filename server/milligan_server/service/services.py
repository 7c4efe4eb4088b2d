"""What the use cases of one server process share, and the duties that it does unasked."""

import asyncio
import contextlib
from functools import partial
from typing import Final

from milligan_server.race import lifecycle
from milligan_server.race.model import Actor
from milligan_server.service import moves
from milligan_server.service.bots import BotRecorder
from milligan_server.service.dead_ends import DeadEnds
from milligan_server.service.dealer import Dealer
from milligan_server.service.hub import Hub
from milligan_server.service.meters import Meters
from milligan_server.service.policy import Policy
from milligan_server.service.tasks import Tasks
from milligan_server.store.database import Unavailable
from milligan_server.store.moves import MoveWriter
from milligan_server.store.news import Listener
from milligan_server.store.store import Store
from milligan_server.workers.pool import Worker

_RETRY_SECONDS: Final = 1.0
_GOODBYE_SECONDS: Final = 1.0


class Services:
    def __init__(self, store: Store, policy: Policy) -> None:
        self.store = store
        self.policy = policy
        self.meters = Meters()
        self.tasks = Tasks()
        self.hub = Hub(store, policy, self.tasks)
        self.rooms = self.hub.rooms
        self.moves = MoveWriter(store.database, store.clock, store.leases.process, moves.settle)
        self.dealer = Dealer(store.deals, shelf_size=policy.deal_pool)
        self.bots = BotRecorder(self.rooms, self.tasks)
        self.dead_ends = DeadEnds(self.rooms, store.clock, self.tasks)
        self.hint_worker = Worker()
        self.analysis_worker = Worker()
        self._listener = Listener(store.database, store.leases.process)

    def start(self) -> None:
        tasks, hub = self.tasks, self.hub
        tasks.spawn(self._listener.listen(hub.hear, lambda: tasks.spawn(hub.audit())))
        tasks.repeat(self.store.leases.renew, every=1.0)
        tasks.repeat(self.sweep, every=1.0)
        tasks.repeat(hub.audit, every=2.0)
        tasks.repeat(self.dead_ends.look_quickly, every=0.5)
        tasks.repeat(self.dead_ends.look_deeply, every=0.5)
        tasks.repeat(self.dealer.restock, every=0.05)
        tasks.repeat(self.trim_archive, every=10.0)

    async def stop(self) -> None:
        self._listener.stop()
        await self.tasks.stop()
        for employer in (self.dealer, self.bots, self.dead_ends):
            employer.stop()
        self.hint_worker.stop()
        self.analysis_worker.stop()
        # Giving up the lease shows everyone who was here as offline, without a write for each.
        with contextlib.suppress(Unavailable, TimeoutError):
            await asyncio.wait_for(self.store.leases.release(), _GOODBYE_SECONDS)

    async def sweep(self) -> None:
        """Attend to every room that is due, whether or not anybody here is in it."""
        while not self.tasks.stopping and (codes := await self.store.rooms.claim_due()):
            await asyncio.gather(*(self.tasks.guard(self._attend(code)) for code in codes))

    async def trim_archive(self) -> None:
        await self.store.archive.trim(
            older_than=self.store.clock.now() - self.policy.keep_races_ms,
            most_bytes=self.policy.keep_races_bytes,
        )

    def report_disconnect(self, code: str, actor: Actor) -> None:
        self.tasks.spawn(self._disconnect(code, actor))

    async def _attend(self, code: str) -> None:
        if state := await self.rooms.reschedule(code):
            self.bots.attend(state.room)

    async def _disconnect(self, code: str, actor: Actor) -> None:
        # Our lease vouches for this link, so nobody else would ever take it offline.
        while not self.tasks.stopping:
            try:
                await self.rooms.change(code, partial(lifecycle.disconnect, actor=actor))
            except Unavailable:
                await asyncio.sleep(_RETRY_SECONDS)
            else:
                return
