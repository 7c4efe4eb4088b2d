"""Which server processes are alive. Each holds a lease, so a killed one leaves no ghosts."""

import secrets
import time
from collections.abc import Set
from typing import Final

from milligan_server.store import keys
from milligan_server.store.clock import Clock
from milligan_server.store.database import Database

_LEASE_MS: Final = 5000


class Leases:
    def __init__(self, database: Database, clock: Clock) -> None:
        self.process = secrets.token_hex(6)
        self.alive: Set[str] = {self.process}
        self._database = database
        self._clock = clock

    async def renew(self) -> None:
        """Extend this process's lease, learn who else has one, and set the clock."""
        asked_at = time.monotonic()
        stamp, alive = await self._database.run(
            "renew_lease", [keys.PROCESSES], self.process, _LEASE_MS
        )
        self._clock.observe(stamp, asked_at=asked_at)
        self.alive = {process.decode() for process in alive}

    async def release(self) -> None:
        await self._database.call("ZREM", keys.PROCESSES, self.process)

    async def lapsed(self, processes: Set[str]) -> Set[str]:
        if not processes <= self.alive:
            await self.renew()  # A process that we have not heard of may simply be new.
        return processes - self.alive
