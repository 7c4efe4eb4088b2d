"""Where deals come from: the host, the pool of proven ones, the practice set, or plain chance."""

import asyncio
import contextlib
import random
import secrets
from typing import Final

from milligan_protocol.text import normalise_seed
from milligan_protocol.vocabulary import ErrorCode, Grade, SeedSource, Variant
from milligan_seeds import find_practice_deal, practice_deals
from milligan_server import solver
from milligan_server.race.model import Deal
from milligan_server.race.refusal import Refusal
from milligan_server.store.deals import DealPool, Shelf
from milligan_server.workers.pool import Worker

_PATIENCE_SECONDS: Final = 4.8
_FIRST_PATIENCE_SECONDS: Final = 18.0
_POLL_SECONDS: Final = 0.1
# Other processes take from the pool too, without waking this one.
_REST_SECONDS: Final = 10.0


def secret_seed() -> str:
    return secrets.token_hex(16)


def known_deal(variant: Variant, typed_seed: str) -> Deal:
    """The deal of a seed that somebody chose, and so could have studied."""
    try:
        seed = normalise_seed(typed_seed)
    except ValueError as error:
        raise Refusal(ErrorCode.BAD_MESSAGE, str(error)) from None
    if practice := find_practice_deal(variant, seed):
        return Deal(variant, seed, SeedSource.HOST, practice.grade, " ".join(practice.line))
    return Deal(variant, seed, SeedSource.HOST)


class Dealer:
    def __init__(self, pool: DealPool, *, shelf_size: int) -> None:
        self._pool = pool
        self._shelf_size = shelf_size
        self._worker = Worker()
        self._wanted: list[tuple[Variant, Grade | None]] = []
        self._dealt_before: set[Variant] = set()
        self._taken = asyncio.Event()

    async def for_race(self, variant: Variant, grade: Grade | None) -> Deal:
        """A secret deal: proven, unless the pool stays empty for too long."""
        first = variant not in self._dealt_before
        self._dealt_before.add(variant)
        deal = None
        if self._shelf_size:
            patience = _FIRST_PATIENCE_SECONDS if first else _PATIENCE_SECONDS
            deal = await self._wait_for(variant, grade, patience)
        if deal is None and grade:
            deal = await self._take(variant, None)
        return deal or Deal(variant, secret_seed(), SeedSource.SERVER)

    async def for_practice(self, variant: Variant, grade: Grade | None) -> Deal:
        """A proven deal at once: a public one, if no secret one is at hand."""
        deal = await self._take(variant, grade)
        return deal or known_deal(variant, random.choice(practice_deals(variant, grade)).seed)

    async def for_daily(self, variant: Variant) -> Deal:
        """A secret, proven deal, even on a server that keeps no pool."""
        deal = await self._wait_for(variant, None, _FIRST_PATIENCE_SECONDS)
        if deal is None:
            raise Refusal(ErrorCode.UNAVAILABLE, "Today's deal is still being proved; try again.")
        return deal

    async def restock(self) -> None:
        """Try to prove one deal for the shelf that needs it most, or rest if none does."""
        self._taken.clear()
        shelf = await self._neediest_shelf()
        if shelf is None:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._taken.wait(), _REST_SECONDS)
            return
        variant, grade = shelf
        seed = secret_seed()
        seconds = solver.PROOF_SECONDS[grade]
        if proof := await self._worker.run(solver.prove, variant, seed, seconds=seconds):
            deal = Deal(variant, seed, SeedSource.SERVER, proof.grade, " ".join(proof.line))
            await self._pool.stock(deal, proof.grade, most=max(self._shelf_size, 1))

    def stop(self) -> None:
        self._worker.stop()

    async def _take(self, variant: Variant, grade: Grade | None) -> Deal | None:
        grades = [grade] if grade else random.sample(list(Grade), len(Grade))
        deal = await self._pool.take(variant, grades)
        self._taken.set()
        return deal

    async def _wait_for(self, variant: Variant, grade: Grade | None, seconds: float) -> Deal | None:
        clock = asyncio.get_running_loop().time
        give_up_at = clock() + seconds
        self._wanted.append((variant, grade))
        try:
            # Polled, because any process may be the one to prove it.
            while (deal := await self._take(variant, grade)) is None and clock() < give_up_at:
                await asyncio.sleep(_POLL_SECONDS)
            return deal
        finally:
            self._wanted.remove((variant, grade))

    async def _neediest_shelf(self) -> Shelf | None:
        if self._wanted:
            variant, grade = self._wanted[0]
            return variant, grade or Grade.MEDIUM
        if not self._shelf_size:
            return None
        counts = await self._pool.counts()

        def stocked(shelf: Shelf) -> tuple[int, int]:
            return sum(counts[shelf[0], grade] for grade in Grade), counts[shelf]

        short = [shelf for shelf, count in counts.items() if count < self._shelf_size]
        return min(short, key=stocked, default=None)
