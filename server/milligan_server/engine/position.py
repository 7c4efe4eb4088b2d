"""What a player can see of a game, and the mechanics of moving cards. Legality is in `rules`."""

from operator import getitem
from typing import Final

from msgspec import Struct

from milligan_protocol.cards import COLUMNS, STOCK_ROWS
from milligan_protocol.notation import FOUNDATION, RESERVE, Transfer
from milligan_server.engine.cards import ACE, IS_RED, KING, RANK, SUIT

_NO_CARD: Final = 255
# By foundation and height.
_NEXT_CARDS: Final = [[*range(n // 2 * KING, (n // 2 + 1) * KING), _NO_CARD] for n in range(8)]


class Position(Struct, frozen=True, gc=False):
    """Holds no card of the stock, so whatever is given only a position cannot look ahead."""

    piles: tuple[bytes, ...]
    """The eight columns and then the reserve, each with its exposed card last."""
    foundations: bytes
    """Eight heights, in the order C C D D H H S S."""
    rows_left: int

    @classmethod
    def opening(cls, deck: bytes) -> "Position":
        columns = (deck[column : column + 1] for column in range(COLUMNS))
        return cls((*columns, b""), bytes(8), STOCK_ROWS)

    @property
    def columns(self) -> tuple[bytes, ...]:
        return self.piles[:COLUMNS]

    @property
    def reserve(self) -> bytes:
        return self.piles[RESERVE]

    @property
    def foundation_count(self) -> int:
        return sum(self.foundations)

    @property
    def wanted(self) -> bytes:
        """The card that each foundation would take."""
        return bytes(map(getitem, _NEXT_CARDS, self.foundations))

    def foundation_for(self, card: int) -> int | None:
        """The first foundation that would take `card`."""
        first, below = 2 * SUIT[card], RANK[card] - 1
        if self.foundations[first] == below:
            return first
        return first + 1 if self.foundations[first + 1] == below else None

    def is_safe(self, card: int) -> bool:
        """Whether no game can be lost by sending `card` to a foundation now."""
        below, heights, own = RANK[card] - 1, self.foundations, 2 * SUIT[card]
        if not below:
            return True
        if heights[own] < below or heights[own + 1] < below:
            return False
        other_colour = heights[:2] + heights[6:] if IS_RED[card] else heights[2:6]
        return below == ACE or min(other_colour) >= below

    def after(self, move: Transfer) -> "Position":
        """The position after a transfer that is known to be possible."""
        piles = list(self.piles)
        source = piles[move.source]
        piles[move.source] = source[: -move.count]
        if move.target != FOUNDATION:
            piles[move.target] += source[-move.count :]
            return Position(tuple(piles), self.foundations, self.rows_left)
        foundation = self.foundation_for(source[-1])
        assert foundation is not None
        heights = bytearray(self.foundations)
        heights[foundation] += 1
        return Position(tuple(piles), bytes(heights), self.rows_left)

    def after_deal(self, row: bytes) -> "Position":
        columns = (pile + row[column : column + 1] for column, pile in enumerate(self.columns))
        return Position((*columns, self.reserve), self.foundations, self.rows_left - 1)

    def with_card_back(self, foundation: int, pile: int) -> "Position":
        """Take a foundation's top card back to a pile, which only undo may do."""
        heights = bytearray(self.foundations)
        heights[foundation] -= 1
        piles = list(self.piles)
        piles[pile] += bytes([foundation // 2 * 13 + heights[foundation]])
        return Position(tuple(piles), bytes(heights), self.rows_left)


def dealt_row(deck: bytes, rows_left: int) -> bytes:
    """The row whose deal leaves `rows_left` rows in the stock."""
    start = (STOCK_ROWS - rows_left) * COLUMNS
    return deck[start : start + COLUMNS]
