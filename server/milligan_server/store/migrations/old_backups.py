"""The lines of a backup of format 1 or 2, as the lines that this release would have written."""

from collections.abc import Iterator
from time import time
from typing import Final

from msgspec import Struct
from msgspec.json import decode, encode

from milligan_server.store.migrations.to_2.roll import Fields, Roll, Source, slim_account

DATA_FORMATS: Final = {1: 1, 2: 1, 3: 2}
"""For each format of backup, that of the store which it was taken from."""


class _Tag(Struct):
    t: str


class OldLines:
    def __init__(self) -> None:
        self._roll = Roll()

    def upgraded(self, line: bytes) -> list[bytes]:
        if (tag := decode(line, type=_Tag).t) not in (
            "account",
            "entry",
            "bench",
            "rating",
            "player",
        ):
            return [line]
        old = decode(line)
        try:
            return [encode(new) for new in self._upgraded(tag, old)]
        except (KeyError, TypeError, AttributeError):
            raise ValueError(f"it is not a whole {tag}") from None

    def profiles(self) -> Iterator[bytes]:
        """Call it after the last line."""
        for digest, profile in self._roll.profiles(int(1000 * time())):
            yield encode({"t": "profile", "digest": digest} | profile)

    def _upgraded(self, tag: str, old: Fields) -> list[Fields]:
        if tag == "account":
            self._roll.add_account(old["digest"], old)
            return [slim_account(old)]
        if tag == "player":
            seen_at, name = old.get("seen_at", 0), old.get("name")
            self._roll.add_record(old["player"], old["races"].values(), seen_at, name)
            return [old]
        rows = old["entries"] if tag == "bench" else [old]
        for row in rows:
            self._roll.add_name(row["player"], row["name"], Source.TABLE)
        return rows
