"""Deals: a pool of proven ones that nobody has seen, and the choice of one for a race."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from milligan_protocol import requests
from milligan_protocol.vocabulary import RaceFormat
from milligan_server.features.deals.dealer import Dealer
from milligan_server.features.deals.fitting import GRADES
from milligan_server.features.deals.known import show_deck, show_readings
from milligan_server.features.deals.pool import EVERY_SHELF, DealPool
from milligan_server.live.feature import Duty, Feature, Gauge
from milligan_server.live.routing import repeatable

__all__ = ["GRADES", "DealPool", "Dealer", "feature"]


def feature(dealer: Dealer, pool: DealPool) -> Feature:
    async def stocked(race_format: RaceFormat, labels: Sequence[str]) -> dict[Any, float]:
        return {
            (*(getattr(course, label) for label in labels), grade): count
            for (course, grade), count in (await pool.counts()).items()
            if course.format is race_format
        }

    def gauge(name: str, race_format: RaceFormat, *labels: str) -> Gauge:
        description = f"Proven {race_format} deals in the shared pool."
        return Gauge(name, description, [*labels, "grade"], partial(stocked, race_format, labels))

    return Feature(
        offers=["grades", "sprint"],
        routes=[
            repeatable(requests.GetDeck, show_deck, cost=1),
            repeatable(requests.ReadSeed, show_readings, cost=1),
        ],
        duties=[Duty(dealer.restock, every=0.05)],
        gauges=[
            gauge("milligan_deal_pool", RaceFormat.CLASSIC, "variant"),
            gauge("milligan_sprint_pool", RaceFormat.SPRINT, "variant", "length"),
        ],
        workers=[dealer.worker, dealer.known.worker],
        dispensable=[EVERY_SHELF],  # A restored pool would deal a seed twice.
    )
