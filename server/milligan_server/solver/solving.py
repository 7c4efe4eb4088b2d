"""Finding a win with the stock known.

An attempt runs one search for each row of the stock, and deals the next row onto the most
promising positions that it met. After a failure it starts again with a larger budget and
other weights. Budgets count positions, so the clock decides when to give up, never what is found.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import count, islice
from operator import attrgetter, itemgetter
from random import Random
from time import process_time
from typing import Final

from msgspec import Struct

from milligan_protocol.cards import COLUMNS
from milligan_protocol.deals import deck_for
from milligan_protocol.vocabulary import Grade, Variant
from milligan_server.engine import RULES, Game, Position
from milligan_server.solver.search import Node, Stage, Trail
from milligan_server.solver.weights import weights_for

PROOF_SECONDS: Final = {Grade.EASY: 0.1, Grade.MEDIUM: 0.3, Grade.HARD: 1.0}
"""How long to give each random seed when looking for a deal of a grade."""

# Positions for each row, by effort. Later attempts repeat the last budget, which bounds memory.
_BUDGETS: Final = (12, 24, 36, 54, 80, 120, 180, 270, 400, 600, 1000)
_ENDGAME_SHARE: Final = 12
_VARIATION_PERCENT: Final = 50
_KEEP_ONE_IN: Final = 4
_LOOKALIKE_CHARGE: Final = 300
_CLOCK_EVERY: Final = 128

# The most effort that a deal of each grade needs; any more makes it hard.
_EASY_EFFORT: Final = 0
_MEDIUM_EFFORT: Final = 3


class Proof(Struct, frozen=True):
    line: list[str]
    grade: Grade


class OutOfTime(Exception):
    """The CPU clock passed the deadline."""


class Exhausted(Exception):
    """An attempt tried everything, so a larger budget would not help."""


def solve(
    variant: Variant, deck: bytes, *, seconds: float, position: Position | None = None
) -> list[str] | None:
    """A winning line. None means that none was found, not that there is none."""
    proof = first_win(variant, deck, position or Position.opening(deck), count(), seconds)
    return proof.line if proof else None


def prove(variant: Variant, seed: str, *, seconds: float) -> Proof | None:
    """A normalised seed's winning line, graded by the effort of finding it."""
    deck = deck_for(seed)
    return first_win(variant, deck, Position.opening(deck), count(), seconds)


def first_win(
    variant: Variant, deck: bytes, position: Position, efforts: Iterable[int], seconds: float
) -> Proof | None:
    deadline = process_time() + seconds
    with suppress(OutOfTime, Exhausted):
        for effort in efforts:
            if (line := attempt(variant, deck, position, effort, deadline)) is not None:
                return Proof(line, _grade(effort))
    return None


def attempt(
    variant: Variant, deck: bytes, position: Position, effort: int, deadline: float
) -> list[str] | None:
    """One try for a win, with a budget that grows with `effort`, which counts from 0."""
    budget = _BUDGETS[min(effort, len(_BUDGETS) - 1)]
    rng = Random(effort)

    def stage(rows_left: int, stock: bytes) -> Stage:
        weights = weights_for(variant, rows_left)
        if effort:
            weights = weights.varied(rng, _VARIATION_PERCENT)
        return Stage(RULES[variant], weights, rows_left, stock)

    starts: list[tuple[Position, Trail]] = [(position, None)]
    tried_everything = True
    for rows_left in range(position.rows_left, 0, -1):
        stock = deck[-rows_left * COLUMNS :]
        met = list(_limited(stage(rows_left, stock).explore(starts), budget, deadline))
        starts = [
            (node.position(rows_left).after_deal(stock[:COLUMNS]), (node.trail, None))
            for node in _most_promising(met, budget // _KEEP_ONE_IN)
        ]
        tried_everything &= len(starts) == len(met)

    budget *= _ENDGAME_SHARE
    for node in _limited(stage(0, b"").explore(starts), budget, deadline):
        if node.won:
            return _replayed(variant, deck, position, node.moves())
        budget -= 1
    if tried_everything and budget:
        raise Exhausted
    return None


def _grade(effort: int) -> Grade:
    if effort <= _EASY_EFFORT:
        return Grade.EASY
    return Grade.MEDIUM if effort <= _MEDIUM_EFFORT else Grade.HARD


def _limited(nodes: Iterator[Node], budget: int, deadline: float) -> Iterator[Node]:
    for taken, node in enumerate(islice(nodes, budget)):
        if taken % _CLOCK_EVERY == 0 and process_time() >= deadline:
            raise OutOfTime
        yield node


def _most_promising(nodes: list[Node], keep: int) -> list[Node]:
    """The cheapest, but varied: those with columns of the same lengths tend to fail together."""
    lookalikes: Counter[bytes] = Counter()
    ranked = []
    for node in sorted(nodes, key=attrgetter("cost")):
        outline = bytes([len(pile.cards) for pile in node.piles])
        ranked.append((node.cost + _LOOKALIKE_CHARGE * lookalikes[outline], node))
        lookalikes[outline] += 1
    return [node for _, node in sorted(ranked, key=itemgetter(0))[:keep]]


def _replayed(variant: Variant, deck: bytes, position: Position, line: list[str]) -> list[str]:
    game = Game(RULES[variant], deck, position=position)
    for move in line:
        game.replay(move)
    if not game.won:
        raise RuntimeError("The solver's line does not win when the engine plays it.")
    return line
