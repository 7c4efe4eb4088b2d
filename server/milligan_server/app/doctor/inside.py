"""Checks from the server's own machine: its port, its Redis, its disk and its clock."""

import contextlib
import errno
import os
import shutil
import sys
import time
from pathlib import Path
from typing import Final

from milligan_server.app.doctor import fetching
from milligan_server.app.doctor.report import Report
from milligan_server.app.redis.program import installed_redis
from milligan_server.app.server import explaining_listening
from milligan_server.app.settings import Settings, StoreSettings
from milligan_server.gateway.listening import bind
from milligan_server.store.health import UNREADABLE_FSYNC
from milligan_server.store.store import Store, UnusableStore

CLOCK_SECONDS: Final = 10
SET_THE_CLOCK: Final = "turn on time synchronisation (`timedatectl set-ntp true`)"

_SPARE_BYTES: Final = 256 * 2**20
_OWN_ADDRESS: Final = {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "127.0.0.1"}


async def check_port(settings: Settings, report: Report) -> None:
    well = f"{settings.port} is free, or Milligan is serving on it"
    with report.on("Port", well), explaining_listening(settings):
        try:
            for bound in bind(settings.host, settings.port):
                bound.close()
        except OSError as error:
            if error.errno != errno.EADDRINUSE or not await _is_milligan(settings):
                raise


async def check_store(settings: StoreSettings, report: Report) -> None:
    if settings.redis:
        await _check_redis(settings.redis, None, report)
    elif sys.platform == "win32":
        with report.on("Redis", ""):
            report.problem("On Windows the server needs --redis; or run it under WSL.")
    else:
        await _check_private_redis(settings.data_dir, report)


async def _is_milligan(settings: Settings) -> bool:
    host = _OWN_ADDRESS.get(settings.host, settings.host)
    place = f"[{host}]" if ":" in host else host
    with contextlib.suppress(*fetching.FAILURES):
        answer = await fetching.get(f"http://{place}:{settings.port}/healthz")
        return answer.text.startswith("milligan ok")
    return False


async def _check_private_redis(folder: Path, report: Report) -> None:
    from milligan_server.app.redis.private import PrivateRedis

    redis, files = PrivateRedis(folder), list[os.stat_result]()
    with report.on("Disk", f"{folder} can be written, and has room"):
        try:
            files = [path.stat() for path in (folder / "redis").rglob("*.aof")]
            _check_folder(folder / "redis", sum(file.st_size for file in files), report)
        except OSError as error:
            cure = "run this as the server's user, or name another folder with --data-dir"
            report.problem(f"Cannot use {folder}: {error.strerror}; {cure}.")
    if await redis.answers():
        await _check_redis(redis.url, f"the private Redis in {folder}", report)
        return
    with report.on("Redis", "the private one is not running, and starts with the server"):
        if await installed_redis() is None:
            report.note("None is installed, so the first start must reach conda-forge for one.")
    with report.on("Clock", "it is not behind the stored data"):
        ahead = max((file.st_mtime for file in files), default=0) - time.time()
        if ahead > CLOCK_SECONDS:
            report.problem(f"It is {ahead:.0f} s behind the stored data; {SET_THE_CLOCK}.")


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


async def _check_redis(url: str, name: str | None, report: Report) -> None:
    ahead = None
    with report.on("Redis", "it answers, has room, and allows all that a server does"):
        try:
            ahead = await _ask(Store(url, name=name), report)
        except UnusableStore as error:
            report.problem(str(error))
    if ahead is not None:
        with report.on("Clock", "it agrees with Redis's"):
            if abs(ahead) > CLOCK_SECONDS:
                report.problem(
                    f"Redis's, which times every race, is {ahead:+.0f} s from this machine's; "
                    f"{SET_THE_CLOCK} on both."
                )


async def _ask(store: Store, report: Report) -> float:
    """Report on a Redis, and return how many seconds its clock is ahead."""
    try:
        await store.check_server()
        for risk in await store.health.risks():
            (report.note if risk == UNREADABLE_FSYNC else report.problem)(risk)
        with store.explaining_failures():
            await store.check_data()
            return await store.health.time() - time.time()
    finally:
        await store.close()
