"""Players' profiles, and notices of changes to them.

Rooms are shown from a cache, which holds a profile for as long as some room here does. Every
process asks each second for the notices. Unlike pub/sub, that cannot lose a ban.
"""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable
from typing import Final
from weakref import WeakValueDictionary

from milligan_server.room.model import Profile
from milligan_server.room.people import name_and_label
from milligan_server.store import keys
from milligan_server.store.bulk import each, scan_keys
from milligan_server.store.clock import Clock
from milligan_server.store.database import Database, Script
from milligan_server.store.documents import Documents

_GUEST_MS: Final = 30 * 86_400_000
_NOTICE_MS: Final = 3_600_000
# A notice comes before its change, and a `hello` that missed the change may still be on its way.
_OVERLAP_MS: Final = 10_000
_POST_NOTICE: Final = Script(__package__, "post_notice")


class Profiles:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database = database
        self._clock = clock
        self._documents = Documents(database, Profile(), lambda p: _GUEST_MS if p.guest else None)
        self._cache: WeakValueDictionary[str, Profile] = WeakValueDictionary()
        self._noticed_at = 0

    async def get(self, player: str) -> Profile:
        return (await self.fresh([player]))[player]

    async def fresh(self, players: Iterable[str]) -> dict[str, Profile]:
        async def read(group: list[str]) -> dict[str, Profile]:
            found = await self._database.call("MGET", *map(_key, group))
            profiles = map(self._documents.decode, found)
            return {who: self._cached(who, one) for who, one in zip(group, profiles, strict=True)}

        groups = self._database.groups(set(players), lambda who: keys.shard_of(keys.digest(who)))
        parts = await asyncio.gather(*map(read, groups))
        return {player: profile for part in parts for player, profile in part.items()}

    async def recent(self, players: Iterable[str]) -> dict[str, Profile]:
        """At most about a second old."""
        found = {player: self._cache.get(player) for player in players}
        known = {player: profile for player, profile in found.items() if profile}
        return known if len(known) == len(found) else known | await self.fresh(found.keys() - known)

    async def named(self, players: Iterable[str]) -> dict[str, tuple[str, str]]:
        """A name and a label for each row of a table."""
        return name_and_label(await self.fresh(players))

    async def change(self, player: str, edit: Callable[[Profile], Profile]) -> Profile:
        return self._cached(player, await self.change_by_digest(keys.digest(player), edit))

    async def change_by_digest(self, digest: str, edit: Callable[[Profile], Profile]) -> Profile:
        return await self._documents.change(keys.profile(digest), edit)

    async def everyone(self) -> AsyncIterator[tuple[str, Profile]]:
        """Each with its digest."""

        async def read(key: str) -> tuple[str, Profile]:
            return key.rpartition(":")[2], await self._documents.get(key)

        async for found in each(read, await scan_keys(self._database, keys.EVERY_PROFILE)):
            yield found

    async def banned(self) -> list[str]:
        return [player.decode() for player in await self._database.call("SMEMBERS", keys.BANNED)]

    async def index_ban(self, player: str, banned: bool) -> None:
        await self._database.call("SADD" if banned else "SREM", keys.BANNED, player)

    async def note_forgetting(self) -> None:
        await self._database.call("SET", keys.FORGOTTEN_LATELY, 1, "PX", _GUEST_MS)

    async def post_notice(self, player: str) -> None:
        now = self._clock.now()
        await self._database.run(_POST_NOTICE, [keys.NOTICES], player, now, _NOTICE_MS)

    async def notices(self) -> list[str]:
        """Who has had one since a little before the last call."""
        now, since = self._clock.now(), self._noticed_at - _OVERLAP_MS
        found = await self._database.call("ZRANGEBYSCORE", keys.NOTICES, since, "+inf")
        players = [player.decode() for player in found]
        # A profile stays cached until the last room that held it is collected, however late.
        await self.fresh(player for player in players if player in self._cache)
        self._noticed_at = now
        return players

    def _cached(self, player: str, profile: Profile) -> Profile:
        """Keep the object that rooms already hold, unless this one says something new."""
        if (cached := self._cache.get(player)) == profile and cached:
            return cached
        if profile != Profile():  # No notice will tell of a first name.
            self._cache[player] = profile
        return profile


def _key(player: str) -> str:
    return keys.profile(keys.digest(player))
