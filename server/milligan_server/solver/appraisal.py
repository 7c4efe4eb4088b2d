"""Piles and foundations with their costs, each worked out once and then looked up.

A position's cost is the sum of its parts', so a move is priced from the two piles it touches.
"""

from typing import Final

from milligan_server.engine import Position
from milligan_server.engine.cards import ACCEPTS, KIND, KING, RANK, SUIT
from milligan_server.solver.keys import Keys
from milligan_server.solver.weights import Weights

_CARDS: Final = range(52)
NO_CARD: Final = 52

_ACCEPTS_NOTHING: Final = -1

# Sets of cards, as bits.
_LOWER_IN_SUIT: Final = tuple((1 << card) - (1 << 13 * SUIT[card]) for card in _CARDS)
_HOMES: Final = tuple(
    sum(1 << home for home in _CARDS if ACCEPTS[home] == KIND[card]) for card in _CARDS
)

_URGENCY: Final = tuple((KING - RANK[card]) ** 2 for card in _CARDS)
_URGENCY_SCALE: Final = 128

Cut = tuple[int, bytes, "Pile"]
"""A run that can be lifted: the kind of its head, its cards, and the pile that it leaves."""


class Pile:
    __slots__ = (
        "accepts",
        "cards",
        "cost",
        "cuts",
        "flaws",
        "held",
        "key",
        "lowest",
        "top",
        "urgency",
    )

    def __init__(self) -> None:
        self.cards = b""
        self.top = NO_CARD
        self.accepts = _ACCEPTS_NOTHING
        self.cuts: tuple[Cut, ...] = ()
        """Shortest first."""
        self.held = 0
        self.lowest = KING
        self.urgency = 0
        self.flaws = 0
        """What the order of the cards costs."""
        self.cost = 0
        """The same, with the charges for the pile as a whole and for the cards due on it."""
        self.key = 1
        """See `keys`."""


class Piles(dict[bytes, Pile]):
    """Appraises a pile when it is first asked for."""

    def __init__(self, weights: Weights, keys: Keys) -> None:
        self._weights = weights
        self._keys = keys
        self[b""] = empty = Pile()
        empty.cost = self._cost(empty)

    def __missing__(self, cards: bytes) -> Pile:
        under, card = self[cards[:-1]], cards[-1]
        self[cards] = pile = Pile()
        pile.cards = cards
        pile.top = card
        pile.accepts = ACCEPTS[card]
        last = cards[-1:]
        pile.cuts = ((KIND[card], last, under),)
        if KIND[card] == under.accepts:
            pile.cuts += tuple([(kind, run + last, rest) for kind, run, rest in under.cuts])
        pile.held = under.held | 1 << card
        pile.lowest = min(under.lowest, RANK[card])
        pile.urgency = under.urgency + _URGENCY[card]
        pile.flaws = under.flaws + _charge(
            self._weights, card, under.accepts, under.held, under.lowest, under.urgency
        )
        pile.cost = self._cost(pile)
        pile.key = self._keys.of(cards)
        return pile

    def _cost(self, pile: Pile) -> int:
        raise NotImplementedError


class Columns(Piles):
    """`due` is the next cards that the stock will put on this column, if they are known."""

    def __init__(self, weights: Weights, keys: Keys, due: bytes = b"") -> None:
        self._due = tuple(zip(due, (weights.next_row, weights.row_after), strict=False))
        super().__init__(weights, keys)

    def _cost(self, pile: Pile) -> int:
        weights = self._weights
        accepts, held, lowest, urgency = pile.accepts, pile.held, pile.lowest, pile.urgency
        cost = pile.flaws + weights.column + weights.lowest * (KING - lowest) if held else 0
        for card, percent in self._due:
            cost += _charge(weights, card, accepts, held, lowest, urgency) * percent // 100
            accepts = ACCEPTS[card]
            held |= 1 << card
            lowest = min(lowest, RANK[card])
            urgency += _URGENCY[card]
        return cost


class Reserves(Piles):
    def _cost(self, pile: Pile) -> int:
        if not pile.cards:
            return 0
        weights = self._weights
        return (
            weights.reserve
            + weights.reserve_card * len(pile.cards)
            + weights.reserve_rank * RANK[pile.cards[0]]
        )


def _charge(weights: Weights, card: int, accepts: int, held: int, lowest: int, urgency: int) -> int:
    """The cost of `card` lying on a pile that the other arguments describe."""
    rank = RANK[card]
    if not held:
        return 0 if rank == KING else weights.base + weights.base_rank * (KING - rank)
    if KIND[card] == accepts:
        if rank <= lowest:
            return 0
        over_suit = weights.run_over_suit if held & _LOWER_IN_SUIT[card] else 0
        return weights.run_over_lower + over_suit
    cost = weights.broken + weights.broken_rank * rank + weights.buried * urgency // _URGENCY_SCALE
    if rank > lowest:
        cost += weights.over_lower + weights.over_gap * (rank - lowest)
        if held & _LOWER_IN_SUIT[card]:
            cost += weights.over_suit
    if rank == KING:
        cost += weights.broken_king
    elif held & _HOMES[card]:
        cost += weights.over_home
    return cost


class Foundations:
    __slots__ = ("cost", "count", "heights", "safe", "wanted")

    def __init__(self, weights: Weights, heights: bytes) -> None:
        position = Position((), heights, 0)
        self.heights = heights
        self.count = sum(heights)
        self.wanted: dict[int, bytes] = {}
        """The cards that can go up, each with the heights that it leads to."""
        for foundation, height in enumerate(heights):
            if height < KING:
                raised = heights[:foundation] + bytes([height + 1]) + heights[foundation + 1 :]
                self.wanted.setdefault(foundation // 2 * 13 + height, raised)
        self.safe = {card for card in self.wanted if position.is_safe(card)}
        spread = sum([height * height for height in heights]) * len(heights) - self.count**2
        self.cost = weights.uneven * spread // 16 - weights.card * self.count


class AllFoundations(dict[bytes, Foundations]):
    """Appraises a set of heights when it is first asked for."""

    def __init__(self, weights: Weights) -> None:
        self._weights = weights

    def __missing__(self, heights: bytes) -> Foundations:
        self[heights] = foundations = Foundations(self._weights, heights)
        return foundations
