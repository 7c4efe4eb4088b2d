"""Whether a position with the stock empty can be won. A verdict is never wrong.

A card's suit matters only once a foundation wants it. So the search knows the other cards by rank
and colour alone, which spares it most swaps of like runs. Running out of positions proves a loss
if no foundation came to want one of those; otherwise it searches again, knowing their suits too.
"""

from collections.abc import Collection
from itertools import islice
from random import Random
from typing import Final

from msgspec import Struct

from milligan_protocol.cards import CARDS_IN_PLAY
from milligan_protocol.notation import RESERVE
from milligan_protocol.vocabulary import Variant
from milligan_server.engine import RULES, Game, Position
from milligan_server.engine.cards import KING
from milligan_server.solver.search import Stage
from milligan_server.solver.weights import weights_for

DEEP_CAP: Final = 50_000
"""The most positions worth looking at: about two seconds of CPU."""

# A win that one search misses, another with other weights often finds at once.
_FIRST_BUDGET: Final = 300
_GROWTH: Final = 12
_VARIATION_PERCENT: Final = 50


class Verdict(Struct, frozen=True):
    """Winnable with a `line`, lost with a `reach`, or unknown with neither."""

    line: list[str] | None = None
    """Moves that reach the goal, which the engine has played."""
    reach: int | None = None
    """The most cards that can ever be up."""
    reserve_is_stuck: bool = False
    """In a lost position: whether no sequence of moves empties the reserve."""

    @property
    def lost(self) -> bool:
        return self.reach is not None


UNKNOWN: Final = Verdict()


def judge(variant: Variant, position: Position, *, cap: int, goal: int = CARDS_IN_PLAY) -> Verdict:
    """Whether `goal` cards can be up, if looking at `cap` positions settles it.

    A dead end is a position that is lost even with the goal of one more card.
    """
    if position.rows_left:
        return UNKNOWN
    weights = usual = weights_for(variant, 0)
    suited = _wanted(position.foundations, [position.foundations])
    budget = _FIRST_BUDGET
    while cap > 0:
        nodes = Stage(RULES[variant], weights, 0, suited=suited).explore([(position, None)])
        reached, reserve_is_stuck = set(), True
        for node in islice(nodes, min(budget, cap)):
            if node.foundations.count >= goal:
                return Verdict(line=_confirmed(variant, position, node.moves(), goal))
            reached.add(node.foundations.heights)
            reserve_is_stuck &= bool(node.piles[RESERVE].cards)
            cap -= 1
        wanted = _wanted(position.foundations, reached)
        if next(nodes, None):
            budget *= _GROWTH
            weights = usual.varied(Random(budget), _VARIATION_PERCENT)
        elif wanted <= suited:
            return Verdict(reach=max(map(sum, reached)), reserve_is_stuck=reserve_is_stuck)
        suited |= wanted
    return UNKNOWN


def _wanted(start: bytes, reached: Collection[bytes]) -> frozenset[int]:
    """The cards that a foundation wants anywhere on the way from one set of heights to others."""
    highest = map(max, zip(*reached, strict=True))
    return frozenset(
        foundation // 2 * KING + height
        for foundation, (first, last) in enumerate(zip(start, highest, strict=True))
        for height in range(first, min(last + 1, KING))
    )


def _confirmed(variant: Variant, position: Position, line: list[str], goal: int) -> list[str]:
    game = Game(RULES[variant], b"", position=position)
    for move in line:
        game.replay(move)
    if game.position.foundation_count < goal:
        raise RuntimeError("The solver's line falls short when the engine plays it.")
    return line
