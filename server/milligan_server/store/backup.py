"""Taking everything lasting out of a store, and putting it into another.

Features say what lasts. Nothing of the kernel's does: rooms and leases are left out.

A restore cannot be one transaction, since it crosses slots. Instead it marks the store while it
works. No server starts on a marked store, and a restore onto one begins again from nothing, so
nobody is ever served half a backup.
"""

import asyncio
import contextlib
import logging
from collections.abc import AsyncIterator, Iterable, Sequence
from fnmatch import fnmatchcase
from functools import partial, reduce
from operator import or_
from typing import Any, Final

import msgspec

from milligan_server.store import keys
from milligan_server.store.backup_file import FORMAT
from milligan_server.store.bulk import for_each, scan_keys
from milligan_server.store.database import Unavailable
from milligan_server.store.lasting import BackupLine, Lasting
from milligan_server.store.migrations import STEPS, Migration
from milligan_server.store.migrations.old_backups import DATA_FORMATS
from milligan_server.store.store import Store, UnusableStore

log = logging.getLogger(__name__)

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
    backup_format: int = FORMAT,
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
        if replace and not resuming:
            await _set_aside_upheld(store, kinds)
        await database.call("SET", keys.RESTORING, 1)
        try:
            # A server takes its lease and then looks for the mark, so one of us sees the other.
            await _wait_until_alone(store)
        except UnusableStore:
            if not resuming:
                await database.call("DEL", keys.RESTORING, keys.KEPT_THROUGH_RESTORE)
            raise
        await for_each(partial(database.call, "UNLINK"), await _content(store))
        await database.call("SET", keys.FORMAT, keys.DATA_FORMAT)
        await for_each(lambda record: put[type(record)](record), records)
        await Migration(database, STEPS).repeat_from(DATA_FORMATS[backup_format])
        await _uphold(store, kinds)
        if server_id:  # Last, since a server that has lost its store is waiting for this.
            await database.call("SET", keys.SERVER_ID, server_id)
        await database.call("DEL", keys.RESTORING, keys.KEPT_THROUGH_RESTORE)


async def _set_aside_upheld(store: Store, kinds: Sequence[Lasting[Any]]) -> None:
    """In Redis, so that a restore which is killed and run again still has them."""
    if int(await store.database.call("GET", keys.FORMAT) or 0) > keys.DATA_FORMAT:
        log.warning("The data is from a newer Milligan, so its bans cannot be read, or kept.")
        return
    migration = Migration(store.database, STEPS)
    if old_format := await migration.old_format():
        await migration.begin(old_format)
    await migration.finish()
    upheld = [line async for line in export([k for k in kinds if k.uphold]) if line.is_upheld]
    await store.database.call("SET", keys.KEPT_THROUGH_RESTORE, msgspec.json.encode(upheld))


async def _uphold(store: Store, kinds: Sequence[Lasting[Any]]) -> None:
    upholders = {kind.record: kind.uphold for kind in kinds if kind.uphold}
    if kept := await store.database.call("GET", keys.KEPT_THROUGH_RESTORE):
        any_line: Any = reduce(or_, upholders)
        for line in msgspec.json.decode(kept, type=list[any_line]):
            await upholders[type(line)](line)


async def _content(store: Store) -> list[str]:
    found = await scan_keys(store.database, keys.EVERY_KEY)
    marks = (keys.FORMAT, keys.PROCESSES, keys.RESTORING, keys.KEPT_THROUGH_RESTORE)
    return [key for key in found if key not in marks]


async def _has_data(store: Store, dispensable: Sequence[str]) -> bool:
    patterns = (
        keys.EVERY_PROBE,
        keys.EVERY_PULSE,
        keys.EVERY_NODE_KEY,
        keys.SERVER_ID,
        *dispensable,
    )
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
