"""Remembering the requests that carry `once`, so that a repeat takes no effect.

A receipt is opened before the request is handled, and closed after. A crash can come in between, so
the commit that changes a room also stores the receipt's id beside that room.
"""

import secrets
from hashlib import sha256
from typing import Final

from msgspec import Struct

from milligan_protocol import limits
from milligan_server.store import keys
from milligan_server.store.clock import Clock
from milligan_server.store.database import Database, Script

RECEIPT_MS: Final = 1000 * limits.ONCE_SECONDS

_OPEN: Final = Script(__package__, "open_receipt")
_CLOSE: Final = Script(__package__, "close_receipt")


class Receipt(Struct, frozen=True):
    key: str
    id: str
    code: str
    """The code for a room that the request opens: the same on every try."""
    done: bool


class Repeated(Exception):
    """An earlier try of this request has taken effect."""


class Receipts:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database = database
        self._clock = clock

    async def open(self, player: str, request: str, once: str, *, code: str) -> Receipt:
        name = f"{player} {request} {once}".encode(errors="surrogatepass")
        key = keys.receipt(sha256(name).hexdigest()[:32])
        receipt_id, stored_code, done = await self._database.run(
            _OPEN, [key], self._clock.now(), RECEIPT_MS, secrets.token_hex(8), code
        )
        return Receipt(key, receipt_id.decode(), stored_code.decode(), done == b"1")

    async def close(self, receipt: Receipt, *, code: str) -> None:
        await self._database.run(_CLOSE, [receipt.key], receipt.id, code)

    async def refuse_repeat(self, receipt: Receipt | None, code: str) -> None:
        """Raise `Repeated` if the request has changed this room already."""
        if receipt and await self._database.call("EXISTS", keys.room_receipt(code, receipt.id)):
            raise Repeated
