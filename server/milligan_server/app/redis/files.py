"""The private Redis's files: how long they were, so that a cut shows, and setting them aside."""

import contextlib
import json
import re
import shutil
from datetime import UTC, datetime
from pathlib import Path
from typing import Final

from milligan_server.app.append_only import Damaged, drop_torn_record, sizes

# Redis's words for data that it cannot read.
_UNREADABLE: Final = re.compile(
    r"(?:Bad file format|Unexpected end of file|Unknown command|Error reading the RDB"
    r"|FATAL AOF MANIFEST|truncated file is not the last)[^:\n]*"
)


class RedisFiles:
    def __init__(self, directory: Path) -> None:
        self.log = directory / "redis.log"
        self._directory = directory
        self._data = directory / "appendonlydir"
        self._noted = directory / "sizes.json"

    def mend(self) -> None:
        """Drop an unfinished write, or raise `Damaged` if more than that is missing."""
        try:
            acknowledged = json.loads(self._noted.read_bytes())
        except (FileNotFoundError, ValueError):
            acknowledged = None
        drop_torn_record(self._directory, acknowledged)

    def damage_in_log(self) -> Damaged | None:
        found = _UNREADABLE.search(self.log.read_text(errors="replace"))
        return Damaged(f'Redis says "{found[0].strip(" *")}"') if found else None

    def measure(self) -> dict[str, int] | None:
        with contextlib.suppress(Damaged, OSError):  # Redis may be replacing its files.
            return sizes(self._directory)
        return None

    def note(self, acknowledged: dict[str, int] | None) -> None:
        """Record sizes that are known to be on disk. A record that is behind does no harm."""
        if acknowledged is not None:
            with contextlib.suppress(OSError):
                (part := self._noted.with_suffix(".part")).write_text(json.dumps(acknowledged))
                part.replace(self._noted)

    def copy_to(self, directory: Path) -> None:
        directory.mkdir(mode=0o700)
        with contextlib.suppress(FileNotFoundError):
            shutil.copy(self._noted, directory)
        with contextlib.suppress(FileNotFoundError):
            shutil.copytree(self._data, directory / self._data.name)

    def set_aside(self) -> Path:
        """Keep a copy, and take whatever the files still hold for all that there is."""
        copy = self._directory.with_name(f"damaged-{datetime.now(UTC):%Y%m%dT%H%M%S.%fZ}")
        self.copy_to(copy)
        self.note({})
        return copy

    def discard(self) -> None:
        shutil.rmtree(self._data, ignore_errors=True)
