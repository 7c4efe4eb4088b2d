"""Opening the store that the settings name."""

import sys
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from milligan_server.app.errors import OperatorError
from milligan_server.app.settings import StoreSettings
from milligan_server.store.store import Store, UnusableStore


@asynccontextmanager
async def open_store(settings: StoreSettings, *, share: bool = False) -> AsyncIterator[Store]:
    """With `share`, a running server's private Redis is used rather than refused."""
    async with AsyncExitStack() as stack:
        url = settings.redis or await _private_redis(settings, stack, share=share)
        try:
            store = Store(url)
            stack.push_async_callback(store.close)
            await store.open()
        except UnusableStore as error:
            raise OperatorError(str(error)) from None
        yield store


async def _private_redis(settings: StoreSettings, stack: AsyncExitStack, *, share: bool) -> str:
    if sys.platform == "win32":
        raise OperatorError("On Windows the server needs --redis; or run it under WSL.")
    from milligan_server.app.private_redis import DirectoryInUse, PrivateRedis

    redis = PrivateRedis(settings.data_dir)
    try:
        await redis.start()
    except DirectoryInUse:
        if not share:
            raise
    else:
        stack.push_async_callback(redis.stop)
    return redis.url
