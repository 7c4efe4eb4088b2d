"""What can be done to a player as a whole: naming, banning and forgetting.

Each is one write to the profile. A ban and a `forget` also leave work for the features, as a job
that is stored first, so that neither can stay half done.
"""

import secrets
from collections.abc import AsyncIterator, Awaitable, Callable, Collection
from contextlib import asynccontextmanager
from functools import partial
from typing import Final

import msgspec
from msgspec.structs import replace

from milligan_server.live.finishing import FinishedRace
from milligan_server.live.jobs import Jobs, all_of
from milligan_server.live.peer import Budget, Peer
from milligan_server.room.model import Profile
from milligan_server.store import keys
from milligan_server.store.clock import Clock
from milligan_server.store.jobs import Job
from milligan_server.store.outages import Outages
from milligan_server.store.profiles import Profiles

PROFILE_IN_RUNS: Final = 0.2
"""What a new profile costs an address: it takes about a fifth of the memory that a run does."""
_SEEN_EVERY_MS: Final = 3_600_000


class Players:
    def __init__(self, profiles: Profiles, clock: Clock, outages: Outages, jobs: Jobs) -> None:
        self.profiles = profiles
        self.on_forget: list[Callable[[str], Awaitable[None]]] = []
        self.on_ban: list[Callable[[str, bool], Awaitable[None]]] = []
        self.on_change: list[Callable[[Collection[str]], Awaitable[None]]] = []
        """Told, on every process and more than once, whose profiles or devices have changed."""
        self.exact_time = outages.exact_time
        self._clock = clock
        self._jobs = jobs
        jobs.handlers |= {"forget": self._erase, "ban": self._spread_ban}

    async def introduce(self, player: str, name: str, payer: Peer) -> Profile:
        """Give a name to somebody who is about to be shown to others, unless they have one."""
        profile = (await self.profiles.recent([player]))[player]
        if profile.name is None:
            payer.spend(Budget.RUNS, PROFILE_IN_RUNS)
            profile = await self.rename(player, name, profile)
        return profile

    async def rename(self, player: str, name: str, before: Profile) -> Profile:
        def edit(old: Profile) -> Profile:
            if old.name == name:
                return replace(old, player=player)
            now = self._after(old)
            return replace(old, player=player, name=name, named_at=now, seen_at=now, changed_at=now)

        if before == Profile():  # Nobody has cached it.
            return await self.profiles.change(player, edit)
        is_stored = (before.player, before.name) == (player, name)
        return before if is_stored else await self._change(player, edit)

    async def note_seen(self, player: str, before: Profile) -> None:
        now = self._clock.now()
        if before.player and now >= before.seen_at + _SEEN_EVERY_MS:
            await self.profiles.change(player, lambda p: replace(p, seen_at=now) if p.player else p)

    async def keep(self, player: str) -> None:
        """Make a profile last, since something else of its player does."""
        now = self._clock.now()
        await self.profiles.change(
            player, lambda old: replace(old, player=player, guest=False, seen_at=old.seen_at or now)
        )

    async def keep_racers(self, finished: FinishedRace) -> None:
        def edit(old: Profile) -> Profile:
            return replace(old, guest=False) if old.player else old

        profiles = await self.profiles.recent(finished.room.race.live_racers)
        await all_of(self.profiles.change(who, edit) for who, p in profiles.items() if p.guest)

    async def set_banned(self, player: str, banned: bool) -> None:
        def edit(old: Profile) -> Profile:
            at = self._after(old)
            seen_at = old.seen_at or at
            return replace(
                old, player=player, banned=banned, guest=False, seen_at=seen_at, changed_at=at
            )

        job = await self._add_job("ban", player, player)
        await self._change(player, edit)
        await self._jobs.run_own(job)

    async def forget(self, player: str) -> None:
        """Remove all that lasts of a player, and keep nothing of a race that they are in now."""
        at = await self.exact_time(player)
        await self._jobs.run_own(await self._add_job("forget", player, (player, at)))

    @asynccontextmanager
    async def changing(self, player: str) -> AsyncIterator[None]:
        """Have every process look at a player again, even if this one dies in the change."""
        await self.profiles.post_notice(player)
        yield
        await self._tell([player])

    async def read_notices(self) -> None:
        if players := await self.profiles.notices():
            await self._tell(players)

    async def _tell(self, players: Collection[str]) -> None:
        await all_of(listener(players) for listener in self.on_change)

    async def _change(self, player: str, edit: Callable[[Profile], Profile]) -> Profile:
        async with self.changing(player):
            return await self.profiles.change(player, edit)

    async def _erase(self, payload: bytes) -> None:
        player, at = msgspec.msgpack.decode(payload, type=tuple[str, int])
        await self._change(player, partial(self._forgotten, at))
        await self.profiles.note_forgetting()
        await self.profiles.index_ban(player, False)
        for forget in self.on_forget:
            await forget(player)

    def _forgotten(self, at: int, old: Profile) -> Profile:
        if old.forgotten_at >= at:
            return old
        return Profile(guest=False, banned=old.banned, forgotten_at=at, changed_at=self._after(old))

    async def _spread_ban(self, payload: bytes) -> None:
        player, told = msgspec.msgpack.decode(payload, type=str), None
        while (banned := (await self.profiles.get(player)).banned) != told:
            await self.profiles.index_ban(player, told := banned)
            await all_of(listener(player, banned) for listener in self.on_ban)

    async def _add_job(self, kind: str, player: str, payload: object) -> Job:
        job_id = f"{keys.shard_of(player):02x}{secrets.token_hex(8)}:{kind}"
        await self._jobs.stored.add(job := Job(job_id, msgspec.msgpack.encode(payload)))
        return job

    def _after(self, old: Profile) -> int:
        return max(self._clock.now(), old.changed_at + 1)
