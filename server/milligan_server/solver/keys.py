"""How a search tells positions apart, with no chance of taking one for another.

Each pile that it meets is given a prime, and a position's key is the product of its piles'. A
number has one set of factors, so equal keys mean equal piles, in whatever order.
"""

from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import chain, compress, count
from math import isqrt
from typing import Final

from milligan_server.engine.cards import KIND

EVERY_CARD: Final = frozenset(range(52))


class Keys:
    """For the piles of one place. Places that draw on the same `primes` share no key."""

    def __init__(self, primes: Iterator[int], suited: frozenset[int]) -> None:
        self._known: defaultdict[bytes, int] = defaultdict(primes.__next__)
        self._faces = _faces(suited)

    def of(self, cards: bytes) -> int:
        return self._known[cards.translate(self._faces)]


def primes() -> Iterator[int]:
    return chain.from_iterable(map(_primes_of_length, count(2)))


@cache
def _primes_of_length(bits: int) -> Sequence[int]:
    end = 1 << bits
    sieve = bytearray([1]) * end
    for factor in range(2, isqrt(end) + 1):
        if sieve[factor]:
            sieve[2 * factor :: factor] = bytes(len(range(2 * factor, end, factor)))
    return array("L", compress(range(end // 2, end), sieve[end // 2 :]))


@lru_cache(maxsize=64)
def _faces(suited: frozenset[int]) -> bytes:
    """A table for `bytes.translate` that leaves every other card only its rank and colour."""
    return bytes(card if card in suited else 52 + kind for card, kind in enumerate(KIND)).ljust(256)
