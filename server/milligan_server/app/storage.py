"""Opening the store that the settings name."""

import asyncio
import sys
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import Final

from milligan_server.app.errors import OperatorError
from milligan_server.app.flags import wrong
from milligan_server.app.migrating import migrate
from milligan_server.app.settings import StoreSettings
from milligan_server.store.store import Store, UnusableStore

# How long to wait for another process's private Redis, which may be loading or stopping.
_SHARE_SECONDS: Final = 30.0
_POLL_SECONDS: Final = 0.1


@asynccontextmanager
async def open_store(settings: StoreSettings) -> AsyncIterator[Store]:
    """A store that is ready to serve."""
    async with reach_store(settings, share=False) as store:
        await store.check_data()
        await migrate(store, settings, patient=True)
        await store.open()
        yield store


@asynccontextmanager
async def reach_existing_store(settings: StoreSettings) -> AsyncIterator[Store]:
    """A store that a server has used. A mistyped address must not pass for an empty server."""
    if not settings.redis:
        _require_data_in(settings.data_dir)
    async with reach_store(settings, share=True) as store:
        if await store.is_unused():
            raise UnusableStore(f"No Milligan server has used {store.name}.")
        await store.check_data()
        await migrate(store, settings, patient=False)
        yield store


@asynccontextmanager
async def reach_store(settings: StoreSettings, *, share: bool) -> AsyncIterator[Store]:
    """A store whose Redis answers, with its data neither checked nor changed.

    With `share`, a running server's private Redis is used rather than refused.
    """
    try:
        async with AsyncExitStack() as stack:
            if settings.redis:
                store = Store(settings.redis, replicas=settings.replicas or 0)
                stack.push_async_callback(store.close)
            else:
                store = await _private_store(settings, stack, share=share)
            await store.check_server()
            with store.explaining_failures():
                yield store
    except UnusableStore as error:
        raise OperatorError(str(error)) from None


def _require_data_in(directory: Path) -> None:
    try:
        (directory / "redis").stat()
    except (FileNotFoundError, NotADirectoryError):
        problem = f"There is no Milligan data in {directory}; name it with --data-dir or --redis."
        raise OperatorError(problem) from None
    except OSError as error:
        raise OperatorError(f"Cannot read {directory}: {error.strerror}.") from None


async def _private_store(settings: StoreSettings, stack: AsyncExitStack, *, share: bool) -> Store:
    if settings.replicas:
        raise wrong("replicas", "needs --redis: the private Redis has none")
    if sys.platform == "win32":
        raise OperatorError("On Windows the server needs --redis; or run it under WSL.")
    from milligan_server.app.redis.private import DirectoryInUse, PrivateRedis

    redis = PrivateRedis(settings.data_dir)
    store = Store(redis.url, name=f"the private Redis in {settings.data_dir}")
    # Callbacks run last to first, so connections close before Redis stops.
    stack.push_async_callback(redis.stop)
    stack.push_async_callback(store.close)
    clock = asyncio.get_running_loop().time
    give_up_at = clock() + _SHARE_SECONDS
    while True:
        try:
            await redis.start()
        except DirectoryInUse:
            if not share:
                raise
            if not await store.answers() and clock() < give_up_at:
                await asyncio.sleep(_POLL_SECONDS)
                continue
        return store
