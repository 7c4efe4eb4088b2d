"""Where deals come from: the host, the pool of proven ones, the practice set, or plain chance."""

import asyncio
import contextlib
import random
from typing import Final

from milligan_protocol.vocabulary import ErrorCode, Grade, SeedSource
from milligan_server.features.deals.known import KnownDeals, practice_deal
from milligan_server.features.deals.pool import DealPool, Shelf
from milligan_server.live.peer import Budget, Peer
from milligan_server.room.deals import secret_seed
from milligan_server.room.formats import Course
from milligan_server.room.kinds import Kind
from milligan_server.room.model import Deal
from milligan_server.room.refusal import Refusal
from milligan_server.workers.jobs import prove_a_seed
from milligan_server.workers.pool import Worker

_PATIENCE_SECONDS: Final = 4.8
_FIRST_PATIENCE_SECONDS: Final = 18.0
_POLL_SECONDS: Final = 0.1
_WORTH_QUEUEING_BEHIND: Final = 4  # A deal takes about a second to prove.
# Other processes take from the pool too, without waking this one.
_REST_SECONDS: Final = 10.0


class Dealer:
    def __init__(self, pool: DealPool, *, shelf_size: int) -> None:
        self.worker = Worker()
        self.known = KnownDeals()
        self._pool = pool
        self._shelf_size = shelf_size
        self._wanted: list[tuple[Course, Grade | None]] = []
        self._dealt_before: set[Course] = set()
        self._taken = asyncio.Event()

    async def deal(
        self,
        payer: Peer,
        kind: Kind,
        course: Course,
        grade: Grade | None,
        seed: str | None = None,
        opening: str | None = None,
    ) -> Deal:
        """The deal of `seed`, or else the best that a room of this kind can have."""
        if opening is not None and (seed is None or not course.rules.has_opening):
            raise Refusal(
                ErrorCode.BAD_MESSAGE, "An opening needs its seed, and the sprint format."
            )
        payer.spend(Budget.NEW_DEALS)
        if seed is not None:
            return await self.known.deal(payer, course, seed, opening)
        if kind.waits_for_secret_deal:
            return await self.secret(course, grade)
        return await self._take(course, grade) or practice_deal(course, grade)

    async def secret(self, course: Course, grade: Grade | None = None) -> Deal:
        """A secret, proven deal, unless the pool stays empty for too long.

        Then a classic race gets one that is not proven, and a sprint one that is not secret.
        """
        if course.rules.has_opening:
            deal = await self._wait_for(course, grade, _PATIENCE_SECONDS)
            patience = _FIRST_PATIENCE_SECONDS - _PATIENCE_SECONDS
            return deal or await self.proven(course, within=patience)
        first = course not in self._dealt_before
        self._dealt_before.add(course)
        deal = None
        if self._shelf_size:
            patience = _FIRST_PATIENCE_SECONDS if first else _PATIENCE_SECONDS
            deal = await self._wait_for(course, grade, patience)
        if deal is None and grade:
            deal = await self._take(course, None)
        return deal or Deal(course.variant, secret_seed(), SeedSource.SERVER)

    async def proven(self, course: Course, *, within: float) -> Deal:
        """A proven deal in time: a secret one if possible, and otherwise a known one."""
        if len(self._wanted) >= _WORTH_QUEUEING_BEHIND:
            within = 0
        return await self._wait_for(course, None, within) or practice_deal(course, None)

    async def proven_secret(self, course: Course) -> Deal:
        """A secret, proven deal, even on a server that keeps no pool."""
        deal = await self._wait_for(course, None, _FIRST_PATIENCE_SECONDS)
        if deal is None:
            raise Refusal(ErrorCode.UNAVAILABLE, "Today's deal is still being proved; try again.")
        return deal

    async def restock(self) -> None:
        """Try to prove one deal for the shelf that needs it most, or rest if none does."""
        self._taken.clear()
        if (shelf := await self._neediest_shelf()) is None:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._taken.wait(), _REST_SECONDS)
        elif (deal := await self.worker.run(prove_a_seed, *shelf)) and deal.grade:
            await self._pool.stock(deal, deal.grade, most=max(self._shelf_size, 1))

    async def _take(self, course: Course, grade: Grade | None) -> Deal | None:
        grades = [grade] if grade else random.sample(list(Grade), len(Grade))
        deal = await self._pool.take(course, grades)
        self._taken.set()
        return deal

    async def _wait_for(self, course: Course, grade: Grade | None, seconds: float) -> Deal | None:
        clock = asyncio.get_running_loop().time
        give_up_at = clock() + seconds
        self._wanted.append((course, grade))
        try:
            # Polled, because any process may be the one to prove it.
            while (deal := await self._take(course, grade)) is None and clock() < give_up_at:
                await asyncio.sleep(_POLL_SECONDS)
            return deal
        finally:
            self._wanted.remove((course, grade))

    async def _neediest_shelf(self) -> Shelf | None:
        if self._wanted:
            course, grade = self._wanted[0]
            return course, grade or Grade.MEDIUM
        if not self._shelf_size:
            return None
        counts = await self._pool.counts()

        def stocked(shelf: Shelf) -> tuple[int, int]:
            return sum(counts[shelf[0], grade] for grade in Grade), counts[shelf]

        short = [shelf for shelf, count in counts.items() if count < self._shelf_size]
        return min(short, key=stocked, default=None)
