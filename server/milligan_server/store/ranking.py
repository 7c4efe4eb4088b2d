"""Reading a table that may be huge: a sorted set of players, in which a lower key is better."""

from typing import Final, Generic, NamedTuple, TypeVar

from milligan_server.store.database import Database, Script
from milligan_server.store.profiles import Profiles

_Row = TypeVar("_Row")
_READ: Final = Script(__package__, "read_ranking")


class Ranked(NamedTuple):
    id: str
    name: str
    label: str
    place: int
    key: int
    detail: str


class Page(NamedTuple, Generic[_Row]):
    total: int
    entries: list[_Row]
    me: _Row | None


class Rankings:
    def __init__(self, database: Database, profiles: Profiles) -> None:
        self._database = database
        self._profiles = profiles

    async def page(
        self, table: str, details: str, *, me: str, offset: int, limit: int
    ) -> Page[Ranked]:
        """As if the banned were not there. `details` is a hash with a value for each player."""
        banned = await self._profiles.banned()
        total, rows, own = await self._database.run(
            _READ, [table, details], offset, limit, me, *banned
        )
        named = await self._profiles.named(row[0].decode() for row in (*rows, *own))

        def ranked(player: bytes, place: int, key: int, detail: bytes) -> Ranked:
            return Ranked(player.decode(), *named[player.decode()], place, key, detail.decode())

        return Page(total, [ranked(*row) for row in rows], ranked(*own[0]) if own else None)
