"""What the search charges for each flaw in a position. Whole numbers, so every machine agrees.

Changing a weight changes grades and lines: run `make seeds` and `make bench-solver` afterwards.
"""

from random import Random
from typing import Final, NamedTuple

from milligan_protocol.vocabulary import Variant


class Weights(NamedTuple):
    """A *break* is a card that does not build on the one it covers. A negative charge rewards."""

    card: int
    """Each card that is not on a foundation."""
    uneven: int
    """The spread of the foundations' heights."""
    column: int
    """Each column in use."""
    base: int
    """A column that does not start with a king."""
    base_rank: int
    """Each rank by which that card falls short of a king."""
    lowest: int
    """Each rank by which a column's lowest card falls short of a king."""
    broken: int
    """Each break."""
    broken_rank: int
    """Each rank of a break."""
    broken_king: int
    """A break that is a king."""
    buried: int
    """The cards under a break, low ones counting most."""
    over_lower: int
    """A break with a lower card somewhere under it."""
    over_gap: int
    """Each rank between the two."""
    over_suit: int
    """A break over a lower card of its own suit."""
    over_home: int
    """A break over a card that it could have been built on."""
    run_over_lower: int
    """A built card with a lower one somewhere under it."""
    run_over_suit: int
    """A built card over a lower one of its own suit."""
    reserve: int
    """A reserve in use."""
    reserve_card: int
    """Each card in it."""
    reserve_rank: int
    """Each rank of the card that heads it."""
    move: int
    """Each move taken, which keeps lines short."""
    frees: int
    """Taken off a move that uncovers a card for a foundation, so that it is tried early."""
    next_row: int
    """With the stock known, the percentage charged now for the next card due on a column."""
    row_after: int
    """The same for the card after that."""

    def varied(self, rng: Random, percent: int) -> "Weights":
        """Slightly different tastes: each weight moved by up to `percent`."""
        return Weights(*(round(w * (1 + (2 * rng.random() - 1) * percent / 100)) for w in self))


# While stock remains, and then once it is empty: for Miss Milligan, Millie and Imperial Guards.
# fmt: off
_TABLE: Final = {
    "card":           (  60,   60,   60,  100,  100,  100),
    "uneven":         (  10,   10,   10,   10,   10,   10),
    "column":         (  60,  100,  100,   50,  150,  150),
    "base":           (  80,   40,   40,   80,   40,   40),
    "base_rank":      (   0,    0,    0,    0,    0,    0),
    "lowest":         (   0,    0,    0,    0,    0,    0),
    "broken":         ( 100,  100,  100,  100,  100,  100),
    "broken_rank":    (   4,    4,    4,    4,    4,    4),
    "broken_king":    ( 100,  100,  100,  100,  100,  100),
    "buried":         (  10,   10,   10,   10,   10,   10),
    "over_lower":     (  60,   60,   60,   60,   60,   60),
    "over_gap":       (   6,    6,    6,    6,    6,    6),
    "over_suit":      (  20,   20,   20,   20,   20,   20),
    "over_home":      (  20,   20,   20,   20,   20,   20),
    "run_over_lower": (  20,   20,   20,   20,   20,   20),
    "run_over_suit":  (  10,   10,   10,   10,   10,   10),
    "reserve":        (   0,    0,    0,  200,    0,  200),
    "reserve_card":   (   0,    0,    0,    5,    0,    5),
    "reserve_rank":   (   0,    0,    0,    5,    0,    5),
    "move":           (   4,    4,    4,    4,    4,    4),
    "frees":          (  60,   60,   60,   60,   60,   60),
    "next_row":       (  70,   70,   70,    0,    0,    0),
    "row_after":      (  30,   30,   30,    0,    0,    0),
}
# fmt: on
_VARIANTS: Final = (Variant.MISS_MILLIGAN, Variant.MILLIE, Variant.IMPERIAL_GUARDS)


def weights_for(variant: Variant, rows_left: int) -> Weights:
    column = _VARIANTS.index(variant) + (0 if rows_left else len(_VARIANTS))
    return Weights(**{name: row[column] for name, row in _TABLE.items()})
