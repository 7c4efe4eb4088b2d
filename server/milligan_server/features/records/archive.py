"""Finished races, kept as compressed race files until they are too old or take too much room."""

import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Final

from msgspec import Raw, Struct

from milligan_server.features.records import keys
from milligan_server.features.records.backup import RaceLine
from milligan_server.room.files import compress, decompress
from milligan_server.store.bulk import each, scan_pairs
from milligan_server.store.database import Database, Script

_TRIMMED_AT_ONCE: Final = 64

_INDEX_RACE: Final = Script(__package__, "index_race")
_KEEP_RACE: Final = Script(__package__, "keep_race")
_UNSEAL_RACE: Final = Script(__package__, "unseal_race")
_SWAP_RACE: Final = Script(__package__, "swap_race")
_SURPLUS_RACES: Final = Script(__package__, "surplus_races")
_UNINDEX_RACES: Final = Script(__package__, "unindex_races")


class KeptRace(Struct, frozen=True):
    packed: bytes
    reveals_at: int

    def unpack(self) -> bytes:
        return decompress(self.packed)


class Archive:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def keep(self, race: str, kept: KeptRace, *, finished_at: int) -> None:
        """Safe to repeat: the first file stays."""
        packed = kept.packed
        # Indexed first, so that no crash can leave a file which trimming does not know of.
        await self._database.run(
            _INDEX_RACE, [keys.ARCHIVE_AGES, keys.ARCHIVE_SIZES], race, finished_at, len(packed)
        )
        await self._database.run(_KEEP_RACE, [keys.race_file(race)], packed, kept.reveals_at)

    async def get(self, race: str) -> KeptRace | None:
        packed, reveals_at = await self._database.call(
            "HMGET", keys.race_file(race), "file", "reveals_at"
        )
        return KeptRace(packed, int(reveals_at)) if packed else None

    async def rewrite(self, race: str, edit: Callable[[bytes], Awaitable[bytes]]) -> None:
        """Edit a packed file if it is still kept, without losing anyone else's edit."""
        while old := await self.get(race):
            new = await edit(old.packed)
            if await self._database.run(_SWAP_RACE, [keys.race_file(race)], old.packed, new):
                return

    async def unseal(self, race: str) -> None:
        await self._database.run(_UNSEAL_RACE, [keys.race_file(race)])

    async def size(self) -> int:
        return int(await self._database.call("HGET", keys.ARCHIVE_SIZES, "total") or 0)

    async def oldest(self) -> int:
        """When the oldest race that is kept finished, or 0 if there is none."""
        first = await self._database.call("ZRANGE", keys.ARCHIVE_AGES, 0, 0, "WITHSCORES")
        return int(first[1]) if first else 0

    async def trim(self, *, older_than: int = 0, most_bytes: int = sys.maxsize) -> int:
        """Drop races, oldest first, until none is too old and the rest fit. Returns how many."""
        index, dropped = [keys.ARCHIVE_AGES, keys.ARCHIVE_SIZES], 0
        while surplus := await self._database.run(
            _SURPLUS_RACES, index, older_than, most_bytes, _TRIMMED_AT_ONCE
        ):
            for race in surplus:
                await self._database.call("DEL", keys.race_file(race.decode()))
            await self._database.run(_UNINDEX_RACES, index, *surplus)
            dropped += len(surplus)
        return dropped

    async def export(self) -> AsyncIterator[RaceLine]:
        async def read(indexed: tuple[bytes, float]) -> RaceLine | None:
            race, finished_at = indexed[0].decode(), int(indexed[1])
            if (kept := await self.get(race)) is None:
                return None
            file = Raw(kept.unpack())
            return RaceLine(
                race=race, finished_at=finished_at, reveals_at=kept.reveals_at, file=file
            )

        async for record in each(
            read, await scan_pairs(self._database, "ZSCAN", keys.ARCHIVE_AGES)
        ):
            yield record

    async def restore(self, record: RaceLine) -> None:
        kept = KeptRace(compress(bytes(record.file)), record.reveals_at)
        await self.keep(record.race, kept, finished_at=record.finished_at)
