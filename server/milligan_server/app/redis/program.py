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
_CHANNEL: Final = "conda-forge"
_COMPLETE: Final = "redis.complete"
_FETCH_SECONDS: Final = 300


async def installed_redis() -> Path | None:
    """A Redis that runs, on PATH or from an earlier fetch."""
    programs = [Path(found) for name in _PROGRAMS if (found := shutil.which(name))]
    if (_cache() / _COMPLETE).exists():
        programs += [_cache() / "redis" / "bin" / name for name in _PROGRAMS]
    for program in programs:
        if not await _fault(program):
            return program
    return None


async def find_redis() -> Path:
    if installed := await installed_redis():
        return installed
    cache = _cache()
    try:
        cache.mkdir(parents=True, exist_ok=True)
        async with AsyncFileLock(cache / "redis.lock"):
            return await installed_redis() or await _fetch_one_that_runs(cache)
    except Exception as error:  # py-rattler's errors share no base class.
        cause = (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".")
        raise OperatorError(
            f"There is no Redis 7 on PATH and fetching one failed ({cause}); "
            f"{_advice()}, or name one with --redis."
        ) from None


def _cache() -> Path:
    return platformdirs.user_cache_path("milligan", appauthor=False)


async def _fetch_one_that_runs(cache: Path) -> Path:
    prefix, complete = cache / "redis", cache / _COMPLETE
    complete.unlink(missing_ok=True)
    log.info("No Redis 7 is on PATH, so fetching one from conda-forge into %s (once).", prefix)
    faults = []
    for name in _PROGRAMS:
        shutil.rmtree(prefix, ignore_errors=True)
        async with asyncio.timeout(_FETCH_SECONDS):
            fetched = await _fetch(name, prefix, cache / "packages")
        fault = await _fault(prefix / "bin" / name) if fetched else "has no build for this machine"
        if not fault:
            complete.touch()
            return prefix / "bin" / name
        faults.append(f"{name} {fault}")
    raise OperatorError("; ".join(faults))


async def _fetch(name: str, prefix: Path, package_cache: Path) -> bool:
    import rattler
    from rattler.exceptions import SolverError

    machine = rattler.VirtualPackage.detect()
    try:
        records = await rattler.solve([_CHANNEL], [f"{name}>=7"], virtual_packages=machine)
    except SolverError:
        return False
    await rattler.install(records, prefix, cache_dir=package_cache, show_progress=False)
    return True


async def _fault(program: Path) -> str | None:
    """Why a Redis will not do. One built for smaller memory pages dies even of `--version`."""
    try:
        process = await asyncio.create_subprocess_exec(
            program, "--version", stdout=asyncio.subprocess.PIPE, stderr=asyncio.subprocess.STDOUT
        )
    except OSError as error:
        return f"does not run here: {error.strerror}"
    output = (await process.communicate())[0].decode(errors="replace").strip()
    if process.returncode:
        first_words = output.partition("\n")[0] or f"status {process.returncode}"
        return f"does not run here: {first_words}"
    found = re.search(r"v=(\d+)\.(\d+)", output)
    return None if found and (int(found[1]), int(found[2])) >= OLDEST_REDIS else "is too old"


def _advice() -> str:
    for manager, command in _INSTALL_COMMANDS.items():
        if shutil.which(manager):
            return f"install it with `{command}`"
    return f"install Redis or Valkey for {sys.platform}"
