"""Mending Redis's append-only file before each start.

The Redis image of `deploy/Dockerfile` runs this file alone, so it imports only the standard
library.
"""

import logging
import mmap
import os
import re
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Final

log = logging.getLogger(__name__)

_TRANSACTION_BEGINS: Final = b"*1\r\n$5\r\nMULTI\r\n"
_TRANSACTION_ENDS: Final = b"*1\r\n$4\r\nEXEC\r\n"
# With no record of what was acknowledged, a longer end is not believed to be one write.
_LONGEST_WRITE_BYTES: Final = 256 * 1024


class Damaged(Exception):
    """More is wrong than an unfinished write. The message says what."""


def sizes(redis_dir: Path) -> dict[str, int]:
    """Of the files that hold the data, in the order in which Redis reads them."""
    directory = redis_dir / "appendonlydir"
    try:
        manifest = (directory / "appendonly.aof.manifest").read_text(errors="replace")
    except FileNotFoundError:
        return {}
    names = re.findall(r"^file (\S+) .*type [bi]", manifest, re.MULTILINE)
    try:
        return {name: (directory / name).stat().st_size for name in names}
    except FileNotFoundError as error:
        raise Damaged(f"{Path(error.filename).name} is gone") from None


def drop_torn_record(redis_dir: Path, acknowledged: Mapping[str, int] | None = None) -> None:
    """Cut off a last record that a crash left unfinished, and so was never acknowledged.

    Redis does this itself only for a lone command. It refuses a file that a power cut has left
    ending in zeros. And of a script's writes it drops just the torn one: the rest stay in the
    file, to take effect at the start after next.

    `acknowledged` is what `sizes` once gave. Where more than a record is missing, Redis would
    start without it and say nothing, so this raises `Damaged` and changes no file.
    """
    directory, found = redis_dir / "appendonlydir", sizes(redis_dir)
    newest = max(map(_number, found), default=0)
    for path in directory.glob("appendonly.aof.*.aof"):
        if _number(path.name) > newest and path.stat().st_size:
            raise Damaged(f"the manifest is gone, or does not list {path.name}")
    if not found:
        if any((acknowledged or {}).values()):
            raise Damaged("the manifest is gone")
        return
    last = directory / [*found][-1]
    size = found[last.name]
    end = found[last.name] = _end_of_records(last) if size and "incr" in last.name else size
    for name, had in (acknowledged or {}).items():
        if found.get(name, had) < had:
            raise Damaged(f"{name} holds {found[name]} of the {had} bytes that it had")
    if acknowledged is None and size - end > _LONGEST_WRITE_BYTES:
        raise Damaged(f"{last.name} holds no whole record after byte {end} of {size}")
    if end < size:
        log.warning("Dropping %d bytes of an unfinished write from %s.", size - end, last)
        with last.open("r+b") as file:
            file.truncate(end)
            os.fsync(file.fileno())


def _number(name: str) -> float:
    """Orders the files that take new writes. A base file comes before them all."""
    found = re.search(r"\.(\d+)\.incr\.aof$", name)
    return int(found[1]) if found else 0.5


def _end_of_records(path: Path) -> int:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        end = len(data)
        while end and not data[end - 1]:
            end -= 1
        begun = data.rfind(_TRANSACTION_BEGINS, 0, end)
        return begun if begun >= 0 and data.find(_TRANSACTION_ENDS, begun, end) < 0 else end


if __name__ == "__main__":
    try:
        drop_torn_record(Path(sys.argv[1]))
    except Damaged as damage:
        sys.exit(
            f"The data in {sys.argv[1]} is damaged: {damage}. Move appendonlydir aside and restore "
            "a backup, or mend it with redis-check-aof."
        )
