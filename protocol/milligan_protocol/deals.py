"""From a seed to its cards. A seed deals the same cards for ever, so nothing here may change.

This lives beside the messages so that a client can check a revealed seed against the commitment
and the cards it was dealt, and replay a race file, without trusting a server.
"""

import random
from collections.abc import Callable
from hashlib import sha256
from typing import Final

from milligan_protocol.cards import CARD_NUMBERS, CARDS_IN_PLAY, RANKS
from milligan_protocol.text import PYSOL_PREFIX

_FIRST_MERSENNE_DEAL: Final = 32000


def deck_for(seed: str) -> bytes:
    """The 104 card numbers of a normalised seed, in dealing order."""
    if seed.startswith(PYSOL_PREFIX):
        return _pysol_deck(int(seed.removeprefix(PYSOL_PREFIX)))
    prefix = b"milligan-deal-v1\0" + seed.encode() + b"\0"
    order = sorted(range(CARDS_IN_PLAY), key=lambda card: sha256(prefix + bytes([card])).digest())
    return bytes(card % 52 for card in order)


def commitment_for(variant: str, seed: str) -> str:
    return sha256(b"milligan-commit-v1\0" + variant.encode() + b"\0" + seed.encode()).hexdigest()


def _pysol_deck(number: int) -> bytes:
    cards = [CARD_NUMBERS[rank + suit] for suit in "CSHD" for rank in RANKS] * 2
    draw_below = _pysol_generator(number)
    for i in range(CARDS_IN_PLAY - 1, 0, -1):
        j = draw_below(i + 1)
        cards[i], cards[j] = cards[j], cards[i]
    return bytes(reversed(cards))


def _pysol_generator(number: int) -> Callable[[int], int]:
    if number >= _FIRST_MERSENNE_DEAL:
        twister = random.Random(number)
        return lambda bound: int(twister.random() * bound)

    state = number

    def congruential(bound: int) -> int:
        nonlocal state
        state = (214013 * state + 2531011) % 2**32
        return (state >> 16 & 0x7FFF) % bound

    return congruential
