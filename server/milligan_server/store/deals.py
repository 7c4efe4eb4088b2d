"""The pool of proven deals that nobody has seen yet."""

from collections.abc import Sequence
from itertools import product

import msgspec

from milligan_protocol.vocabulary import Grade, Variant
from milligan_server.race.model import Deal
from milligan_server.store import keys
from milligan_server.store.database import Database

Shelf = tuple[Variant, Grade]


class DealPool:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def take(self, variant: Variant, grades: Sequence[Grade]) -> Deal | None:
        """A deal of the first of `grades` that has one. Nobody else will get it."""
        shelves = [keys.deal_pool(variant, grade) for grade in grades]
        packed = await self._database.run("take_deal", shelves)
        return msgspec.msgpack.decode(packed, type=Deal) if packed else None

    async def stock(self, deal: Deal, grade: Grade, *, most: int) -> None:
        shelf = keys.deal_pool(deal.variant, grade)
        await self._database.run("stock_deal", [shelf], msgspec.msgpack.encode(deal), most)

    async def counts(self) -> dict[Shelf, int]:
        shelves = list(product(Variant, Grade))
        lengths = await self._database.run("count_deals", [keys.deal_pool(*s) for s in shelves])
        return dict(zip(shelves, lengths, strict=True))
