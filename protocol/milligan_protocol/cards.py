"""Cards, as two-letter names on the wire (`TH`) and as numbers 0-51 in a deck."""

from collections.abc import Iterable
from typing import Final

RANKS: Final = "A23456789TJQK"
SUITS: Final = "CDHS"
RED_SUITS: Final = "DH"

COLUMNS: Final = 8
CARDS_IN_PLAY: Final = 104
STOCK_ROWS: Final = 12

CARD_NAMES: Final = tuple(rank + suit for suit in SUITS for rank in RANKS)
CARD_NUMBERS: Final = {name: number for number, name in enumerate(CARD_NAMES)}


def card_names(cards: Iterable[int]) -> list[str]:
    return [CARD_NAMES[card] for card in cards]


def card_numbers(names: Iterable[str]) -> bytes:
    return bytes(CARD_NUMBERS[name] for name in names)
