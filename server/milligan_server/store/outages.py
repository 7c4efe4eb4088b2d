"""Keeping count of the time in which no move could be stored.

Every process leaves a pulse each second, wherever rooms are kept, and in the way that a move would
go. A gap between pulses is an outage, whether it was Redis or every server that was away.
"""

import asyncio
import contextlib
import math
from time import monotonic
from typing import Final

from milligan_server.room import secrecy
from milligan_server.store import keys
from milligan_server.store.clock import Clock
from milligan_server.store.database import Database, Script, Unavailable

_SILENCE_SECONDS: Final = 5.0
_READ: Final = Script(__package__, "read_outages", needs="outages")
_PULSE: Final = Script(__package__, "pulse", needs="outages")


class Outages:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database = database
        self._clock = clock
        pulses = {keys.pulse(shard, clustered=database.clustered) for shard in range(keys.SHARDS)}
        self._stored_at = dict.fromkeys(pulses, -math.inf)
        self._failing: set[str] = set()
        self._last_stamp = self.last_ended = 0

    def last(self) -> int:
        """When the latest outage ended. Now, if one may be going on."""
        silent = monotonic() - min(self._stored_at.values()) >= _SILENCE_SECONDS
        return self._clock.now() if silent else self.last_ended

    async def exact_time(self, near: str) -> int:
        """By the clock of the node that holds a player or a room."""
        return (await self.read(keys.shard_of(near)))[0]

    async def read(self, shard: int) -> tuple[int, int]:
        """The exact time, and the total of a shard's outages until then."""
        pulse = keys.pulse(shard, clustered=self._database.clustered)
        stamp, total = await self._database.run(_READ, [pulse])
        return self._clock.instant(stamp), total

    def embargo_has_passed(self, reveals_at: int) -> bool:
        return secrecy.embargo_has_passed(reveals_at, self._clock.now(), self.last())

    async def pulse(self) -> bool:
        """True if an outage has ended since the last call."""
        before = self.last_ended
        await asyncio.gather(*map(self._pulse, self._stored_at))
        return self.last_ended > before

    async def _pulse(self, key: str) -> None:
        with contextlib.suppress(Unavailable):
            # A primary that has too few replicas still writes, but no move would be acknowledged.
            if key in self._failing:
                await self._database.call("EXISTS", key)
            self._failing.add(key)
            ended = await self._database.run(_PULSE, [key])
            self._failing.discard(key)
            self._stored_at[key] = monotonic()
            if ended > self._last_stamp:
                self._last_stamp, self.last_ended = ended, self._clock.instant(ended)
