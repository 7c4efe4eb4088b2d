"""Which server processes are alive. Each holds a lease, so a killed one leaves no ghosts."""

import math
import secrets
import time
from collections.abc import Set
from typing import Final

from milligan_server.store import keys
from milligan_server.store.clock import Clock
from milligan_server.store.database import Database, Lane, Script, Unavailable

_LEASE_MS: Final = 5000
_OUTAGE_SECONDS: Final = _LEASE_MS / 2000
_RENEW: Final = Script(__package__, "renew_lease")


class Leases:
    def __init__(self, database: Database, clock: Clock) -> None:
        self.process = keys.PROCESS_PREFIX + secrets.token_hex(6)
        self.alive: Set[str] = {self.process}
        self._database = database
        self._clock = clock
        self._renewed_at = math.inf
        self._lenient_until = -math.inf

    async def renew(self) -> None:
        """Extend this process's lease, learn who else has one, and set the clock."""
        asked_at = time.monotonic()
        stamp, alive = await self._database.run(
            _RENEW, [keys.PROCESSES], self.process, _LEASE_MS, lane=Lane.UPKEEP
        )
        self._clock.observe(stamp, asked_at=asked_at)
        now = time.monotonic()
        # What kept us from Redis may have kept the others too, so they get time to come back.
        if now - self._renewed_at > _OUTAGE_SECONDS:
            self._lenient_until = now + _LEASE_MS / 1000
        self._renewed_at = now
        self.alive = {process.decode() for process in alive}

    async def release(self) -> None:
        await self._database.call("ZREM", keys.PROCESSES, self.process, lane=Lane.UPKEEP)

    async def lapsed(self, processes: Set[str]) -> Set[str]:
        if not processes <= self.alive:
            try:
                await self.renew()  # A process that we have not heard of may simply be new.
            except Unavailable:  # In a cluster, the caller's room may be on a node that is well.
                return set()
        return set() if time.monotonic() < self._lenient_until else processes - self.alive
