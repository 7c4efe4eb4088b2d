"""Each day's deal, and each player's one claim on it. The first writer wins both."""

from datetime import date
from typing import Final

import msgspec
from msgspec import Struct

from milligan_protocol.vocabulary import Variant
from milligan_server.race.model import Deal
from milligan_server.store import keys
from milligan_server.store.database import Database

_CLAIM_SECONDS: Final = 3 * 24 * 3600


class DailyDeal(Struct, frozen=True):
    deal: Deal
    reveals_at: int


class Claim(Struct, frozen=True):
    """Enough to open the attempt's room again, should the first try not have got that far."""

    code: str
    race: str
    starts_at: int


class Dailies:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def deal(self, variant: Variant, day: date) -> DailyDeal | None:
        packed = await self._database.call("HGET", keys.daily_deals(variant), str(day))
        return msgspec.msgpack.decode(packed, type=DailyDeal) if packed else None

    async def offer_deal(self, day: date, offer: DailyDeal) -> DailyDeal:
        """Make `offer` the day's deal unless there is one, and return the day's deal."""
        variant = offer.deal.variant
        packed = msgspec.msgpack.encode(offer)
        await self._database.call("HSETNX", keys.daily_deals(variant), str(day), packed)
        return await self.deal(variant, day) or offer

    async def claim(self, variant: Variant, day: date, player: str) -> Claim | None:
        packed = await self._database.call("GET", keys.daily_claim(variant, day, player))
        return msgspec.msgpack.decode(packed, type=Claim) if packed else None

    async def offer_claim(self, variant: Variant, day: date, player: str, offer: Claim) -> Claim:
        """Make `offer` the player's attempt unless they have one, and return their attempt."""
        key, packed = keys.daily_claim(variant, day, player), msgspec.msgpack.encode(offer)
        await self._database.call("SET", key, packed, "NX", "EX", _CLAIM_SECONDS)
        return await self.claim(variant, day, player) or offer
