"""Where a banned player's entries wait, so that an unban costs them nothing."""

from collections.abc import AsyncIterator, Sequence

from milligan_server.features.daily import keys
from milligan_server.features.daily.backup import BenchLine, EntryLine
from milligan_server.store.bulk import each, scan_keys
from milligan_server.store.database import Database
from milligan_server.store.documents import Documents

_NOBODY = BenchLine(player="", entries=[])


class Bench:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._documents = Documents(database, _NOBODY)

    async def entries(self, player: str) -> list[EntryLine] | None:
        """`None` unless the player is on the bench."""
        record = await self._documents.get(keys.bench(player))
        return record.entries if record.player else None

    async def add(self, player: str, entries: Sequence[EntryLine]) -> None:
        def edit(old: BenchLine) -> BenchLine:
            merged = {entry.race: entry for entry in (*old.entries, *entries)}
            return BenchLine(player=player, entries=list(merged.values()))

        await self._documents.change(keys.bench(player), edit)

    async def clear(self, player: str) -> None:
        await self._database.call("DEL", keys.bench(player))

    async def export(self) -> AsyncIterator[BenchLine]:
        found = await scan_keys(self._database, keys.EVERY_BENCH)
        async for record in each(self._documents.get, found):
            if record.player:
                yield record

    async def restore(self, record: BenchLine) -> None:
        await self.add(record.player, record.entries)
