"""Opening the store that the settings name."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from pathlib import Path
from typing import Final

from milligan_server.app import checks
from milligan_server.app.errors import OperatorError
from milligan_server.app.migrating import migrate
from milligan_server.app.settings import StoreSettings
from milligan_server.store.health import Gravity
from milligan_server.store.store import Store, UnusableStore

log = logging.getLogger(__name__)

# How long to wait for another process's private Redis, which may be loading or stopping.
_SHARE_SECONDS: Final = 30.0
_POLL_SECONDS: Final = 0.1
_ACCEPT: Final = "--accept-data-loss"


@asynccontextmanager
async def open_store(settings: StoreSettings) -> AsyncIterator[Store]:
    """A store that is ready to serve."""
    async with reach_store(settings, share=False) as store:
        findings = await store.patiently(partial(checks.check_store, store, settings))
        losses = [text for text, gravity in findings if gravity is Gravity.LOSES_DATA]
        if losses and not settings.accept_data_loss:
            refusal = " ".join(losses)
            way_out = "" if _ACCEPT in refusal else f" To start anyway, add {_ACCEPT}."
            raise OperatorError(refusal + way_out)
        for finding in findings:
            log.warning("%s", finding.text)
        if losses and await store.has_lost_a_node():
            await store.accept_lost_node()
        await store.patiently(partial(migrate, store, settings, patient=True))
        await store.patiently(partial(store.open, if_lost=partial(checks.way_back, settings)))
        checks.remember_store(settings, store.server_id)
        yield store


@asynccontextmanager
async def reach_existing_store(settings: StoreSettings) -> AsyncIterator[Store]:
    """A store that a server has used. A mistyped address must not pass for an empty server."""
    if not settings.redis:
        _require_data_in(settings.data_dir)
    async with reach_store(settings, share=True) as store:
        await store.patiently(store.check_data)
        if loss := await checks.find_loss(store, settings):
            raise UnusableStore(loss)
        if await store.is_unused():
            raise UnusableStore(f"No Milligan server has used {store.name}.")
        await migrate(store, settings, patient=False)
        yield store


@asynccontextmanager
async def reach_store(
    settings: StoreSettings, *, share: bool, restoring: bool = False
) -> AsyncIterator[Store]:
    """A store whose Redis answers, with its data neither checked nor changed.

    With `share`, a running server's private Redis is used rather than refused. With `restoring`,
    damaged files are set aside rather than refused.
    """
    checks.check_settings(settings)
    try:
        async with AsyncExitStack() as stack:
            if settings.redis:
                store = Store(settings.redis, replicas=settings.replicas)
                stack.push_async_callback(store.close)
            else:
                store = await _private_store(settings, stack, share=share, restoring=restoring)
            with store.explaining_failures():
                await store.patiently(store.check_server)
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


async def _private_store(
    settings: StoreSettings, stack: AsyncExitStack, *, share: bool, restoring: bool
) -> Store:
    from milligan_server.app.redis.private import DirectoryInUse, IfDamaged, PrivateRedis

    if_damaged = IfDamaged.SALVAGE if settings.accept_data_loss else IfDamaged.REFUSE
    redis = PrivateRedis(settings.data_dir, explain=partial(checks.explain_damage, settings))
    store = Store(redis.url, name=f"the private Redis in {settings.data_dir}")
    # Callbacks run last to first, so connections close before Redis stops.
    stack.push_async_callback(redis.stop)
    stack.push_async_callback(store.close)
    clock = asyncio.get_running_loop().time
    give_up_at = clock() + _SHARE_SECONDS
    while True:
        try:
            await redis.start(IfDamaged.DISCARD if restoring else if_damaged)
        except DirectoryInUse:
            if not share:
                raise
            if not await store.answers() and clock() < give_up_at:
                await asyncio.sleep(_POLL_SECONDS)
                continue
        return store
