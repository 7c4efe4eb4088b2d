"""Folders of backups. A backup names its store, so those of several can lie side by side."""

import contextlib
import os
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from milligan_server.app.flags import wrong
from milligan_server.app.settings import StoreSettings
from milligan_server.store.backup_file import BadBackup, read_header


class Backup(NamedTuple):
    made_at: datetime
    store_id: str
    path: Path


def describe(path: Path) -> Backup | None:
    """`None` for a file of any other kind."""
    with contextlib.suppress(OSError, ValueError, BadBackup):
        if path.is_file():
            with path.open("rb") as stream:
                header = read_header(stream)
            made_at = datetime.fromisoformat(header.made_at).astimezone(UTC)
            return Backup(made_at, header.server, path)
    return None


def daily_folder(settings: StoreSettings) -> Path | None:
    """Where a server keeps backups by itself, if it does."""
    return settings.backup_dir or (None if settings.redis else settings.data_dir / "backups")


def newest(settings: StoreSettings, store_id: str | None) -> Backup | None:
    """The last backup of a store, or of any if its id is not known."""
    folder = daily_folder(settings)
    found = filter(None, map(describe, folder.glob("milligan-*") if folder else ()))
    return max((each for each in found if store_id in (None, each.store_id)), default=None)


def check_backup_dir(settings: StoreSettings) -> None:
    """Only the folder itself is ever made: a missing parent may be a disk that is not mounted."""
    if folder := settings.backup_dir:
        nearest = folder if os.path.lexists(folder) else folder.parent
        if not (os.access(nearest, os.W_OK | os.X_OK) and nearest.is_dir()):
            raise wrong("backup-dir", f"must be a folder that can be written, and {nearest} is not")
