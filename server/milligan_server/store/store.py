"""The kernel's store behind one handle, and checks on the Redis that holds it."""

import contextlib
import re
import secrets
from collections.abc import Iterator
from functools import partial
from typing import Final

from redis.exceptions import AuthenticationError, RedisClusterException, RedisError

from milligan_server.store import keys
from milligan_server.store.bulk import scan_keys
from milligan_server.store.bus import Bus
from milligan_server.store.clock import Clock
from milligan_server.store.database import FAILURES, Database, Lane, Unavailable
from milligan_server.store.forgotten import Forgotten
from milligan_server.store.health import RIGHTS, Health
from milligan_server.store.jobs import JobStore
from milligan_server.store.leases import Leases
from milligan_server.store.receipts import Receipts
from milligan_server.store.rooms import RoomStore

OLDEST_REDIS: Final = (7, 0)

# OpenSSL's words for the faults that only its strict checks find.
_STRICT_FAULT: Final = re.compile(
    "key usage|key identifier|basic constraints|marked critical|path length|empty subject",
    re.IGNORECASE,
)


class UnusableStore(Exception):
    """The message tells the operator why."""


class Store:
    def __init__(self, url: str, *, name: str | None = None, replicas: int = 0) -> None:
        try:
            self.database = Database(url, replicas=replicas)
        except (ValueError, TypeError, *FAILURES) as error:
            raise _invalid_address(error) from None
        self._upkeep = partial(self.database.call, lane=Lane.UPKEEP)
        self.name = name or f"Redis at {self.database.address}"
        self.server_id = ""
        """Random, public, and carried by a backup. Known once the store is open."""
        self.health = Health(self.database)
        self.clock = Clock()
        self.leases = Leases(self.database, self.clock)
        self.rooms = RoomStore(self.database, self.clock, self.leases.process)
        self.jobs = JobStore(self.database, self.clock)
        self.receipts = Receipts(self.database, self.clock)
        self.forgotten = Forgotten(self.database, self.clock)
        self.bus = Bus(self.database, self.leases.process)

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
            await self._upkeep("SET", keys.FORMAT, keys.DATA_FORMAT, "NX")
            await self._upkeep("SET", keys.SERVER_ID, secrets.token_hex(16), "NX")
            self.server_id = await self.stored_id()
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
        stored_format = int(await self._upkeep("GET", keys.FORMAT) or keys.DATA_FORMAT)
        if stored_format > keys.DATA_FORMAT:
            raise UnusableStore(
                f"The data in {self.name} has format {stored_format}, from a newer Milligan; "
                f"this version reads up to format {keys.DATA_FORMAT}."
            )

    async def stored_id(self) -> str:
        return bytes(await self._upkeep("GET", keys.SERVER_ID) or b"").decode()

    async def answers(self) -> bool:
        with contextlib.suppress(Unavailable):
            await self._upkeep("EXISTS", keys.FORMAT)
            return True
        return False

    async def is_unused(self) -> bool:
        stamped = await self._upkeep("EXISTS", keys.FORMAT)
        return not stamped and not await scan_keys(self.database, keys.EVERY_KEY)

    async def is_half_restored(self) -> bool:
        return bool(await self._upkeep("EXISTS", keys.RESTORING))

    @contextlib.contextmanager
    def explaining_failures(self) -> Iterator[None]:
        """Turn any failure of Redis into a sentence for the operator."""
        try:
            yield
        except (Unavailable, RedisError, RedisClusterException) as error:
            if isinstance(error, AuthenticationError):
                raise UnusableStore(
                    f"{self.name} wants another password; put it in --redis."
                ) from None
            cause = _cause(error)
            raise UnusableStore(f"Cannot use {self.name}: {cause}.{_cure(cause)}") from None


def _cure(cause: str) -> str:
    if "permission" in cause.lower() and "denied" not in cause.lower():
        return f" Give its user {RIGHTS}."
    if "CERTIFICATE_VERIFY_FAILED" not in cause:
        unreachable = "connecting to" in cause
        return " Check that it is running, and its address." if unreachable else ""
    if _STRICT_FAULT.search(cause):
        return (
            " Python 3.13 and later hold certificates strictly to RFC 5280. Issue them again, or "
            "add ssl_exclude_verify_flags=VERIFY_X509_STRICT to the address's query; the "
            "signature, the dates and the host name are still verified."
        )
    return (
        " Its certificate must be in date and name this host; for a private CA, "
        "add ssl_ca_certs=/path/ca.pem to the address's query."
    )


def _invalid_address(error: Exception) -> UnusableStore:
    return UnusableStore(f"--redis (MILLIGAN_REDIS) is not a valid address: {_cause(error)}.")


def _cause(error: Exception) -> str:
    return " ".join(str(error).split()).rstrip(".")
