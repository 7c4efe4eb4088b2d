"""Saving what the player asks to keep."""

import re
from contextlib import suppress
from pathlib import Path

from milligan_client.errors import MilliganError
from milligan_protocol.text import printable


def save(data: bytes, path: Path) -> Path:
    """Nothing is overwritten."""
    try:
        if not _holds(path, data):
            with path.open("xb") as file:
                file.write(data)
    except OSError as error:
        raise MilliganError(printable(f"Cannot write {path}: {error.strerror}.")) from None
    return path.absolute()


def save_here(data: bytes, name: str, suffix: str) -> Path:
    """Save in this folder, numbered if the name is taken. The name may come from a server."""
    stem = "-".join(re.findall("[a-z0-9]+", name.lower().removesuffix(suffix)))
    path, number = Path(stem + suffix), 1
    with suppress(OSError):  # `save` will report it.
        while path.exists() and not _holds(path, data):
            number += 1
            path = Path(f"{stem}-{number}{suffix}")
    return save(data, path)


def _holds(path: Path, data: bytes) -> bool:
    return path.is_file() and path.read_bytes() == data
