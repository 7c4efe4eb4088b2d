"""Migrating the store that the settings name, after a copy of a private Redis's files."""

import asyncio
import logging
import os
import shutil
from datetime import UTC, datetime
from pathlib import Path

from milligan_server.app.errors import OperatorError
from milligan_server.app.settings import StoreSettings
from milligan_server.store.migrations import STEPS, Migration
from milligan_server.store.store import Store

log = logging.getLogger(__name__)


async def migrate(store: Store, settings: StoreSettings, *, patient: bool) -> None:
    """Unless `patient`, a server of an older release that is still running is an error."""
    migration = Migration(store.database, STEPS)
    if old_format := await migration.old_format():
        if not patient and await migration.older_is_running():
            raise OperatorError(
                f"A server of an older release is using {store.name}. "
                "Stop it first, or run this command with that release."
            )
        if not settings.redis:
            await _back_up(settings.data_dir, old_format)
        await migration.begin(old_format)
    await migration.finish()


async def _back_up(data_dir: Path, old_format: int) -> None:
    copy = data_dir / "backups" / f"format-{old_format}-{datetime.now(UTC):%Y%m%dT%H%M%SZ}"
    try:
        await asyncio.to_thread(_copy_redis, data_dir, copy)
    except OSError as error:
        raise OperatorError(
            f"The data was not migrated, since it cannot be copied to {copy} first: {error}"
        ) from None
    log.warning(
        "The data is backed up in %s before it is migrated. "
        "To go back, give that folder to the older release as --data-dir.",
        copy,
    )


def _copy_redis(data_dir: Path, copy: Path) -> None:
    """The copy takes its name once it is whole on disk."""
    copy.parent.mkdir(mode=0o700, exist_ok=True)
    partial = copy.with_name(".format.part")
    shutil.rmtree(partial, ignore_errors=True)
    shutil.copytree(data_dir / "redis" / "appendonlydir", partial / "redis" / "appendonlydir")
    os.sync()
    partial.replace(copy)
