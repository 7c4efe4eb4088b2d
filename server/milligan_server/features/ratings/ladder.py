"""One format's ratings in Redis: a document for each player, and a table that follows from them.

All of it shares a slot, so one script can replace the documents of everybody in a race, or none.
"""

import asyncio
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Final

from milligan_protocol.messages import RatingEntry
from milligan_protocol.vocabulary import RaceFormat
from milligan_server.features.ratings.skill import Skill
from milligan_server.store.bulk import scan_keys
from milligan_server.store.database import Argument, Database, Script
from milligan_server.store.documents import Documents
from milligan_server.store.keys import PREFIX
from milligan_server.store.ranking import Page, Ranked, Rankings

UNRATED: Final = Skill()

_QUICKLY_RATED: Final = 8
_WRITE: Final = Script(__package__, "write_skills")


class Ladder:
    def __init__(self, database: Database, rankings: Rankings, race_format: RaceFormat) -> None:
        self._database = database
        self._rankings = rankings
        self._documents = Documents(database, UNRATED)
        self._prefix = f"{PREFIX}{{ratings:{race_format}}}:"
        self._table = self._prefix + "table"
        """Sorted set: those who are on the table, by minus their rating."""
        self._last_raced = self._prefix + "last"
        """Sorted set: the same players, by their last race."""
        self._rows = self._prefix + "rows"
        """Hash: the same players, to their number of races."""

    async def skills(self, players: Collection[str]) -> dict[str, Skill]:
        stored = await self._stored(players)
        return {player: self._documents.decode(packed) for player, packed in stored.items()}

    async def change(
        self, players: Collection[str], edit: Callable[[dict[str, Skill]], Mapping[str, Skill]]
    ) -> None:
        """Apply a pure `edit` to these players, again if somebody else changes one first."""
        while True:
            stored = await self._stored(players)
            before = {player: self._documents.decode(packed) for player, packed in stored.items()}
            # A large race takes the model long enough to hold up other rooms' moves.
            small = len(before) <= _QUICKLY_RATED
            after = before | dict(edit(before) if small else await asyncio.to_thread(edit, before))
            if after == before:
                return
            arguments: list[Argument] = []
            for player, skill in after.items():
                packed = self._documents.encode(skill)
                arguments += (player, stored[player], packed, *_indexed(skill))
            indexes = (self._table, self._last_raced, self._rows)
            if await self._database.run(_WRITE, [*indexes, *map(self._key, after)], *arguments):
                return

    async def page(
        self, *, me: str = "", offset: int, limit: int, among: Sequence[str] | None = None
    ) -> Page[RatingEntry]:
        def entry(row: Ranked) -> RatingEntry:
            return RatingEntry(
                id=row.id,
                name=row.name,
                label=row.label,
                place=row.place,
                rating=-row.key,
                races=int(row.detail),
            )

        total, rows, own = await self._rankings.page(
            self._table, self._rows, me=me, offset=offset, limit=limit, among=among
        )
        return Page(total, list(map(entry, rows)), entry(own) if own else None)

    async def not_raced_since(self, instant: int) -> list[str]:
        found = await self._database.call("ZRANGEBYSCORE", self._last_raced, "-inf", instant)
        return [player.decode() for player in found]

    async def players(self) -> list[str]:
        return [key.rpartition(":")[2] for key in await scan_keys(self._database, self._key("*"))]

    async def _stored(self, players: Collection[str]) -> dict[str, bytes]:
        found = await self._database.call("MGET", *map(self._key, players)) if players else []
        return {player: packed or b"" for player, packed in zip(players, found, strict=True)}

    def _key(self, player: str) -> str:
        return f"{self._prefix}player:{player}"


def _indexed(skill: Skill) -> tuple[Argument, Argument, Argument]:
    """A player's row, and their scores in the two sorted sets. Empty for none."""
    return (skill.races, -skill.rating, skill.steps[-1].at) if skill.on_table else ("", "", "")
