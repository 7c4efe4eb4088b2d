"""Choosing moves without seeing the stock, for hints and for bots.

A plan repeats no position, and ends with a move that cannot be reversed: a deal, or a card to a
foundation. Automatic moves cannot be reversed either. So whoever follows plans, asking for a new
one at the end or after an automatic move, never meets a position twice.
"""

from itertools import islice
from operator import attrgetter
from typing import Final

from milligan_protocol.notation import Action
from milligan_protocol.vocabulary import Variant
from milligan_server.engine import RULES, Position
from milligan_server.solver.dead_ends import way_out
from milligan_server.solver.search import Node, Stage
from milligan_server.solver.weights import Weights, weights_for

_HINT_BUDGET: Final = 1500
_HINT_ENDGAME_BUDGET: Final = 4000
_WAY_OUT_CAP: Final = 5000


def plan(variant: Variant, position: Position) -> list[str]:
    """The next few moves, or none if the search sees no way forward."""
    budget = _HINT_BUDGET if position.rows_left else _HINT_ENDGAME_BUDGET
    moves = plan_with(variant, position, weights_for(variant, position.rows_left), budget)
    # That search can spend its budget on swaps that change nothing, to which this one is immune.
    return moves or way_out(variant, position, cap=_WAY_OUT_CAP)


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
