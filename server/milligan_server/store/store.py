"""The kernel's store behind one handle, and checks on the Redis that holds it."""

import asyncio
import contextlib
import logging
import re
import secrets
from collections.abc import Awaitable, Callable, Iterator
from functools import partial
from time import monotonic
from typing import Final, TypeVar

from redis import exceptions

from milligan_server.store import keys
from milligan_server.store.bulk import scan_keys
from milligan_server.store.bus import Bus
from milligan_server.store.clock import Clock
from milligan_server.store.database import FAILURES, Database, Lane, Unavailable
from milligan_server.store.health import RIGHTS, Health
from milligan_server.store.jobs import JobStore
from milligan_server.store.leases import Leases
from milligan_server.store.outages import Outages
from milligan_server.store.profiles import Profiles
from milligan_server.store.receipts import Receipts
from milligan_server.store.rooms import RoomStore

log = logging.getLogger(__name__)

OLDEST_REDIS: Final = (7, 0)

_Result = TypeVar("_Result")

# Longer than a cluster takes, by default, to replace a primary.
_PATIENCE_SECONDS: Final = 20.0
_RETRY_SECONDS: Final = 0.5
_PASSING_FAULTS: Final = (
    TimeoutError,
    exceptions.TimeoutError,
    exceptions.BusyLoadingError,
    exceptions.ClusterDownError,
)
# OpenSSL's words for the faults that only its strict checks find.
_STRICT_FAULT: Final = re.compile(
    "key usage|key identifier|basic constraints|marked critical|path length|empty subject",
    re.IGNORECASE,
)


class UnusableStore(Exception):
    """The message tells the operator why."""


class Store:
    def __init__(self, url: str, *, name: str | None = None, replicas: int | None = 0) -> None:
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
        self.profiles = Profiles(self.database, self.clock)
        self.outages = Outages(self.database, self.clock)
        self.rooms = RoomStore(
            self.database, self.clock, self.profiles, self.outages, self.leases.process
        )
        self.jobs = JobStore(self.database, self.clock)
        self.receipts = Receipts(self.database, self.clock)
        self.bus = Bus(self.database, self.leases.process)

    async def open(self, *, if_lost: Callable[[str], str] = str) -> None:
        """Get ready to serve: take a lease, read the clock, and mark the data as this server's.

        `if_lost` gives the advice to log, should the store with that id vanish from then on.
        """
        await self.leases.renew()  # First, so that a restore which begins now will see us.
        try:
            await self.check_data()
        except UnusableStore:
            await self.leases.release()
            raise
        if await self._upkeep("SET", keys.FORMAT, keys.DATA_FORMAT, "NX"):
            log.info("There is no data in %s, so this server starts afresh.", self.name)
        await self._upkeep("SET", keys.SERVER_ID, secrets.token_hex(16), "NX")
        self.server_id = await self.stored_id()
        if not self.database.clustered or await self._mark_shards():
            self.database.survey.expect(self.server_id, advice=if_lost)
        self.database.log_failures = True

    async def close(self) -> None:
        await self.database.close()

    async def check_server(self) -> None:
        try:
            infos = await self.health.describe_primaries()
        except (TypeError, UnicodeError) as error:  # These are only noticed on connecting.
            raise _invalid_address(error) from None
        info = next(info for info in infos.values() if not isinstance(info, Exception))
        if "sentinel" in (info.get("redis_mode"), info.get("server_mode")):
            raise UnusableStore(
                f"{self.name} is a Sentinel, which holds no data. Give --redis an address that "
                "follows the primary, such as a proxy's or a name in DNS."
            )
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

    async def has_lost_a_node(self) -> bool:
        """Whether some of a cluster's primaries have the data and others have come back empty."""
        if not self.database.clustered:
            return False
        # In the opposite order to that of writing, since another server may be starting.
        all_marked = await self._upkeep("EXISTS", keys.SHARDS_MARKED)
        marks = await asyncio.gather(
            *(self._upkeep("GET", keys.store_id(tag)) for tag in keys.SHARD_TAGS),
            return_exceptions=True,
        )
        if all_marked:
            return None in marks
        return any(isinstance(mark, bytes) for mark in marks) and not await self.stored_id()

    async def accept_lost_node(self) -> None:
        await self._upkeep("DEL", keys.SHARDS_MARKED)

    async def _mark_shards(self) -> bool:
        """False if a node is away or full, which leaves it to a later start."""
        if not await self._upkeep("EXISTS", keys.SHARDS_MARKED):
            try:
                for tag in keys.SHARD_TAGS:
                    await self._upkeep("SET", keys.store_id(tag), self.server_id)
                await self._upkeep("SET", keys.SHARDS_MARKED, 1)
            except Unavailable:
                return False
        return True

    async def stored_id(self) -> str:
        return bytes(await self._upkeep("GET", keys.SERVER_ID) or b"").decode()

    async def answers(self) -> bool:
        with contextlib.suppress(Unavailable):
            await self._upkeep("EXISTS", keys.FORMAT)
            return True
        return False

    async def is_stamped(self) -> bool:
        return bool(await self._upkeep("EXISTS", keys.FORMAT))

    async def is_unused(self) -> bool:
        return not await self.is_stamped() and not await scan_keys(self.database, keys.EVERY_KEY)

    async def is_half_restored(self) -> bool:
        return bool(await self._upkeep("EXISTS", keys.RESTORING))

    async def patiently(self, work: Callable[[], Awaitable[_Result]]) -> _Result:
        """Repeat `work`, which must be safe to repeat, while Redis stalls, loads or fails over."""
        give_up_at = None
        while True:
            try:
                return await work()
            except (Unavailable, *FAILURES) as error:
                if not _will_pass(error) or (give_up_at and monotonic() > give_up_at):
                    raise
                if give_up_at is None:
                    give_up_at = monotonic() + _PATIENCE_SECONDS
                    log.warning("Waiting for %s: %s.", self.name, _cause(error))
            await asyncio.sleep(_RETRY_SECONDS)

    @contextlib.contextmanager
    def explaining_failures(self) -> Iterator[None]:
        """Turn any failure of Redis into a sentence for the operator."""
        try:
            yield
        except (Unavailable, exceptions.RedisError, exceptions.RedisClusterException) as error:
            if isinstance(error.__cause__ or error, exceptions.AuthenticationError):
                raise UnusableStore(
                    f"{self.name} wants another password; put it in --redis."
                ) from None
            cause = _cause(error)
            raise UnusableStore(f"Cannot use {self.name}: {cause}.{_cure(cause)}") from None


def _will_pass(error: BaseException | None) -> bool:
    return error is not None and (isinstance(error, _PASSING_FAULTS) or _will_pass(error.__cause__))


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
