"""What a server does for its data by itself: daily backups, and erasing forgotten names."""

import asyncio
import contextlib
import logging
import os
import shutil
import sys
import time
from datetime import datetime
from pathlib import Path
from typing import Final

from milligan_server.app.backup_folder import daily_folder
from milligan_server.app.flags import PREFIX
from milligan_server.app.settings import Settings
from milligan_server.live.feature import Duty, Feature
from milligan_server.store import keys
from milligan_server.store.database import FAILURES, Unavailable
from milligan_server.store.store import Store
from milligan_server.workers.pool import give_way

log = logging.getLogger(__name__)

BACKUPS_KEPT: Final = 14

_LOOK_SECONDS: Final = 10
# Nothing is done sooner, so that it does not slow the first game.
_SETTLING_SECONDS: Final = 30
_RETRY_SECONDS: Final = 600
_REWRITE_SECONDS: Final = 3600
_LONGEST_REWRITE_SECONDS: Final = 60


class Upkeep:
    """Times are by the wall clock, which goes on while a laptop sleeps."""

    def __init__(self, store: Store, settings: Settings) -> None:
        self._store = store
        self._settings = settings
        self._folder = daily_folder(settings.store)
        self._has_new_results = False
        self._back_up_after = self._rewrite_after = time.time() + _SETTLING_SECONDS

    def feature(self) -> Feature:
        return Feature(
            duties=[Duty(self.keep_up, every=_LOOK_SECONDS)], on_race_finished=self._note_result
        )

    async def keep_up(self) -> None:
        if self._folder and time.time() >= self._back_up_after:
            today = self._todays_backup(self._folder)
            if not await asyncio.to_thread(os.path.lexists, today):
                await self._back_up(today)
        if time.time() >= self._rewrite_after:
            self._rewrite_after = time.time() + _REWRITE_SECONDS
            await self._erase_forgotten()

    async def finish(self) -> None:
        """For a server that is stopping, and may not run again for weeks."""
        if self._folder and self._has_new_results:
            await self._back_up(self._todays_backup(self._folder))
        await self._erase_forgotten()

    async def _note_result(self, _: object) -> None:
        self._has_new_results = True

    def _todays_backup(self, folder: Path) -> Path:
        return folder / self._name(datetime.now(self._settings.zone()).date().isoformat())

    def _name(self, day: str) -> str:
        return f"milligan-{day}-{self._store.server_id[:8]}.jsonl.gz"

    async def _back_up(self, path: Path) -> None:
        had_new_results, self._has_new_results, saved = self._has_new_results, False, False
        try:
            failure = await _run_backup(self._store.database.url, path)
            if saved := not failure:
                log.info("Backed up to %s.", path)
                await asyncio.to_thread(self._prune, path.parent)
        except OSError as error:
            failure = str(error)
        finally:
            self._has_new_results |= had_new_results and not saved
        if failure:
            self._back_up_after = time.time() + _RETRY_SECONDS
            log.warning("The daily backup failed: %s", failure)

    def _prune(self, folder: Path) -> None:
        for path in sorted(folder.glob(self._name("????-??-??")))[:-BACKUPS_KEPT]:
            path.unlink(missing_ok=True)
        if not self._settings.store.redis:
            # The copies that were made before migrations.
            for copy in (self._settings.store.data_dir / "backups").glob("format-*"):
                if time.time() - copy.stat().st_mtime > BACKUPS_KEPT * 86_400:
                    shutil.rmtree(copy)

    async def _erase_forgotten(self) -> None:
        """The private Redis's files hold every past write, until it writes them afresh."""
        if self._settings.store.redis:
            return
        database = self._store.database
        with contextlib.suppress(Unavailable, *FAILURES):
            if await database.call("EXISTS", keys.FORGOTTEN_LATELY):
                async with asyncio.timeout(_LONGEST_REWRITE_SECONDS):
                    await self._until_rewritten()  # One that is under way may hold the name.
                    await database.client.bgrewriteaof()
                    await self._until_rewritten()

    async def _until_rewritten(self) -> None:
        while (await self._store.database.client.info("persistence"))["aof_rewrite_in_progress"]:
            await asyncio.sleep(0.05)


async def _run_backup(redis_url: str, path: Path) -> str | None:
    """Why it failed, if it did. It has a process of its own, or its work would hold up moves."""
    path.parent.mkdir(mode=0o700, exist_ok=True)
    environment = {name: text for name, text in os.environ.items() if not name.startswith(PREFIX)}
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "milligan_server", "backup", "--", path),
        env=environment | {f"{PREFIX}REDIS": redis_url},
        stdin=asyncio.subprocess.DEVNULL,
        stdout=asyncio.subprocess.DEVNULL,
        stderr=asyncio.subprocess.PIPE,
        preexec_fn=getattr(os, "setpgrp", None),  # A second Ctrl-C must not reach it.
    )
    give_way(process.pid)
    try:
        _, complaint = await process.communicate()
    except asyncio.CancelledError:
        with contextlib.suppress(ProcessLookupError):
            process.terminate()
        raise
    last_words = complaint.decode(errors="replace").strip().rpartition("\n")[2]
    return (last_words or f"status {process.returncode}") if process.returncode else None
