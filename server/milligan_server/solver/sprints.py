"""Choosing where a sprint starts: a late position of a proven win that is worth racing from.

Each attempt of the solver that wins a deal reaches the end of the stock in a position of its own.
Bots try those out in turn. Their random seeds are fixed and every budget counts positions, so the
clock decides when to give up, never what is found. Players share seeds, so a seed's start must
never change; its grade may.
"""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from itertools import chain, count
from time import process_time
from typing import Final, NamedTuple

from msgspec import Struct

from milligan_protocol.deals import deck_for
from milligan_protocol.notation import Action
from milligan_protocol.vocabulary import Grade, Length, Strength, Variant
from milligan_server.engine import RULES, Game, Position
from milligan_server.solver.solving import Exhausted, OutOfTime, attempt
from milligan_server.solver.trials import PANEL, Trial, Turns, in_turns, rearrangements

SPRINT_SECONDS: Final = 2.0
"""How long to give each random seed. Most are settled, either way, in a quarter of that."""


class Sprint(Struct, frozen=True):
    opening: list[str]
    line: list[str]
    """The rest of the win: the shortest found, with its automatic moves written out."""
    grade: Grade


class _Bar(NamedTuple):
    """What a start has to meet."""

    fewest_moves: int
    """By hand, in every win found."""
    regular_losses: float = math.inf
    regular_seconds: float = math.inf
    must_trip_a_beginner: bool = False

    def is_met_by(self, trial: Trial) -> bool:
        # The cheap tests come first, and spare most failures the rest.
        return (
            not trial.is_obvious
            and (not self.must_trip_a_beginner or trial.trips_a_beginner())
            and self._takes_play(trial.searched_win)
            and trial.losses(Strength.REGULAR) <= self.regular_losses
            and trial.median_seconds(Strength.REGULAR) <= self.regular_seconds
            and all(map(self._takes_play, trial.known_wins()))
        )

    def _takes_play(self, win: Turns) -> bool:
        return len(win) >= self.fewest_moves and rearrangements(win) >= _FEWEST_REARRANGEMENTS


# In order of preference. Most short starts are easy, so the other kind is sought first.
_WORTH_RACING: Final = {
    Length.STANDARD: [_Bar(fewest_moves=30, regular_losses=2, regular_seconds=220)],
    Length.SHORT: [
        _Bar(fewest_moves=12, regular_losses=2, regular_seconds=95, must_trip_a_beginner=True),
        _Bar(fewest_moves=12, regular_losses=2, regular_seconds=95),
    ],
}
_NOT_TRIVIAL: Final = _Bar(fewest_moves=12)
_FEWEST_REARRANGEMENTS: Final = 5  # With fewer, a win is little more than sending cards up.
_SHORT_CUTS: Final = (19, 22, 25, 28)  # Moves by hand that the solver's line has left.
_HARD_LOSSES: Final = {Length.STANDARD: 4, Length.SHORT: 3}

_EFFORTS: Final = range(6)
_INSISTENT_EFFORTS: Final = range(8)


def find_sprint(
    variant: Variant, seed: str, length: Length, *, seconds: float, insist: bool = False
) -> Sprint | None:
    """A sprint of a normalised seed, or None if none was found in `seconds` of CPU.

    With `insist`, a seed that has none worth racing is searched further, and may then give one
    that is quicker, longer or harder than the rest, but never a trivial one.
    """
    deck, deadline = deck_for(seed), process_time() + seconds
    starts = cache(lambda effort: _starts(variant, deck, length, effort, deadline))
    with suppress(OutOfTime, Exhausted):
        for bar, efforts in _searches(length, insist=insist):
            for trial in chain.from_iterable(map(starts, efforts)):
                if process_time() >= deadline:
                    return None
                if bar.is_met_by(trial):
                    line = min(trial.known_wins(), key=len)
                    return Sprint(_moves(trial.opening), _moves(line), _grade(trial, length))
    return None


def looks_easy(variant: Variant, seed: str, length: Length) -> bool:
    """Few seeds give an easy sprint. This picks out likely ones, far faster than `find_sprint`."""
    with suppress(Exhausted):
        starts = _starts(variant, deck_for(seed), length, _EFFORTS[0], math.inf)
        return any(not trial.is_obvious and trial.suits_novices() for trial in starts)
    return False


def _searches(length: Length, *, insist: bool) -> Iterator[tuple[_Bar, Iterable[int]]]:
    """What to look for, best first, and in which attempts of the solver."""
    bars = _WORTH_RACING[length]
    for bar in bars:
        yield bar, _EFFORTS
    if insist:
        yield bars[-1], _INSISTENT_EFFORTS
        yield _Bar(bars[-1].fewest_moves), _INSISTENT_EFFORTS
        yield _NOT_TRIVIAL, count()


def _starts(
    variant: Variant, deck: bytes, length: Length, effort: int, deadline: float
) -> list[Trial]:
    """The starts that one attempt of the solver offers: none if it fails."""
    line = attempt(variant, deck, Position.opening(deck), effort, deadline)
    if line is None:
        return []
    turns = in_turns(Game(RULES[variant], deck), line)
    emptied = 1 + max(number for number, turn in enumerate(turns) if turn[0] == Action.DEAL)
    cuts = [emptied]
    if length == Length.SHORT:
        cuts = sorted({max(emptied, len(turns) - left) for left in _SHORT_CUTS}, reverse=True)
    return [
        Trial(variant, deck, turns[:cut], turns[cut:])
        for cut in cuts
        if len(turns) - cut >= _NOT_TRIVIAL.fewest_moves
    ]


def _grade(trial: Trial, length: Length) -> Grade:
    losses = sum(map(trial.losses, PANEL))
    if not losses and trial.suits_novices():
        return Grade.EASY
    return Grade.HARD if losses >= _HARD_LOSSES[length] else Grade.MEDIUM


def _moves(turns: Turns) -> list[str]:
    return [move for turn in turns for move in turn]
