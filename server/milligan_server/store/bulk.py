"""Walking the whole store, for backups. Nothing that serves a player needs this."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from itertools import islice
from typing import Any, Final, TypeVar

from milligan_server.store.database import FAILURES, Database, Unavailable

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_SCANNED_AT_ONCE: Final = 1000
# Calls made together share Redis's writes to disk.
_CALLS_AT_ONCE: Final = 32


async def scan_keys(database: Database, pattern: str) -> list[str]:
    """Every key that matches, on every node, in order."""
    try:
        found = {key async for key in database.client.scan_iter(pattern, _SCANNED_AT_ONCE)}
    except FAILURES as error:
        raise Unavailable(str(error)) from error
    return sorted(key.decode() for key in found)


async def scan_pairs(database: Database, command: str, key: str) -> list[tuple[bytes, Any]]:
    """A hash by `HSCAN` or a sorted set by `ZSCAN`, in order, without holding Redis up."""
    pairs: dict[bytes, Any] = {}
    cursor = 0
    while True:
        cursor, page = await database.call(command, key, cursor, "COUNT", _SCANNED_AT_ONCE)
        pairs.update(page)
        if not cursor:
            return sorted(pairs.items())


async def each(
    call: Callable[[_Item], Awaitable[_Result | None]], items: Iterable[_Item]
) -> AsyncIterator[_Result]:
    """The results of `call` that are not `None`, in order, a few calls at a time."""
    remaining = iter(items)
    while batch := list(islice(remaining, _CALLS_AT_ONCE)):
        # Let the whole batch end before raising, so that no write outlives its caller.
        for result in await asyncio.gather(*map(call, batch), return_exceptions=True):
            if isinstance(result, BaseException):
                raise result
            if result is not None:
                yield result


async def for_each(call: Callable[[_Item], Awaitable[object]], items: Iterable[_Item]) -> None:
    async for _ in each(call, items):
        pass
