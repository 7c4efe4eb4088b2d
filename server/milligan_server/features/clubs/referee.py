"""Running contests: load one, apply what is due and what is asked, and commit if nobody else has.

No process owns a contest. Each commit stores when it is next due, and any process attends to it.
"""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import Final
from weakref import WeakValueDictionary

from msgspec.structs import replace

from milligan_server.features.announce import Chats
from milligan_server.features.clubs import contests, roster, windows, wording
from milligan_server.features.clubs.model import Contest, Errand, Notice, Scene, club_of
from milligan_server.features.clubs.stored import NO_CLUB, Stored, shard_of_contest
from milligan_server.features.deals import Dealer
from milligan_server.features.records import RaceFiles
from milligan_server.live.jobs import all_of
from milligan_server.store.outages import Outages
from milligan_server.store.profiles import Profiles
from milligan_server.tasks import Tasks

Transition = Callable[[Scene], Contest]

_RELIST: Final = Errand(Notice.RESULT, ())


class Referee:
    def __init__(
        self,
        stored: Stored,
        profiles: Profiles,
        outages: Outages,
        tasks: Tasks,
        dealer: Dealer,
        files: RaceFiles,
        chats: Chats,
    ) -> None:
        self.stored = stored
        self.profiles = profiles
        self.outages = outages
        self.dealer = dealer
        self.files = files
        self._tasks = tasks
        self._chats = chats
        self._dealing: set[str] = set()
        # Only to spare retries: correctness rests on the revision.
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def add(self, contest: Contest, *, as_of: int | None = None) -> None:
        """Unless it is there already. Any time since `as_of` counts as an outage."""
        now, outages_ms = await self.outages.read(shard_of_contest(contest.id))
        allowed_for = outages_ms - (now - as_of if as_of else 0)
        await self.stored.commit(None, contest, outages_ms=allowed_for, due_at=now)

    async def look(self, contest: str, *, reschedule: bool = False) -> Scene:
        return await self.change(contest, lambda scene: scene.contest, must_commit=reschedule)

    async def change(
        self, contest: str, transition: Transition, *, must_commit: bool = False
    ) -> Scene:
        scene = await self._commit(contest, transition, must_commit)
        while errands := scene.contest.errands:
            for errand in errands:
                await self._run(scene, errand)
            scene = await self._commit(contest, partial(_without_errands, errands), False)
        if contests.undealt(scene) and contest not in self._dealing:
            self._dealing.add(contest)
            self._tasks.spawn(self._deal_ahead(scene))
        return scene

    async def deal(self, scene: Scene, number: int) -> Scene:
        deal = await self.dealer.proven_secret(scene.contest.rules.course)
        with_deal = partial(contests.with_deal, number=number, deal=deal)
        return await self.change(scene.contest.id, with_deal)

    async def _deal_ahead(self, scene: Scene) -> None:
        try:
            while not self._tasks.stopping and (event := contests.undealt(scene)):
                scene = await self.deal(scene, event.number)
        finally:
            self._dealing.discard(scene.contest.id)

    async def _commit(self, contest: str, transition: Transition, must_commit: bool) -> Scene:
        async with self._locks.setdefault(contest, asyncio.Lock()):
            while True:
                old, club, banned, (now, outages_ms) = await asyncio.gather(
                    self.stored.contest(contest),
                    self.stored.club(club_of(contest)),
                    self.profiles.banned(),
                    self.outages.read(shard_of_contest(contest)),
                )
                if old is None:
                    raise roster.not_a_member()
                away_ms = 0 if old.contest.over else outages_ms - old.outages_ms
                scene = _next(Scene(old.contest, club, frozenset(banned), now), away_ms, transition)
                if scene.contest == old.contest and not away_ms and not must_commit:
                    return scene
                due_at = contests.due_at(scene)
                if await self.stored.commit(
                    old, scene.contest, outages_ms=outages_ms, due_at=due_at
                ):
                    return scene

    async def _run(self, scene: Scene, errand: Errand) -> None:
        contest = scene.contest
        events = [contest.events[n] for n in errand.events if n < len(contest.events)]
        if errand.notice is Notice.RESULT:
            await all_of(
                self.files.unseal(e.race) for each in events for e in each.entries.values()
            )
        if errand == _RELIST or contest.id not in scene.club.contests:
            listed = partial(
                roster.with_listing, contest=contest.id, listing=contests.listing(scene)
            )
            await self.stored.change_club(contest.club, listed)
        if events and scene.club is not NO_CLUB and await self._chats.has(contest.club):
            named = await self.profiles.named(wording.people_in(scene))
            if post := wording.post(scene, errand.notice, events, named):
                moments = [(event.number, event.opens_at) for event in events]
                subject = f"{contest.id} {errand.notice.name} {moments}"
                await self._chats.post(contest.club, subject, *post, path=f"#contest/{contest.id}")


def _next(scene: Scene, away_ms: int, transition: Transition) -> Scene:
    before = scene.contest
    if away_ms > 0:
        scene = scene.holding(windows.with_time_given_back(before, away_ms, scene.now))
    for step in (contests.advance, transition, contests.advance):
        scene = scene.holding(step(scene))
    after = scene.contest
    has_new_outcome = after.over and (not before.over or after.events != before.events)
    return scene.holding(with_relisting(after)) if has_new_outcome else scene


def with_relisting(contest: Contest) -> Contest:
    """Have its club's page catch up with it, such as with who won."""
    return replace(
        contest, errands=(*(each for each in contest.errands if each != _RELIST), _RELIST)
    )


def _without_errands(done: tuple[Errand, ...], scene: Scene) -> Contest:
    return replace(scene.contest, errands=tuple(e for e in scene.contest.errands if e not in done))
