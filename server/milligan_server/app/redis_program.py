"""Finding a Redis to run: one on PATH, or else conda-forge's, fetched once into a cache."""

import asyncio
import logging
import re
import shutil
import sys
from pathlib import Path
from typing import Final

import platformdirs
from filelock import AsyncFileLock

from milligan_server.app.errors import OperatorError
from milligan_server.store.store import OLDEST_REDIS

log = logging.getLogger(__name__)

_PROGRAMS: Final = ("valkey-server", "redis-server")
_INSTALL_COMMANDS: Final = {
    "brew": "brew install valkey",
    "apt-get": "sudo apt-get install redis-server",
    "dnf": "sudo dnf install valkey",
    "pacman": "sudo pacman -S valkey",
    "apk": "sudo apk add valkey",
}
_FETCH_SECONDS: Final = 300


async def find_redis() -> Path:
    for name in _PROGRAMS:
        if (found := shutil.which(name)) and await _is_recent(Path(found)):
            return Path(found)
    cache = platformdirs.user_cache_path("milligan", appauthor=False)
    try:
        cache.mkdir(parents=True, exist_ok=True)
        async with AsyncFileLock(cache / "redis.lock"):
            return await _cached_or_fetched(cache)
    except Exception as error:  # py-rattler's errors share no base class.
        cause = (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".")
        raise OperatorError(
            f"There is no Redis 7 on PATH and fetching one failed ({cause}); "
            f"{_advice()}, or name one with --redis."
        ) from None


async def _cached_or_fetched(cache: Path) -> Path:
    prefix, complete = cache / "redis", cache / "redis.complete"
    for name in _PROGRAMS:
        if complete.exists() and await _is_recent(prefix / "bin" / name):
            return prefix / "bin" / name
    complete.unlink(missing_ok=True)
    shutil.rmtree(prefix, ignore_errors=True)
    log.info("No Redis 7 is on PATH, so fetching one from conda-forge into %s (once).", prefix)
    async with asyncio.timeout(_FETCH_SECONDS):
        name = await _fetch(prefix, cache / "packages")
    complete.touch()
    return prefix / "bin" / name


async def _fetch(prefix: Path, package_cache: Path) -> str:
    import rattler
    from rattler.exceptions import SolverError

    async def install(name: str) -> str:
        records = await rattler.solve(
            ["conda-forge"], [f"{name}>=7"], virtual_packages=rattler.VirtualPackage.detect()
        )
        await rattler.install(records, prefix, cache_dir=package_cache, show_progress=False)
        return name

    preferred, fallback = _PROGRAMS
    try:
        return await install(preferred)
    except SolverError:
        return await install(fallback)


async def _is_recent(program: Path) -> bool:
    try:
        process = await asyncio.create_subprocess_exec(
            program, "--version", stdout=asyncio.subprocess.PIPE, stderr=asyncio.subprocess.DEVNULL
        )
    except OSError:
        return False
    output, _ = await process.communicate()
    found = re.search(rb"v=(\d+)\.(\d+)", output)
    return found is not None and (int(found[1]), int(found[2])) >= OLDEST_REDIS


def _advice() -> str:
    for manager, command in _INSTALL_COMMANDS.items():
        if shutil.which(manager):
            return f"install it with `{command}`"
    return f"install Redis or Valkey for {sys.platform}"
