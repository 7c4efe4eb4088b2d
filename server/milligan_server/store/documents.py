"""Values that are stored whole, and changed by compare-and-swap."""

import asyncio
from collections.abc import Callable
from typing import Final, Generic, TypeVar
from weakref import WeakValueDictionary

import msgspec

from milligan_server.store.database import Database, Script

_Document = TypeVar("_Document")

_SWAP: Final = Script(__package__, "swap_document")


class Documents(Generic[_Document]):
    """Documents of one type, each under a key of its own. `empty` stands for one that is absent.

    `life_ms` says how long one lasts after a write, unless that is for ever.
    """

    def __init__(
        self,
        database: Database,
        empty: _Document,
        life_ms: Callable[[_Document], int | None] = lambda _: None,
    ) -> None:
        self._life_ms = life_ms
        self._database = database
        self._empty = empty
        self._decoder = msgspec.msgpack.Decoder(type(empty))
        # Only to spare retries: correctness rests on the swap.
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def get(self, key: str) -> _Document:
        return self.decode(await self._database.call("GET", key))

    async def change(self, key: str, edit: Callable[[_Document], _Document]) -> _Document:
        """Apply a pure `edit`, again if somebody else writes first. Returns what it made."""
        async with self._locks.setdefault(key, asyncio.Lock()):
            while True:
                stored = await self._database.call("GET", key) or b""
                new = edit(old := self.decode(stored))
                if new == old or await self._database.run(
                    _SWAP, [key], stored, self.encode(new), self._life_ms(new) or ""
                ):
                    return new

    def decode(self, stored: bytes | None) -> _Document:
        return self._decoder.decode(stored) if stored else self._empty

    def encode(self, document: _Document) -> bytes:
        return b"" if document == self._empty else msgspec.msgpack.encode(document)
