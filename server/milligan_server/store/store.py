"""The whole store behind one handle."""

import asyncio
from typing import Final

from redis.exceptions import AuthenticationError, ResponseError

from milligan_server.store import keys
from milligan_server.store.archive import Archive
from milligan_server.store.clock import Clock
from milligan_server.store.dailies import Dailies
from milligan_server.store.database import FAILURES, Database, Unavailable
from milligan_server.store.deals import DealPool
from milligan_server.store.leaderboards import Leaderboards
from milligan_server.store.leases import Leases
from milligan_server.store.players import Players
from milligan_server.store.rooms import RoomStore

FORMAT: Final = 1
OLDEST_REDIS: Final = (7, 0)


class UnusableStore(Exception):
    """The message tells the operator why."""


class Store:
    def __init__(self, url: str) -> None:
        try:
            self.database = Database(url)
        except (ValueError, TypeError, *FAILURES) as error:
            raise UnusableStore(f"The Redis address is not valid: {error}") from None
        self.clock = Clock()
        self.leases = Leases(self.database, self.clock)
        self.rooms = RoomStore(self.database, self.clock, self.leases.process)
        self.deals = DealPool(self.database)
        self.archive = Archive(self.database)
        self.players = Players(self.database)
        self.dailies = Dailies(self.database)
        self.leaderboards = Leaderboards(self.database)

    async def open(self) -> None:
        """Check that this Redis and its data are ones that we can use, and read the clock."""
        address = self.database.address
        try:
            await self._check_server()
            await self.database.call("SET", keys.FORMAT, FORMAT, "NX")
            stored_format = int(await self.database.call("GET", keys.FORMAT))
            if stored_format > FORMAT:
                raise UnusableStore(
                    f"The data at {address} has format {stored_format}, from a newer Milligan; "
                    f"this version reads up to format {FORMAT}."
                )
            await self.leases.renew()
        except AuthenticationError:
            raise UnusableStore(f"Redis at {address} wants another password.") from None
        except (Unavailable, *FAILURES) as error:
            cause = " ".join(str(error).split()).rstrip(".")
            raise UnusableStore(f"Cannot use Redis at {address}: {cause}.") from None
        self.database.log_failures = True

    async def close(self) -> None:
        await self.database.close()

    async def can_write(self) -> bool:
        """Whether every shard takes a write now."""
        groups = self.database.groups(range(keys.SHARDS), int)
        probes = (self.database.run("probe", [keys.probe(shards[0])]) for shards in groups)
        outcomes = await asyncio.gather(*probes, return_exceptions=True)
        return not any(isinstance(outcome, BaseException) for outcome in outcomes)

    async def risks(self) -> list[str]:
        """Settings of this Redis that could lose data. Hosted ones may not let us ask."""
        try:
            config = await self.database.client.config_get("maxmemory*", "append*", "save")
        except ResponseError:
            return []
        risks = []
        policy = config.get("maxmemory-policy", "noeviction")
        if policy != "noeviction":
            risks.append(f"Redis may evict races ({policy}); set maxmemory-policy noeviction.")
        if config.get("appendonly") == "no":
            kept = "only snapshots" if config.get("save") else "nothing"
            risks.append(f"Redis keeps {kept} on disk; set appendonly yes, appendfsync always.")
        elif config.get("appendfsync", "always") != "always":
            risks.append("A power cut can lose Redis's latest moves; set appendfsync always.")
        return risks

    async def _check_server(self) -> None:
        address = self.database.address
        info = await self.database.client.info()
        version = tuple(int(part) for part in str(info["redis_version"]).split(".")[:2])
        if version < OLDEST_REDIS:
            raise UnusableStore(f"Redis at {address} is {info['redis_version']}; 7.0 is needed.")
        if info.get("cluster_enabled") and not self.database.clustered:
            raise UnusableStore(f"Redis at {address} is a cluster; name it with redis+cluster://.")
