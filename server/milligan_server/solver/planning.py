"""Choosing moves without seeing the stock, for hints and for bots.

A plan repeats no position, and ends with a move that cannot be reversed: a deal, or a card to a
foundation. Automatic moves cannot be reversed either. So whoever follows plans, asking for a new
one at the end or after an automatic move, never meets a position twice.
"""

from itertools import islice
from operator import attrgetter
from typing import Final, NamedTuple

from milligan_protocol.notation import Action
from milligan_protocol.vocabulary import Variant
from milligan_server.engine import RULES, Position, safe_move
from milligan_server.solver.search import Node, Stage
from milligan_server.solver.verdicts import DEEP_CAP, judge
from milligan_server.solver.weights import Weights, weights_for

_HINT_BUDGET: Final = 1500


class Advice(NamedTuple):
    moves: list[str]
    lost: bool = False


def advise(variant: Variant, position: Position) -> Advice:
    """The next few hints. With the stock empty they never spoil a win, so there may be none."""
    if position.rows_left:
        weights = weights_for(variant, position.rows_left)
        return Advice(plan_with(variant, position, weights, _HINT_BUDGET))
    verdict = judge(variant, position, cap=DEEP_CAP)
    if verdict.lost:
        return Advice([], lost=True)
    safe = safe_move(position)
    return Advice(verdict.line or ([str(safe)] if safe else []))


def plan_with(variant: Variant, position: Position, weights: Weights, budget: int) -> list[str]:
    """The way to the position that `weights` like best, out of `budget` looked at."""
    stage = Stage(RULES[variant], weights, position.rows_left)
    nodes = islice(stage.explore([(position, None)]), budget)
    if position.rows_left:
        return [*min(nodes, key=attrgetter("cost")).moves(), Action.DEAL.value]

    already_up = position.foundation_count
    best: Node | None = None
    for node in nodes:
        if node.won:
            return node.moves()
        if node.foundations.count > already_up and (best is None or node.cost < best.cost):
            best = node
    moves = best.moves() if best else []
    while moves and not moves[-1].endswith("f"):
        moves.pop()
    return moves
