"""Counters for the operator. Plain integers, because some are bumped for every move."""

from bisect import bisect_left
from collections import Counter
from typing import Final

LATENCY_BOUNDS: Final = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5)


class Meters:
    __slots__ = ("latency_counts", "latency_sum", "refusals")

    def __init__(self) -> None:
        self.refusals: Counter[str] = Counter()
        self.latency_counts = [0] * (len(LATENCY_BOUNDS) + 1)
        self.latency_sum = 0.0

    def count_move(self, seconds: float) -> None:
        self.latency_counts[bisect_left(LATENCY_BOUNDS, seconds)] += 1
        self.latency_sum += seconds
