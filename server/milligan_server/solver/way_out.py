"""A bot's last idea: a short search for any way to put up another card.

It knows each card only by rank, colour and whether it is wanted. `judge` could do this job, but
bots choose where a seed's sprint starts, so the order in which this looks must never change.
"""

from collections.abc import Iterator
from functools import cache
from heapq import heappop, heappush
from itertools import pairwise
from typing import Final

from msgspec.structs import astuple

from milligan_protocol.notation import FOUNDATION, Transfer
from milligan_protocol.vocabulary import Variant
from milligan_server.engine import RULES, Position, Rules, legal_transfers
from milligan_server.engine.cards import KIND, KING

# A card here is its kind, doubled, plus one if a foundation wants it.
_WANTED: Final = 1
_LOWEST_KING: Final = 4 * KING

_Layout = tuple[tuple[bytes, ...], bytes]
"""The columns, sorted, and the reserve."""


def way_out(variant: Variant, position: Position, *, cap: int) -> list[str]:
    """With the stock empty, moves that end with a card going up; none if none were found."""
    rules, moves = RULES[variant], []
    if _can_go_up(position) is None:
        for layout in _route(rules, position, cap):
            transfers = sorted(legal_transfers(rules, position), key=astuple)
            move = next(move for move in transfers if _reduced(position.after(move)) == layout)
            moves.append(str(move))
            position = position.after(move)
    last = _can_go_up(position)
    return [] if last is None else [*moves, str(last)]


def _can_go_up(position: Position) -> Transfer | None:
    for source, pile in enumerate(position.piles):
        if pile and position.foundation_for(pile[-1]) is not None:
            return Transfer(source, FOUNDATION)
    return None


def _route(rules: Rules, position: Position, cap: int) -> list[_Layout]:
    """The layouts on the way to uncovering a wanted card, if one is found."""
    start, disorder = _reduced(position), cache(_disorder)
    came_from = {start: start}
    queue = [(0, start)]
    while queue:
        _, current = heappop(queue)
        for layout, uncovered in _successors(rules, current):
            if uncovered & _WANTED:
                route = [layout]
                while current != start:
                    route.append(current)
                    current = came_from[current]
                return route[::-1]
            if layout not in came_from:
                if len(came_from) >= cap:
                    return []
                came_from[layout] = current
                heappush(queue, (sum(map(disorder, layout[0])) + bool(layout[1]), layout))
    return []


def _reduced(position: Position) -> _Layout:
    heights = enumerate(position.foundations)
    wanted = {foundation // 2 * 13 + height for foundation, height in heights if height < KING}
    table = bytes([2 * kind + (card in wanted) for card, kind in enumerate(KIND)]).ljust(256)
    *columns, reserve = (pile.translate(table) for pile in position.piles)
    return tuple(sorted(columns)), reserve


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
