"""Values that are stored whole. A rewrite keeps the fields that a newer server put in one."""

import asyncio
from collections.abc import Callable
from typing import Any, Final, Generic, TypeVar
from weakref import WeakValueDictionary

import msgspec

from milligan_server.store.database import Database, Script

_Document = TypeVar("_Document")

_SWAP: Final = Script(__package__, "swap_document")

_encode: Final = msgspec.msgpack.encode
_decode: Final = msgspec.msgpack.decode


class Documents(Generic[_Document]):
    """Documents of one type, each under a key of its own. `empty` stands for one that is absent."""

    def __init__(self, database: Database, empty: _Document) -> None:
        self._database = database
        self._empty = empty
        self._decoder = msgspec.msgpack.Decoder(type(empty))
        # Only to spare retries: correctness rests on the swap.
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def get(self, key: str) -> _Document:
        return self.decode(await self._database.call("GET", key))

    async def change(
        self, key: str, edit: Callable[[_Document], _Document], *, life_ms: int | None = None
    ) -> _Document:
        """Apply a pure `edit`, again if somebody else writes first. Returns what it made."""
        life = [] if life_ms is None else [life_ms]
        async with self._locks.setdefault(key, asyncio.Lock()):
            while True:
                stored = await self._database.call("GET", key) or b""
                new = edit(old := self.decode(stored))
                if new == old or await self._database.run(
                    _SWAP, [key], stored, self.encode(stored, old, new), *life
                ):
                    return new

    def decode(self, stored: bytes | None) -> _Document:
        return self._decoder.decode(stored) if stored else self._empty

    def encode(self, stored: bytes | None, old: _Document, new: _Document) -> bytes:
        if new == self._empty:
            return b""
        return rewrite(stored, old, new) if stored else _encode(new)


def rewrite(stored: bytes, old: object, new: object) -> bytes:
    """Encode `new`, keeping whatever `stored` has that its decoded form, `old`, lacks."""
    known, changed = _encode(old), _encode(new)
    if known == stored:
        return changed
    return _encode(_merged(_decode(stored), _decode(known), _decode(changed)))


def _merged(stored: Any, old: Any, new: Any) -> Any:
    if new == old:
        return stored
    # A map with another id, such as the next race, is a new thing and inherits nothing.
    if not all(isinstance(each, dict) for each in (stored, old, new)) or _id(old) != _id(new):
        return new
    unknown = {field: stored[field] for field in stored.keys() - old.keys() - new.keys()}
    kept = stored.keys() & old.keys()
    return unknown | {
        field: _merged(stored[field], old[field], value) if field in kept else value
        for field, value in new.items()
    }


def _id(fields: dict[str, Any]) -> object:
    return fields.get("id")
