"""Letting go of old race files, and of players who have stopped coming."""

import logging
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Final

from milligan_protocol.requests import Hello
from milligan_server.features.records.archive import Archive
from milligan_server.features.records.stats import Stats
from milligan_server.live.directory import Directory
from milligan_server.live.players import Players
from milligan_server.live.session import Identity, Session
from milligan_server.store.bulk import for_each
from milligan_server.store.clock import Clock
from milligan_server.store.health import Health

log = logging.getLogger(__name__)

_PART_OF_SCARCE_MEMORY: Final = 0.25


@dataclass(frozen=True, slots=True, kw_only=True)
class RetentionPolicy:
    races_ms: int | None
    races_bytes: int
    players_ms: int | None
    """How long a player may stay away before being forgotten."""


class Retention:
    def __init__(
        self,
        archive: Archive,
        stats: Stats,
        players: Players,
        directory: Directory[Session],
        clock: Clock,
        health: Health,
        policy: RetentionPolicy,
    ) -> None:
        self._archive = archive
        self._stats = stats
        self._players = players
        self._directory = directory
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

    async def note_return(self, identity: Identity, hello: Hello) -> None:
        name = None if hello.rename is False else identity.name
        if await self._stats.note_visit(identity.player, self._clock.now(), name):
            await self._players.rename(identity.player, identity.name)

    async def forget_absent(self) -> None:
        # Visits are noted whatever the policy, since the operator may set one later.
        await for_each(self._note_visit, list(self._directory.players))
        if (patience := self._policy.players_ms) is None:
            return
        for player in await self._stats.players():
            seen_at = await self._stats.seen_at(player)
            if seen_at is not None and seen_at + patience < self._clock.now():
                await self._players.forget(player)

    async def _note_visit(self, player: str) -> None:
        await self._stats.note_visit(player, self._clock.now())
