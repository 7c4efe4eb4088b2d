"""The whole store behind one handle."""

import asyncio
import contextlib
from collections.abc import Iterator
from typing import Any, Final

from redis.asyncio import RedisCluster
from redis.exceptions import AuthenticationError, RedisClusterException, RedisError, ResponseError

from milligan_server.store import keys
from milligan_server.store.archive import Archive
from milligan_server.store.bulk import scan_keys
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
    def __init__(self, url: str, *, name: str | None = None) -> None:
        try:
            self.database = Database(url)
        except (ValueError, TypeError, *FAILURES) as error:
            raise _invalid_address(error) from None
        self.name = name or f"Redis at {self.database.address}"
        self.clock = Clock()
        self.leases = Leases(self.database, self.clock)
        self.rooms = RoomStore(self.database, self.clock, self.leases.process)
        self.deals = DealPool(self.database)
        self.archive = Archive(self.database)
        self.players = Players(self.database)
        self.dailies = Dailies(self.database)
        self.leaderboards = Leaderboards(self.database)

    async def open(self) -> None:
        """Get ready to serve: check this Redis and its data, take a lease and read the clock."""
        await self.check_server()
        with self.explaining_failures():
            await self.leases.renew()  # First, so that a restore which begins now will see us.
            try:
                await self.check_data()
            except UnusableStore:
                await self.leases.release()
                raise
            await self.database.call("SET", keys.FORMAT, FORMAT, "NX")
        self.database.log_failures = True

    async def close(self) -> None:
        await self.database.close()

    async def check_server(self) -> None:
        with self.explaining_failures():
            try:
                info = await self.database.client.info()
            except (TypeError, UnicodeError) as error:  # These are only noticed on connecting.
                raise _invalid_address(error) from None
            except OSError as error:
                raise Unavailable(str(error)) from error
        found = str(info["redis_version"])
        if tuple(int(part) for part in found.split(".")[:2]) < OLDEST_REDIS:
            raise UnusableStore(f"Milligan needs Redis 7.0 or newer, and {self.name} is {found}.")
        if info.get("cluster_enabled") and not self.database.clustered:
            raise UnusableStore(f"{self.name} is a cluster; name it with redis+cluster://.")

    async def check_data(self) -> None:
        if await self.is_half_restored():
            raise UnusableStore(
                f"A restore into {self.name} has not finished; wait for it, or run it again."
            )
        stored_format = int(await self.database.call("GET", keys.FORMAT) or FORMAT)
        if stored_format > FORMAT:
            raise UnusableStore(
                f"The data in {self.name} has format {stored_format}, from a newer Milligan; "
                f"this version reads up to format {FORMAT}."
            )

    async def answers(self) -> bool:
        with contextlib.suppress(Unavailable):
            await self.database.call("EXISTS", keys.FORMAT)
            return True
        return False

    async def is_unused(self) -> bool:
        stamped = await self.database.call("EXISTS", keys.FORMAT)
        return not stamped and not await scan_keys(self.database, keys.EVERY_KEY)

    async def is_half_restored(self) -> bool:
        return bool(await self.database.call("EXISTS", keys.RESTORING))

    async def can_write(self) -> bool:
        """Whether every shard takes a write now."""
        groups = self.database.groups(range(keys.SHARDS), int)
        probes = (self.database.run("probe", [keys.probe(shards[0])]) for shards in groups)
        outcomes = await asyncio.gather(*probes, return_exceptions=True)
        return not any(isinstance(outcome, BaseException) for outcome in outcomes)

    async def risks(self) -> list[str]:
        """Settings of this Redis, on any of its nodes, that could lose data."""
        client = self.database.client
        targets: list[dict[str, Any]] = [{}]
        if isinstance(client, RedisCluster):
            targets = [{"target_nodes": node} for node in client.get_primaries()]
        found: list[str] = []
        for target in targets:
            with contextlib.suppress(*FAILURES):
                info, config = await client.info(**target), {}
                with contextlib.suppress(ResponseError):  # Hosted ones often refuse CONFIG.
                    config = await client.config_get("appendfsync", "save", **target)
                found += _risks(info, config)
        return list(dict.fromkeys(found))

    @contextlib.contextmanager
    def explaining_failures(self) -> Iterator[None]:
        """Turn any failure of Redis into a sentence for the operator."""
        try:
            yield
        except (Unavailable, RedisError, RedisClusterException) as error:
            if isinstance(error, AuthenticationError):
                raise UnusableStore(f"{self.name} wants another password.") from None
            raise UnusableStore(f"Cannot use {self.name}: {_cause(error)}.") from None


def _risks(info: dict[str, Any], config: dict[Any, Any]) -> Iterator[str]:
    policy = info.get("maxmemory_policy", "noeviction")
    if policy != "noeviction":
        yield f"Redis may evict races ({policy}); set maxmemory-policy noeviction."
    if info.get("aof_enabled") == 0:
        kept = "nothing" if config.get("save") == "" else "at most snapshots"
        yield f"Redis keeps {kept} on disk; set appendonly yes and appendfsync always."
    elif config.get("appendfsync", "always") != "always":
        yield "A power cut can lose Redis's latest moves; set appendfsync always."


def _invalid_address(error: Exception) -> UnusableStore:
    return UnusableStore(f"--redis (MILLIGAN_REDIS) is not a valid address: {_cause(error)}.")


def _cause(error: Exception) -> str:
    return " ".join(str(error).split()).rstrip(".")
