"""Whether any sequence of moves can put another card on a foundation.

Until a card goes up, its suit matters only in deciding whether it can. So the search knows each
card by rank, colour and whether it is wanted, and ignores the order of the columns. Both
reductions are exact, and positions are compared whole, never by a hash.
"""

from collections.abc import Iterator
from functools import cache
from heapq import heappop, heappush
from itertools import pairwise
from typing import Final

from milligan_protocol.cards import CARDS_IN_PLAY
from milligan_protocol.vocabulary import Variant
from milligan_server.engine import RULES, Position, Rules
from milligan_server.engine.cards import KING
from milligan_server.solver.appraisal import KIND

# A card here is its kind, doubled, plus one if a foundation wants it.
_WANTED: Final = 1
_LOWEST_KING: Final = 4 * KING

_Layout = tuple[tuple[bytes, ...], bytes]
"""The columns, sorted, and the reserve."""


def is_dead(variant: Variant, position: Position, *, cap: int) -> bool | None:
    """Never wrong. None if looking at `cap` positions did not decide it."""
    if position.rows_left or position.foundation_count == CARDS_IN_PLAY:
        return False
    if any(pile and position.foundation_for(pile[-1]) is not None for pile in position.piles):
        return False

    wanted = {
        i // 2 * 13 + height for i, height in enumerate(position.foundations) if height < KING
    }
    reduced = bytes(2 * kind + (card in wanted) for card, kind in enumerate(KIND)).ljust(256)
    *columns, reserve = (pile.translate(reduced) for pile in position.piles)
    start = (tuple(sorted(columns)), reserve)

    rules, disorder = RULES[variant], cache(_disorder)
    seen = {start}
    queue = [(0, start)]
    while queue:
        for layout, uncovered in _successors(rules, heappop(queue)[1]):
            if uncovered & _WANTED:
                return False
            if layout not in seen:
                if len(seen) >= cap:
                    return None
                seen.add(layout)
                heappush(queue, (sum(map(disorder, layout[0])) + bool(layout[1]), layout))
    return True


def _successors(rules: Rules, layout: _Layout) -> Iterator[tuple[_Layout, int]]:
    """Each layout one move away, with the card that the move uncovers, or 0."""
    columns, reserve = layout
    homes: dict[int, list[int]] = {}
    for column, pile in enumerate(columns):
        if pile:
            homes.setdefault(_accepts(pile[-1]), []).append(column)

    def targets(head: int) -> list[int]:
        fits_a_space = not columns[0] and (head >= _LOWEST_KING or not rules.kings_only)
        return homes.get(head >> 1, []) + ([0] if fits_a_space else [])

    for target in targets(reserve[0]) if reserve else ():
        changed = list(columns)
        changed[target] += reserve
        yield (tuple(sorted(changed)), b""), 0
    for source, pile in enumerate(columns):
        for cut in range(len(pile) - 1, -1, -1):
            uncovered = pile[cut - 1] if cut else 0
            for target in targets(pile[cut]):
                changed = list(columns)
                changed[source] = pile[:cut]
                changed[target] += pile[cut:]
                yield (tuple(sorted(changed)), reserve), uncovered
            if rules.has_reserve and not reserve:
                changed = list(columns)
                changed[source] = pile[:cut]
                yield (tuple(sorted(changed)), pile[cut:]), uncovered
            if _accepts(uncovered) != pile[cut] >> 1:
                break


def _accepts(card: int) -> int:
    """The kind that builds on a card: one rank lower, and of the other colour."""
    return ((card >> 1) - 2) ^ 1


def _disorder(pile: bytes) -> int:
    """Tidier layouts are tried first, as a way out is likelier there."""
    breaks = sum(_accepts(under) != card >> 1 for under, card in pairwise(pile))
    return 2 * breaks + bool(pile)
