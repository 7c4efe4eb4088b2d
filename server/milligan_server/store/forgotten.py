"""Who has asked to be forgotten lately, so that a race of theirs which ends later obeys too."""

import asyncio
from collections.abc import Iterable
from typing import Final

from milligan_server.store import keys
from milligan_server.store.clock import Clock
from milligan_server.store.database import Database, Script

# Far longer than any race, since its result may have to wait for a server to come back.
_MARK_MS: Final = 30 * 86_400_000
_MARK: Final = Script(__package__, "mark_forgotten")


class Forgotten:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database = database
        self._clock = clock

    async def mark(self, player: str) -> None:
        await self._database.run(_MARK, [keys.forgotten(player)], self._clock.skew_ms, _MARK_MS)

    async def among(self, players: Iterable[str], *, since: int) -> frozenset[str]:
        async def ask(group: list[str]) -> list[str]:
            marks = await self._database.call("MGET", *map(keys.forgotten, group))
            return [who for who, at in zip(group, marks, strict=True) if at and int(at) >= since]

        answers = await asyncio.gather(*map(ask, self._database.groups(players, keys.shard_of)))
        return frozenset().union(*answers)
