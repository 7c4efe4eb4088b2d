"""Letting go of old race files."""

import logging
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Final

from milligan_server.features.records.archive import Archive
from milligan_server.store.clock import Clock
from milligan_server.store.health import Health

log = logging.getLogger(__name__)

_PART_OF_SCARCE_MEMORY: Final = 0.25


@dataclass(frozen=True, slots=True, kw_only=True)
class RetentionPolicy:
    races_ms: int | None
    races_bytes: int


class Retention:
    def __init__(
        self, archive: Archive, clock: Clock, health: Health, policy: RetentionPolicy
    ) -> None:
        self._archive = archive
        self._clock = clock
        self._health = health
        self._policy = policy

    async def trim_archive(self) -> None:
        if self._policy.races_ms:
            await self._archive.trim(older_than=self._clock.now() - self._policy.races_ms)
        await self._cut_to(self._policy.races_bytes, "as --keep-races-mib asks")
        if memory := await self._health.scarce_memory():
            (used, allowed), size = memory, await self._archive.size()
            fitting = int(_PART_OF_SCARCE_MEMORY * allowed)
            # No file is given up unless files are what stands in the way of play.
            if size > fitting and used - (size - fitting) < allowed:
                await self._cut_to(fitting, "since Redis is nearly full")

    async def _cut_to(self, most_bytes: int, why: str) -> None:
        oldest = datetime.fromtimestamp(await self._archive.oldest() / 1000, UTC)
        if deleted := await self._archive.trim(most_bytes=most_bytes):
            log.warning(
                "Race files are cut to %d KiB, %s. Deleted: the oldest %d, from %s on.",
                most_bytes >> 10,
                why,
                deleted,
                oldest.date(),
            )
