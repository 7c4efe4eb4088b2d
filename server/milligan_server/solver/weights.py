"""What the search charges for each flaw in a position. Whole numbers, so every machine agrees.

These must not change: they decide where a seed's sprint starts, and players share seeds.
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
    "card":           (  84,   90,   96,  204,  166,  204),
    "uneven":         (   9,    5,    8,   11,    8,    6),
    "column":         ( -32,  178,  169,   22,  200,  380),
    "base":           ( 200,   12,   45,   56,   21,  -55),
    "base_rank":      (  -3,  -16,  -15,   20,   11,   15),
    "lowest":         (   1,    3,   -3,   13,    6,    3),
    "broken":         (  84,  163,  158,  169,  100,  124),
    "broken_rank":    (   2,   -1,    1,   13,   -7,    8),
    "broken_king":    ( -99,   11,  -52,    6,  -72,  -94),
    "buried":         (  18,   15,   20,   13,   15,    8),
    "over_lower":     (  27,  -26,   -3,   50,  129,   79),
    "over_gap":       (  26,   30,   33,   21,   17,   25),
    "over_suit":      (   8,   10,  -14,   23,   24,   30),
    "over_home":      (  22,   40,   17,   24,   -2,  -25),
    "run_over_lower": (  -1,    8,   -3,   -8,   15,   35),
    "run_over_suit":  ( -18,  -18,  -18,   15,   18,   19),
    "reserve":        (   0,    0,    0,  175,    0,  256),
    "reserve_card":   (   0,    0,    0,  -11,    0,   19),
    "reserve_rank":   (   0,    0,    0,   41,    0,   26),
    "move":           (  10,   10,   10,   50,   50,   50),
    "frees":          ( 172,  146,  127,  160,  140,  193),
    "next_row":       (  45,   57,   53,    0,    0,    0),
    "row_after":      (   6,   33,   37,    0,    0,    0),
}
# fmt: on
_VARIANTS: Final = (Variant.MISS_MILLIGAN, Variant.MILLIE, Variant.IMPERIAL_GUARDS)


def weights_for(variant: Variant, rows_left: int) -> Weights:
    column = _VARIANTS.index(variant) + (0 if rows_left else len(_VARIANTS))
    return Weights(**{name: row[column] for name, row in _TABLE.items()})
