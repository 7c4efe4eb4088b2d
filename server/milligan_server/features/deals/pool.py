"""The pool of proven deals that nobody has seen yet."""

from collections.abc import Sequence
from itertools import product
from typing import Final

import msgspec

from milligan_protocol.vocabulary import Grade
from milligan_server.room.formats import COURSES, Course
from milligan_server.room.model import Deal
from milligan_server.store.database import Database, Script
from milligan_server.store.keys import PREFIX

Shelf = tuple[Course, Grade]

EVERY_SHELF: Final = PREFIX + "{deals}:*"

_TAKE_DEAL: Final = Script(__package__, "take_deal")
_STOCK_DEAL: Final = Script(__package__, "stock_deal")
_COUNT_DEALS: Final = Script(__package__, "count_deals")


class DealPool:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def take(self, course: Course, grades: Sequence[Grade]) -> Deal | None:
        """A deal of the first of `grades` that has one. Nobody else will get it."""
        shelves = [_key(course, grade) for grade in grades]
        packed = await self._database.run(_TAKE_DEAL, shelves)
        return msgspec.msgpack.decode(packed, type=Deal) if packed else None

    async def stock(self, deal: Deal, grade: Grade, *, most: int) -> None:
        shelf = _key(deal.course, grade)
        await self._database.run(_STOCK_DEAL, [shelf], msgspec.msgpack.encode(deal), most)

    async def counts(self) -> dict[Shelf, int]:
        shelves = list(product(COURSES, Grade))
        lengths = await self._database.run(_COUNT_DEALS, [_key(*s) for s in shelves])
        return dict(zip(shelves, lengths, strict=True))


def _key(course: Course, grade: Grade) -> str:
    """List: proven deals."""
    return f"{PREFIX}{{deals}}:{course.name}:{grade}"
