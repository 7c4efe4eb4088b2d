"""Best-first search of the moves between one deal and the next. The solver and the bots share it.

For speed it has its own move generator. Nothing that it finds counts until the engine accepts it.
"""

from collections.abc import Iterable, Iterator
from functools import partial
from heapq import heappop, heappush
from itertools import count
from math import prod
from typing import Final, TypeAlias

from milligan_protocol.cards import CARDS_IN_PLAY, COLUMNS
from milligan_protocol.notation import FOUNDATION, RESERVE, Action, Transfer
from milligan_server.engine import Position, Rules
from milligan_server.engine.cards import KING
from milligan_server.solver.appraisal import (
    NO_CARD,
    AllFoundations,
    Columns,
    Foundations,
    Pile,
    Reserves,
)
from milligan_server.solver.keys import EVERY_CARD, Keys, primes
from milligan_server.solver.weights import Weights

_LOWEST_KING_KIND: Final = 2 * KING

Trail: TypeAlias = "tuple[Trail, tuple[int, int, int] | None] | None"
"""Moves as a linked list, latest outermost. Each is (source, target, count), or None for a deal."""

_Step = tuple[int, int, bytes, Pile, Pile | None, int]
"""A move not yet made: source, target, cards, what both piles become, and the new key."""


class Node:
    """A position that the search has reached, and how."""

    __slots__ = ("cost", "foundations", "key", "piles", "trail")

    def __init__(
        self, piles: list[Pile], foundations: Foundations, cost: int, key: int, trail: Trail
    ) -> None:
        self.piles = piles
        self.foundations = foundations
        self.cost = cost
        self.key = key
        self.trail = trail

    @property
    def won(self) -> bool:
        return self.foundations.count == CARDS_IN_PLAY

    def position(self, rows_left: int) -> Position:
        piles = tuple([pile.cards for pile in self.piles])
        return Position(piles, self.foundations.heights, rows_left)

    def moves(self) -> list[str]:
        moves, trail = [], self.trail
        while trail:
            trail, move = trail
            moves.append(str(Transfer(*move)) if move else Action.DEAL.value)
        return moves[::-1]


class Stage:
    """One search with `rows_left` rows in the stock, of which `stock` is as much as it may see.

    Of positions that differ only in the suits of cards that are not `suited`, it visits one.
    """

    def __init__(
        self,
        rules: Rules,
        weights: Weights,
        rows_left: int,
        stock: bytes = b"",
        suited: frozenset[int] = EVERY_CARD,
    ) -> None:
        keys = partial(Keys, primes(), suited)
        self._weights = weights
        self._kings_only = rules.kings_only
        self._reserve_open = rules.has_reserve and not rows_left
        # With no cards known to be due, positions that differ in column order alone are one.
        self._columns_alike = not stock
        columns = (
            [Columns(weights, keys(), stock[column::COLUMNS]) for column in range(COLUMNS)]
            if stock
            else [Columns(weights, keys())] * COLUMNS
        )
        self._places = (*columns, Reserves(weights, keys()))
        self._foundations = AllFoundations(weights)

    def explore(self, starts: Iterable[tuple[Position, Trail]]) -> Iterator[Node]:
        """Every position in reach, once each, cheapest known first. Safe cards always go up."""
        queue: list[tuple[int, int, Node, _Step | None]] = []
        order = count(0, -1)  # Among equals the newest goes first, which crosses plateaus sooner.
        seen: set[int] = set()
        for position, trail in starts:
            node = self._enter(position, trail)
            self._play_safe_cards(node)
            if node.key not in seen:
                seen.add(node.key)
                heappush(queue, (node.cost, next(order), node, None))
        while queue:
            _, _, node, step = heappop(queue)
            if step:
                node = self._take(node, step)
                if self._play_safe_cards(node):
                    if node.key in seen:
                        continue
                    seen.add(node.key)
            yield node
            for estimate, step in self._steps(node, seen):
                heappush(queue, (estimate, next(order), node, step))

    def _enter(self, position: Position, trail: Trail) -> Node:
        piles = [place[cards] for place, cards in zip(self._places, position.piles, strict=True)]
        foundations = self._foundations[position.foundations]
        cost = foundations.cost + sum([pile.cost for pile in piles])
        return Node(piles, foundations, cost, prod([pile.key for pile in piles]), trail)

    def _steps(self, node: Node, seen: set[int]) -> list[tuple[int, _Step]]:
        """The moves to positions not yet `seen`, which now are, each with its likely cost."""
        piles, places, weights = node.piles, self._places, self._weights
        wanted = node.foundations.wanted
        homes: dict[int, list[int]] = {}
        spaces: list[int] = []
        for column in range(COLUMNS):
            if piles[column].top != NO_CARD:
                homes.setdefault(piles[column].accepts, []).append(column)
            elif not (spaces and self._columns_alike):
                spaces.append(column)
        spare = [RESERVE] if self._reserve_open and piles[RESERVE].top == NO_CARD else []
        for_kings = spaces + spare
        for_others = spare if self._kings_only else for_kings

        steps: list[tuple[int, _Step]] = []
        for source, pile in enumerate(piles):
            cost_without = node.cost + weights.move - pile.cost
            key_without = node.key // pile.key
            if pile.top in wanted:
                _, run, rest = pile.cuts[0]
                if (key := key_without * rest.key) not in seen:
                    seen.add(key)
                    gain = node.foundations.cost - self._foundations[wanted[pile.top]].cost
                    bonus = weights.frees if rest.top in wanted else 0
                    step = (source, FOUNDATION, run, rest, None, key)
                    steps.append((cost_without + rest.cost - gain - bonus, step))
            for kind, run, rest in pile.cuts[-1:] if source == RESERVE else pile.cuts:
                targets = for_kings if kind >= _LOWEST_KING_KIND else for_others
                if kind in homes:
                    targets = homes[kind] + targets
                for target in targets:
                    before = piles[target]
                    after = places[target][before.cards + run]
                    if (key := key_without // before.key * (rest.key * after.key)) not in seen:
                        seen.add(key)
                        cost = cost_without + rest.cost + after.cost - before.cost
                        bonus = weights.frees if rest.top in wanted else 0
                        steps.append((cost - bonus, (source, target, run, rest, after, key)))
        return steps

    def _take(self, node: Node, step: _Step) -> Node:
        source, target, run, rest, grown, key = step
        piles, foundations = node.piles.copy(), node.foundations
        cost = node.cost + self._weights.move + rest.cost - piles[source].cost
        piles[source] = rest
        if grown:
            cost += grown.cost - piles[target].cost
            piles[target] = grown
        else:
            foundations = self._foundations[foundations.wanted[run[0]]]
            cost += foundations.cost - node.foundations.cost
        trail = (node.trail, (source, target, len(run)))
        return Node(piles, foundations, cost, key, trail)

    def _play_safe_cards(self, node: Node) -> bool:
        """Change a new node in place, in the order of the engine's automatic moves."""
        piles, start = node.piles, node.foundations
        while True:
            before = node.foundations
            for pile in piles:
                if pile.top in before.safe:
                    break
            else:
                return before is not start
            source = piles.index(pile)
            piles[source] = rest = pile.cuts[0][2]
            node.foundations = self._foundations[before.wanted[pile.top]]
            node.cost += rest.cost - pile.cost + node.foundations.cost - before.cost
            node.key = node.key // pile.key * rest.key
            node.trail = (node.trail, (source, FOUNDATION, 1))
