"""Taking everything lasting out of a store, and putting it into another.

Features say what lasts. Nothing of the kernel's does: rooms and leases are left out.

A restore cannot be one transaction, since it crosses slots. Instead it marks the store while it
works. No server starts on a marked store, and a restore onto one begins again from nothing, so
nobody is ever served half a backup.
"""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Iterable, Sequence
from fnmatch import fnmatchcase
from functools import partial
from typing import Any, Final

from milligan_server.store import keys
from milligan_server.store.bulk import for_each, scan_keys
from milligan_server.store.database import Unavailable
from milligan_server.store.lasting import BackupLine, Lasting
from milligan_server.store.store import Store, UnusableStore

# Longer than a lease, so that a server which was killed a moment ago is not taken for a live one.
_LAPSE_SECONDS: Final = 6.0
_POLL_SECONDS: Final = 0.2
_RENEW_SECONDS: Final = 1.0


async def export(kinds: Sequence[Lasting[Any]]) -> AsyncIterator[BackupLine]:
    """Every lasting record. Servers may be writing, so list a kind before those it refers to."""
    for kind in kinds:
        async for record in kind.export():
            yield record


async def restore(
    store: Store,
    kinds: Sequence[Lasting[Any]],
    records: Iterable[BackupLine],
    *,
    dispensable: Sequence[str],
    replace: bool,
    server_id: str = "",
) -> None:
    """Make `records` all that the store holds. Keys that are not Milligan's are left alone.

    `dispensable` has the patterns of keys that are discarded even without `replace`.
    """
    put = {kind.record: kind.restore for kind in kinds}
    database = store.database
    async with _holding_a_lease(store):
        await _wait_until_alone(store)
        resuming = await store.is_half_restored()
        if not (replace or resuming) and await _has_data(store, dispensable):
            raise UnusableStore(
                f"There is already data in {store.name}; add --replace to discard it."
            )
        await database.call("SET", keys.RESTORING, 1)
        try:
            # A server takes its lease and then looks for the mark, so one of us sees the other.
            await _wait_until_alone(store)
        except UnusableStore:
            if not resuming:
                await database.call("DEL", keys.RESTORING)
            raise
        await for_each(partial(database.call, "UNLINK"), await _content(store))
        await database.call("SET", keys.FORMAT, keys.DATA_FORMAT)
        await for_each(lambda record: put[type(record)](record), records)
        if server_id:  # Last, since a server that has lost its store is waiting for this.
            await database.call("SET", keys.SERVER_ID, server_id)
        await database.call("DEL", keys.RESTORING)


async def _content(store: Store) -> list[str]:
    found = await scan_keys(store.database, keys.EVERY_KEY)
    return [key for key in found if key not in (keys.FORMAT, keys.PROCESSES, keys.RESTORING)]


async def _has_data(store: Store, dispensable: Sequence[str]) -> bool:
    patterns = (keys.EVERY_PROBE, keys.EVERY_NODE_KEY, keys.SERVER_ID, *dispensable)
    return not all(any(fnmatchcase(key, p) for p in patterns) for key in await _content(store))


async def _wait_until_alone(store: Store) -> None:
    leases, clock = store.leases, asyncio.get_running_loop().time
    give_up_at = clock() + _LAPSE_SECONDS
    while True:
        await leases.renew()
        if leases.alive <= {leases.process}:
            return
        if clock() >= give_up_at:
            raise UnusableStore(
                f"A server or another restore is using {store.name}; stop it first."
            )
        await asyncio.sleep(_POLL_SECONDS)


@contextlib.asynccontextmanager
async def _holding_a_lease(store: Store) -> AsyncIterator[None]:
    """The lease is how a second restore tells one that is at work from one that died."""
    done = asyncio.Event()

    async def keep_renewing() -> None:
        while not done.is_set():
            with contextlib.suppress(Unavailable):
                await store.leases.renew()
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(done.wait(), _RENEW_SECONDS)

    renewing = asyncio.create_task(keep_renewing())
    try:
        yield
    finally:
        done.set()
        await renewing
        with contextlib.suppress(Unavailable):
            await store.leases.release()
