"""Facts about card numbers, as tables."""

from typing import Final

from milligan_protocol.cards import RED_SUITS, SUITS

ACE: Final = 1
KING: Final = 13

RANK: Final = bytes(card % 13 + 1 for card in range(52))
SUIT: Final = bytes(card // 13 for card in range(52))
IS_RED: Final = tuple(SUITS[suit] in RED_SUITS for suit in SUIT)

# Building ignores suits: a card goes on another when its KIND is what the other ACCEPTS.
KIND: Final = tuple(2 * RANK[card] + IS_RED[card] for card in range(52))
ACCEPTS: Final = tuple(2 * (RANK[card] - 1) + (not IS_RED[card]) for card in range(52))
BUILDS_ON: Final = tuple(tuple(kind == accepted for accepted in ACCEPTS) for kind in KIND)
"""By the card, and then by the one that it would lie on."""

_RANK_WORDS: Final = ("ace", *map(str, range(2, 11)), "jack", "queen", "king")
_SUIT_WORDS: Final = ("clubs", "diamonds", "hearts", "spades")


def in_words(card: int) -> str:
    return f"the {_RANK_WORDS[RANK[card] - 1]} of {_SUIT_WORDS[SUIT[card]]}"


def run_length(pile: bytes) -> int:
    """How many cards at the exposed end form a run."""
    start = len(pile) - 1
    while start > 0 and BUILDS_ON[pile[start]][pile[start - 1]]:
        start -= 1
    return len(pile) - start if pile else 0
