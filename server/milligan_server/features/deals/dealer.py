"""Where deals come from: the host, the pool of proven ones, the practice set, or plain chance."""

import asyncio
import contextlib
import random
from collections.abc import Sequence
from typing import Final

from milligan_protocol.vocabulary import ErrorCode, Grade, SeedSource
from milligan_server.features.deals.fitting import GRADES, Fit, fit_for
from milligan_server.features.deals.known import KnownDeals, practice_deal
from milligan_server.features.deals.pool import DealPool, Shelf
from milligan_server.features.records import Stats
from milligan_server.live.peer import Budget
from milligan_server.live.session import Session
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
_NOT_HARD: Final = (Grade.EASY, Grade.MEDIUM)


class Dealer:
    def __init__(self, pool: DealPool, stats: Stats, *, shelf_size: int) -> None:
        self.worker = Worker()
        self.known = KnownDeals()
        self._pool = pool
        self._stats = stats
        self._shelf_size = shelf_size
        self._wanted: list[Shelf] = []
        self._dealt_before: set[Course] = set()
        self._taken = asyncio.Event()

    async def deal(
        self,
        session: Session,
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
        session.peer.spend(Budget.NEW_DEALS)
        if seed is not None:
            return await self.known.deal(session.peer, course, seed, opening)
        if kind.waits_for_secret_deal:
            return await self.secret(course, grade)
        grade = grade or (await self.fitting(session.me.player, course)).grade
        return await self._take(course, [grade]) or practice_deal(course, grade)

    async def fitting(self, player: str, course: Course) -> Fit:
        return await fit_for(self._stats, player, course.format)

    async def secret(self, course: Course, grade: Grade | None = None) -> Deal:
        """A secret, proven deal, unless the pool stays empty for too long. Hard only if asked.

        Then a classic race gets one that is not proven, and a sprint one that is not secret.
        """
        grades = [grade] if grade else _NOT_HARD
        if course.rules.has_opening:
            deal = await self._wait_for(course, grades, _PATIENCE_SECONDS)
            patience = self._if_worth_queueing(_FIRST_PATIENCE_SECONDS - _PATIENCE_SECONDS)
            deal = deal or await self._wait_for(course, [*grades, *_NOT_HARD], patience)
            return deal or practice_deal(course, random.choice(grades))
        first = course not in self._dealt_before
        self._dealt_before.add(course)
        deal = None
        if self._shelf_size:
            patience = _FIRST_PATIENCE_SECONDS if first else _PATIENCE_SECONDS
            deal = await self._wait_for(course, grades, patience)
        if deal is None and grade:
            deal = await self._take(course, _NOT_HARD)
        return deal or Deal(course.variant, secret_seed(), SeedSource.SERVER)

    async def no_harder(self, course: Course, grade: Grade, *, within: float) -> Deal:
        """A proven deal in time: a secret one if possible, and otherwise a known one."""
        grades = GRADES[: GRADES.index(grade) + 1]
        deal = await self._take(course, [grade])
        deal = deal or await self._wait_for(course, grades, self._if_worth_queueing(within))
        return deal or practice_deal(course, grade)

    async def proven_secret(self, course: Course) -> Deal:
        """A secret, proven deal, even on a server that keeps no pool."""
        deal = await self._wait_for(course, GRADES, _FIRST_PATIENCE_SECONDS)
        if deal is None:
            raise Refusal(ErrorCode.UNAVAILABLE, "The deal is still being proved; try again.")
        return deal

    async def restock(self) -> None:
        """Try to prove one deal for the shelf that needs it most, or rest if none does."""
        self._taken.clear()
        if (shelf := await self._neediest_shelf()) is None:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._taken.wait(), _REST_SECONDS)
        elif (deal := await self.worker.run(prove_a_seed, *shelf)) and deal.grade:
            await self._pool.stock(deal, deal.grade, most=max(self._shelf_size, 1))

    def _if_worth_queueing(self, seconds: float) -> float:
        return seconds if len(self._wanted) < _WORTH_QUEUEING_BEHIND else 0

    async def _take(self, course: Course, grades: Sequence[Grade]) -> Deal | None:
        deal = await self._pool.take(course, random.sample(grades, len(grades)))
        self._taken.set()
        return deal

    async def _wait_for(
        self, course: Course, grades: Sequence[Grade], seconds: float
    ) -> Deal | None:
        clock = asyncio.get_running_loop().time
        give_up_at = clock() + seconds
        shelf = course, Grade.MEDIUM if Grade.MEDIUM in grades else grades[0]  # The quickest found.
        self._wanted.append(shelf)
        try:
            # Polled, because any process may be the one to prove it. A crowd shares the polls.
            while (deal := await self._take(course, grades)) is None and clock() < give_up_at:
                pause = _POLL_SECONDS * self._wanted.count(shelf)
                await asyncio.sleep(min(pause, give_up_at - clock()))
            return deal
        finally:
            self._wanted.remove(shelf)

    async def _neediest_shelf(self) -> Shelf | None:
        if self._wanted:
            return self._wanted[0]
        if not self._shelf_size:
            return None
        counts = await self._pool.counts()

        def stocked(shelf: Shelf) -> tuple[int, int]:
            return sum(counts[shelf[0], grade] for grade in Grade), counts[shelf]

        short = [shelf for shelf, count in counts.items() if count < self._shelf_size]
        return min(short, key=stocked, default=None)
