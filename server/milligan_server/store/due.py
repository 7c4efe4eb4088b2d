"""Due sets: names sorted by when they next need attention, which any process may give."""

import asyncio
from collections.abc import Callable
from typing import Final

from milligan_server.store import keys
from milligan_server.store.database import Database, Script, Unavailable

CLAIM_MS: Final = 5000
"""How long the others leave a name to the process that took it."""

_CLAIMS_FOR_A_SET: Final = 4
_CLAIM: Final = Script(__package__, "claim_due")


async def claim_due(database: Database, set_of: Callable[[int], str], now: int) -> list[str]:
    """Take a few of the names that are due in the set of every shard."""

    async def claim(shards: list[int]) -> list[bytes]:
        sets = list(map(set_of, shards))
        try:
            return list(await database.run(_CLAIM, sets, now, now + CLAIM_MS, _CLAIMS_FOR_A_SET))
        except Unavailable:
            return []  # The other nodes of a cluster still have deadlines to meet.

    claimed = await asyncio.gather(*map(claim, database.groups(range(keys.SHARDS), int)))
    return [name.decode() for names in claimed for name in names]
