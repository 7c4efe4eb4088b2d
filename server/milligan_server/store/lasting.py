"""How a feature declares the data that a backup holds for it.

Lines are a published format, so they share no class with the store or the protocol and say
nothing of keys. Every later release must read them: add fields with defaults, or else raise
`backup_file.FORMAT` and have `migrations.old_backups` upgrade the older lines.
"""

from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass
from typing import Annotated, Generic, TypeVar

from msgspec import Meta, Struct

# Ids become parts of keys, and numbers must be exact in Lua.
PlayerId = Annotated[str, Meta(pattern=r"\A[0-9a-f]{24}\Z")]
Digest = Annotated[str, Meta(pattern=r"\A[0-9a-f]{32}\Z")]
RaceId = Annotated[str, Meta(pattern=r"\A[0-3][0-9a-f]{33}\Z")]
Count = Annotated[int, Meta(ge=0, lt=2**53)]


class BackupLine(Struct, frozen=True, kw_only=True, omit_defaults=True, tag_field="t"):
    """One line of a backup."""

    def check(self) -> None:
        """Raise `ValueError` for a fault that the fields' types do not catch."""

    @property
    def is_upheld(self) -> bool:
        """Whether it holds something that restoring an older backup must not undo."""
        return False


_BackupLine = TypeVar("_BackupLine", bound=BackupLine)


@dataclass(frozen=True, slots=True)
class Lasting(Generic[_BackupLine]):
    """One kind of record. `export` must only read, so that it works on a Redis that is full."""

    record: type[_BackupLine]
    export: Callable[[], AsyncIterator[_BackupLine]]
    restore: Callable[[_BackupLine], Awaitable[None]]
    counted_as: tuple[str, str] | None = None
    """What the operator's summary calls one of them, and several."""
    uphold: Callable[[_BackupLine], Awaitable[None]] | None = None
    """After `restore --replace`, it is given each line of the replaced store that `is_upheld`."""
