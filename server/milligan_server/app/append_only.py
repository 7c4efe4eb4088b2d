"""Mending Redis's append-only file before each start.

The Redis image of `deploy/Dockerfile` runs this file alone, so it imports only the standard
library.
"""

import logging
import mmap
import os
import re
import sys
from pathlib import Path
from typing import Final

log = logging.getLogger(__name__)

_TRANSACTION_BEGINS: Final = b"*1\r\n$5\r\nMULTI\r\n"
_TRANSACTION_ENDS: Final = b"*1\r\n$4\r\nEXEC\r\n"


def drop_torn_record(redis_dir: Path) -> None:
    """Cut off a last record that a crash left unfinished, and so was never acknowledged.

    Redis does this itself only for a lone command. It refuses a file that a power cut has left
    ending in zeros. And of a script's writes it drops just the torn one: the rest stay in the
    file, to take effect at the start after next.
    """
    directory = redis_dir / "appendonlydir"
    try:
        manifest = (directory / "appendonly.aof.manifest").read_text(errors="replace")
        name = re.findall(r"^file (\S+) .*type i", manifest, re.MULTILINE)[-1]
        file = (directory / name).open("r+b")
    except (FileNotFoundError, IndexError):
        return
    with file:
        if not (size := file.seek(0, os.SEEK_END)):
            return
        with mmap.mmap(file.fileno(), size, access=mmap.ACCESS_READ) as data:
            end = size
            while end and not data[end - 1]:
                end -= 1
            begun = data.rfind(_TRANSACTION_BEGINS, 0, end)
            if begun >= 0 and data.find(_TRANSACTION_ENDS, begun, end) < 0:
                end = begun
        if end < size:
            log.warning("Dropping %d bytes of an unfinished write from %s.", size - end, file.name)
            file.truncate(end)
            os.fsync(file.fileno())


if __name__ == "__main__":
    drop_torn_record(Path(sys.argv[1]))
