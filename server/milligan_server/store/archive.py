"""Finished races, kept as compressed race files until they are too old or take too much room."""

import zlib
from collections.abc import AsyncIterator, Callable
from typing import Final, Self

from msgspec import Raw, Struct

from milligan_server.store import keys
from milligan_server.store.bulk import each, scan_pairs
from milligan_server.store.database import Database
from milligan_server.store.records import RaceRecord

_TRIMMED_AT_ONCE: Final = 64


class KeptRace(Struct, frozen=True):
    packed: bytes
    reveals_at: int

    @classmethod
    def pack(cls, json: bytes, reveals_at: int) -> Self:
        return cls(_compress(json), reveals_at)

    def unpack(self) -> bytes:
        """The race file, which can be hundreds of times the size that it is kept at."""
        return zlib.decompress(self.packed)


class Archive:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def keep(self, race: str, kept: KeptRace, *, finished_at: int) -> None:
        """Safe to repeat: the first file stays."""
        packed = kept.packed
        # Indexed first, so that no crash can leave a file which trimming does not know of.
        await self._database.run(
            "index_race", [keys.ARCHIVE_AGES, keys.ARCHIVE_SIZES], race, finished_at, len(packed)
        )
        await self._database.run("keep_race", [keys.race_file(race)], packed, kept.reveals_at)

    async def get(self, race: str) -> KeptRace | None:
        packed, reveals_at = await self._database.call(
            "HMGET", keys.race_file(race), "file", "reveals_at"
        )
        return KeptRace(packed, int(reveals_at)) if packed else None

    async def rewrite(self, race: str, edit: Callable[[bytes], bytes]) -> None:
        """Edit a race file if it is still kept, without losing anyone else's edit."""
        key = keys.race_file(race)
        while old := await self._database.call("HGET", key, "file"):
            new = _compress(edit(zlib.decompress(old)))
            if await self._database.run("swap_race", [key], old, new):
                return

    async def trim(self, *, older_than: int, most_bytes: int) -> None:
        """Drop races, oldest first, until none is too old and the rest fit."""
        index = [keys.ARCHIVE_AGES, keys.ARCHIVE_SIZES]
        while surplus := await self._database.run(
            "surplus_races", index, older_than, most_bytes, _TRIMMED_AT_ONCE
        ):
            for race in surplus:
                await self._database.call("DEL", keys.race_file(race.decode()))
            await self._database.run("unindex_races", index, *surplus)

    async def export_races(self) -> AsyncIterator[RaceRecord]:
        async def read(indexed: tuple[bytes, float]) -> RaceRecord | None:
            race, finished_at = indexed[0].decode(), int(indexed[1])
            if (kept := await self.get(race)) is None:
                return None
            file = Raw(kept.unpack())
            return RaceRecord(
                race=race, finished_at=finished_at, reveals_at=kept.reveals_at, file=file
            )

        async for record in each(
            read, await scan_pairs(self._database, "ZSCAN", keys.ARCHIVE_AGES)
        ):
            yield record

    async def restore_race(self, record: RaceRecord) -> None:
        kept = KeptRace.pack(bytes(record.file), record.reveals_at)
        await self.keep(record.race, kept, finished_at=record.finished_at)


def _compress(json: bytes) -> bytes:
    return zlib.compress(json, 3)
