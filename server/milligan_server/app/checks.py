"""The one list of checks on a store. A server makes them before it starts, and so does `doctor`."""

import contextlib
import shlex
import sys
from hashlib import sha256
from pathlib import Path

from milligan_server.app import backup_folder
from milligan_server.app.errors import OperatorError
from milligan_server.app.flags import wrong
from milligan_server.app.installed import installed_command
from milligan_server.app.settings import StoreSettings
from milligan_server.store.database import describe
from milligan_server.store.health import Finding, Gravity
from milligan_server.store.migrations import STEPS, Migration
from milligan_server.store.store import Store


def check_settings(settings: StoreSettings) -> None:
    """What can be told without a Redis."""
    backup_folder.check_backup_dir(settings)
    if not settings.redis:
        if settings.replicas:
            raise wrong("replicas", "needs --redis: the private Redis has none")
        if sys.platform == "win32":
            raise OperatorError("On Windows the server needs --redis; or run it under WSL.")


async def check_store(store: Store, settings: StoreSettings) -> list[Finding]:
    """Follows `Store.check_server`. Raises for what no server could start on."""
    await store.check_data()
    found = await store.health.findings()
    if loss := await find_loss(store, settings):
        found.append(Finding(loss, Gravity.LOSES_DATA))
    migration = Migration(store.database, STEPS)
    if await migration.old_format() and await migration.older_is_running():
        found.append(Finding("A server of an older release is using the data; stop it."))
    return found


async def find_loss(store: Store, settings: StoreSettings) -> str | None:
    if await store.has_lost_a_node():
        return f"A primary of {store.name} has lost its data. {way_back(settings)}"
    if last_store_id(settings) and not await store.is_stamped():
        return f"The data is gone from {store.name}. {way_back(settings)}"
    return None


def explain_damage(settings: StoreSettings, damage: Exception) -> str:
    return f"The data in {settings.data_dir} is damaged: {damage}. {way_back(settings)}"


def way_back(settings: StoreSettings, store_id: str | None = None) -> str:
    """What to do about lost data. It ends with a command, so that that is easy to copy."""
    backup = backup_folder.newest(settings, store_id or last_store_id(settings))
    store = ["--redis", "URL"] if settings.redis else ["--data-dir", str(settings.data_dir)]
    arguments = shlex.join(["restore", "--replace", *store, str(backup.path) if backup else "FILE"])
    which = f"the backup of {backup.made_at:%Y-%m-%d %H:%M} UTC" if backup else "a backup"
    return (
        "To go on with what is left, or afresh, start the server once with --accept-data-loss. "
        f"To restore {which}, run this while no server does: "
        f"{installed_command('milligan-server')} {arguments}"
    )


def last_store_id(settings: StoreSettings) -> str | None:
    """The id of the store that a server last ran on with these settings."""
    with contextlib.suppress(OSError, ValueError):
        return file.read_text() if (file := _id_file(settings)) else None
    return None


def remember_store(settings: StoreSettings, store_id: str) -> None:
    if (file := _id_file(settings)) and last_store_id(settings) != store_id:
        with contextlib.suppress(OSError):  # A full disk must not stop the start.
            file.parent.mkdir(mode=0o700, exist_ok=True)
            file.write_text(store_id)


def _id_file(settings: StoreSettings) -> Path | None:
    """With an outside Redis, the only folder that a server may have is that of its backups."""
    if not settings.redis:
        return settings.data_dir / "server-id"
    address = sha256(describe(settings.redis).encode()).hexdigest()[:12]
    return settings.backup_dir and settings.backup_dir / f"server-id-{address}"
