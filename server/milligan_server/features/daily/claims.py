"""Each day's deal, and each player's one claim on it. The first writer wins both."""

from collections.abc import AsyncIterator
from datetime import date
from typing import Final

import msgspec

from milligan_server.features.daily import keys
from milligan_server.features.daily.backup import ClaimLine, DealLine
from milligan_server.features.daily.calendar import DAILIES
from milligan_server.features.events import Claim, SealedDeal
from milligan_server.room.formats import Course
from milligan_server.store.bulk import each, scan_keys, scan_pairs
from milligan_server.store.database import Database

_CLAIM_SECONDS: Final = 3 * 24 * 3600


class Claims:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def deal(self, course: Course, day: date) -> SealedDeal | None:
        packed = await self._database.call("HGET", keys.deals(course), str(day))
        return msgspec.msgpack.decode(packed, type=SealedDeal) if packed else None

    async def offer_deal(self, day: date, offer: SealedDeal) -> SealedDeal:
        """Make `offer` the day's deal unless there is one, and return the day's deal."""
        course = offer.deal.course
        packed = msgspec.msgpack.encode(offer)
        await self._database.call("HSETNX", keys.deals(course), str(day), packed)
        return await self.deal(course, day) or offer

    async def claim(self, course: Course, day: date, player: str) -> Claim | None:
        packed = await self._database.call("GET", keys.claim(course, day, player))
        return msgspec.msgpack.decode(packed, type=Claim) if packed else None

    async def offer_claim(self, course: Course, day: date, player: str, offer: Claim) -> Claim:
        """Make `offer` the player's attempt unless they have one, and return their attempt."""
        key, packed = keys.claim(course, day, player), msgspec.msgpack.encode(offer)
        await self._database.call("SET", key, packed, "NX", "EX", _CLAIM_SECONDS)
        return await self.claim(course, day, player) or offer

    async def latest_day(self, course: Course) -> date | None:
        """The last day on which anybody asked for this daily."""
        days = await self._database.call("HKEYS", keys.deals(course))
        return date.fromisoformat(max(days).decode()) if days else None

    async def export_deals(self) -> AsyncIterator[DealLine]:
        for course in DAILIES:
            for day, packed in await scan_pairs(self._database, "HSCAN", keys.deals(course)):
                daily = msgspec.msgpack.decode(packed, type=SealedDeal)
                yield DealLine(
                    variant=course.variant,
                    format=course.format,
                    day=date.fromisoformat(day.decode()),
                    seed=daily.deal.seed,
                    source=daily.deal.source,
                    grade=daily.deal.grade,
                    proof=daily.deal.proof,
                    reveals_at=daily.reveals_at,
                    opening=daily.deal.opening,
                )

    async def restore_deal(self, record: DealLine) -> None:
        await self.offer_deal(record.day, SealedDeal(record.deal(), record.reveals_at))

    async def export_claims(self) -> AsyncIterator[ClaimLine]:
        async def read(key: str) -> ClaimLine | None:
            course, day, player = keys.parse_claim(key)
            if (claim := await self.claim(course, day, player)) is None:
                return None
            return ClaimLine(
                variant=course.variant,
                format=course.format,
                day=day,
                player=player,
                code=claim.code,
                race=claim.race,
                starts_at=claim.starts_at,
            )

        async for record in each(read, await scan_keys(self._database, keys.EVERY_CLAIM)):
            yield record

    async def restore_claim(self, record: ClaimLine) -> None:
        claim = Claim(record.code, record.race, record.starts_at)
        await self.offer_claim(record.course, record.day, record.player, claim)
