"""Reading a table that may be huge: a sorted set of players, in which a lower key is better."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any, Final, Generic, NamedTuple, TypeVar

from milligan_server.room.runs import rank
from milligan_server.store.database import Database, Script
from milligan_server.store.profiles import Profiles

_Row = TypeVar("_Row")
_READ: Final = Script(__package__, "read_ranking")


Among = Callable[[str | None, str], Awaitable[Sequence[str] | None]]
"""The members of a club, if one is named, for a player who must be one of them."""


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
        self,
        table: str,
        details: str,
        *,
        me: str,
        offset: int,
        limit: int,
        among: Sequence[str] | None,
    ) -> Page[Ranked]:
        """As if the banned were not there. `details` is a hash with a value for each player.

        With `among`, it is the table of those few players alone.
        """
        banned = await self._profiles.banned()
        if among is None:
            read = self._database.run(_READ, [table, details], offset, limit, me, *banned)
            total, rows, own = await read
        else:
            rows = await self._rows_of(table, details, sorted({*among} - {*banned}))
            total, own = len(rows), [row for row in rows if row[0] == me.encode()]
            rows = rows[offset : offset + limit]
        named = await self._profiles.named(row[0].decode() for row in (*rows, *own))

        def ranked(player: bytes, place: int, key: int, detail: bytes) -> Ranked:
            return Ranked(player.decode(), *named[player.decode()], place, key, detail.decode())

        return Page(total, [ranked(*row) for row in rows], ranked(*own[0]) if own else None)

    async def _rows_of(self, table: str, details: str, players: list[str]) -> list[Any]:
        if not players:
            return []
        found = await self._database.call("ZMSCORE", table, *players)
        values = dict(
            zip(players, await self._database.call("HMGET", details, *players), strict=True)
        )
        keys = {
            who: int(float(key)) for who, key in zip(players, found, strict=True) if key is not None
        }
        return [
            (each.player.encode(), each.place, keys[each.player], values[each.player] or b"")
            for each in rank({player: (0, key) for player, key in keys.items()})
        ]
