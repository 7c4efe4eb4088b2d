"""Profiles as a whole: in a backup, and of players who have stopped coming."""

from collections.abc import AsyncIterator

import msgspec
from msgspec.structs import asdict, replace

from milligan_server.live.players import Players
from milligan_server.room.model import Profile
from milligan_server.store.clock import Clock
from milligan_server.store.lasting import BackupLine, Count, Digest, PlayerId


class ProfileLine(BackupLine, frozen=True, kw_only=True, tag="profile"):
    digest: Digest
    player: PlayerId | None = None
    name: str | None = None
    named_at: Count = 0
    seen_at: Count = 0
    guest: bool = False
    banned: bool = False
    forgotten_at: Count = 0
    changed_at: Count = 0

    @property
    def is_upheld(self) -> bool:
        return self.banned or self.forgotten_at > 0


class StoredProfiles:
    def __init__(self, players: Players, clock: Clock) -> None:
        self._players = players
        self._profiles = players.profiles
        self._clock = clock

    async def forget_unseen(self, patience_ms: int) -> None:
        async for _, profile in self._profiles.everyone():
            if profile.player and profile.seen_at + patience_ms < self._clock.now():
                await self._players.forget(profile.player)

    async def export(self) -> AsyncIterator[ProfileLine]:
        async for digest, profile in self._profiles.everyone():
            yield ProfileLine(digest=digest, **asdict(profile))

    async def restore(self, line: ProfileLine) -> None:
        profile = msgspec.convert(line, Profile, from_attributes=True)
        await self._profiles.change_by_digest(line.digest, lambda _: profile)
        if line.player and line.banned:
            await self._profiles.index_ban(line.player, True)

    async def uphold(self, line: ProfileLine) -> None:
        """A ban stays, and so does a `forget` that came after the backup."""
        restored = await self._profiles.change_by_digest(line.digest, lambda same: same)
        if restored.player and line.forgotten_at > restored.forgotten_at:
            await self._players.forget(restored.player)
        elif line.banned and not restored.banned and (player := restored.player or line.player):
            await self._players.set_banned(player, True)

        def mark(old: Profile) -> Profile:
            at, banned = max(old.forgotten_at, line.forgotten_at), old.banned or line.banned
            name = old.name or (line.name if line.banned else None)
            return replace(old, forgotten_at=at, banned=banned, name=name, guest=False)

        await self._profiles.change_by_digest(line.digest, mark)
