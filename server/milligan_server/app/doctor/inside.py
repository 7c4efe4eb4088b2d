"""Checks from the server's own machine: its port, its Redis, its disk and its clock."""

import contextlib
import errno
import os
import shutil
import tempfile
import time
from collections.abc import AsyncIterator
from datetime import UTC, datetime
from functools import partial
from http import HTTPStatus
from pathlib import Path
from typing import Final

from milligan_server.app import backup_folder, checks
from milligan_server.app.admin.words import counted
from milligan_server.app.doctor import fetching
from milligan_server.app.doctor.report import Report
from milligan_server.app.errors import OperatorError
from milligan_server.app.redis.files import RedisFiles
from milligan_server.app.redis.program import installed_redis
from milligan_server.app.server import explaining_listening
from milligan_server.app.settings import Settings, StoreSettings
from milligan_server.gateway.listening import bind
from milligan_server.store.health import Gravity
from milligan_server.store.store import Store

CLOCK_SECONDS: Final = 10
SET_THE_CLOCK: Final = "turn on time synchronisation (`timedatectl set-ntp true`)"

_WELL: Final = "it holds sound data, has room, and allows all that a server does"
_SPARE_BYTES: Final = 256 * 2**20
_OWN_ADDRESS: Final = {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "127.0.0.1"}


async def check_port(settings: Settings, report: Report) -> None:
    well = f"{settings.port} is free, or Milligan is serving on it"
    with report.on("Port", well), explaining_listening(settings):
        try:
            for bound in bind(settings.host, settings.port):
                bound.close()
        except OSError as error:
            ready = await _ask_if_ready(settings) if error.errno == errno.EADDRINUSE else None
            if ready is None:
                raise
            if ready.status != HTTPStatus.OK:
                report.problem(f"The server there says: {ready.text.strip()}.")


async def check_store(settings: StoreSettings, report: Report) -> None:
    if settings.redis:
        with report.on("Redis", _WELL):
            await _check_redis(Store(settings.redis, replicas=settings.replicas), settings, report)
    elif _check_disk(settings.data_dir, report):
        with report.on("Redis", _WELL):
            async with _private_redis(settings, report) as url:
                if url:
                    name = f"the private Redis in {settings.data_dir}"
                    await _check_redis(Store(url, name=name), settings, report)
    _tell_of_backups(settings, report)


async def _ask_if_ready(settings: Settings) -> fetching.Answer | None:
    """`None` unless it is Milligan that has the port."""
    host = _OWN_ADDRESS.get(settings.host, settings.host)
    place = f"[{host}]" if ":" in host else host
    with contextlib.suppress(*fetching.FAILURES):
        answer = await fetching.get(f"http://{place}:{settings.port}/readyz")
        return answer if answer.text.startswith("milligan ") else None
    return None


@contextlib.asynccontextmanager
async def _private_redis(settings: StoreSettings, report: Report) -> AsyncIterator[str | None]:
    """The address of the running one, or else of one started on a copy of its files."""
    from milligan_server.app.redis.private import PrivateRedis

    if await (running := PrivateRedis(settings.data_dir)).answers():
        yield running.url
    elif await installed_redis() is None:
        report.note("None is installed, so the first start must reach conda-forge for one.")
        yield None
    else:
        with tempfile.TemporaryDirectory() as folder:
            try:
                RedisFiles(settings.data_dir / "redis").copy_to(Path(folder, "redis"))
            except OSError as error:
                raise OperatorError(f"Its files cannot be copied for a trial: {error}.") from None
            trial = PrivateRedis(Path(folder), explain=partial(checks.explain_damage, settings))
            await trial.start()
            try:
                yield trial.url
            finally:
                await trial.stop()


def _check_disk(folder: Path, report: Report) -> bool:
    """False if the folder cannot be used at all."""
    files = None
    with report.on("Disk", f"{folder} can be written, and has room"):
        try:
            found = [path.stat() for path in (folder / "redis").rglob("*.aof")]
            _check_folder(folder / "redis", sum(file.st_size for file in found), report)
            files = found
        except OSError as error:
            cure = "run this as the server's user, or name another folder with --data-dir"
            report.problem(f"Cannot use {folder}: {error.strerror}; {cure}.")
    ahead = max((file.st_mtime for file in files or ()), default=0) - time.time()
    if ahead > CLOCK_SECONDS:
        with report.on("Clock", ""):
            report.problem(f"It is {ahead:.0f} s behind the stored data; {SET_THE_CLOCK}.")
    return files is not None


def _check_folder(folder: Path, data_bytes: int, report: Report) -> None:
    nearest = next(
        path for path in (folder.absolute(), *folder.absolute().parents) if path.exists()
    )
    if not nearest.is_dir():
        raise OSError(errno.ENOTDIR, os.strerror(errno.ENOTDIR))
    foreign = nearest == folder.absolute() and nearest.stat().st_uid != os.getuid()
    if foreign or not os.access(nearest, os.W_OK | os.X_OK):
        raise OSError(errno.EACCES, os.strerror(errno.EACCES))
    # Redis compacts its files by writing them afresh beside the old ones.
    free, needed = shutil.disk_usage(nearest).free, data_bytes + _SPARE_BYTES
    if free < needed:
        report.problem(
            f"Only {free >> 20} MiB are free, and Redis may need {needed >> 20}; "
            "free some space, or move --data-dir."
        )


async def _check_redis(store: Store, settings: StoreSettings, report: Report) -> None:
    try:
        with store.explaining_failures():
            await store.check_server()
            findings = await checks.check_store(store, settings)
            for text, gravity in findings:
                accepted = gravity is Gravity.LOSES_DATA and settings.accept_data_loss
                (report.note if accepted or gravity is Gravity.DOUBT else report.problem)(text)
            ahead = await store.health.time() - time.time()
    finally:
        await store.close()
    if settings.redis and abs(ahead) > CLOCK_SECONDS:
        with report.on("Clock", ""):
            report.problem(
                f"Redis's, which times every race, is {ahead:+.0f} s from this machine's; "
                f"{SET_THE_CLOCK} on both."
            )


def _tell_of_backups(settings: StoreSettings, report: Report) -> None:
    if backup := backup_folder.newest(settings, checks.last_store_id(settings)):
        hours = max(0, int((datetime.now(UTC) - backup.made_at).total_seconds() / 3600))
        age = counted(hours, "hour") if hours < 48 else counted(hours // 24, "day")
        report.say("ok", "Backups", f"the last is {age} old: {backup.path}")
    elif folder := backup_folder.daily_folder(settings):
        report.say("ok", "Backups", f"none yet; the server will keep them in {folder}.")
    else:
        report.say("note", "Backups", "The server takes none; set --backup-dir, or run `backup`.")
