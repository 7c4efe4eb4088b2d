"""Measure the coach with a novice, who looks one move ahead: its slips, and its first sprints."""

import math
from collections.abc import Iterator
from itertools import count, islice
from random import Random
from statistics import median
from time import process_time
from typing import NamedTuple

from tables import share

from milligan_protocol.deals import deck_for
from milligan_protocol.notation import Action
from milligan_protocol.vocabulary import Grade, Length, Variant
from milligan_server.engine import RULES, Game, Position, position_after
from milligan_server.solver import (
    REVIEW_SECONDS,
    Slip,
    advise,
    find_sprint,
    looks_easy,
    path_of,
    review,
)
from milligan_server.solver.novice import Novice

NOVICES = 4
"""For each sprint. Their random seeds are not those of the novices that graded it."""
EASY_SHARE = 4
"""One easy sprint is measured for this many of any grade, since they take longer to find."""
MOST_GOINGS_BACK = 10


class Start(NamedTuple):
    variant: Variant
    seed: str
    position: Position
    proof: list[str]

    def game(self) -> Game:
        return Game(RULES[self.variant], deck_for(self.seed), position=self.position)

    def novices(self, number: int) -> Iterator[Novice]:
        return (Novice(self.game(), Random(f"{self.seed} {n}")) for n in range(number))

    def slip(self, turns: list[str]) -> tuple[int, Slip | None]:
        """With the last winnable `seq`."""
        deck, position, proof = deck_for(self.seed), self.position, self.proof
        found = review(self.variant, deck, position, turns, seconds=REVIEW_SECONDS, proof=proof)
        assert found
        return found.seq, found.slip


def starts(variant: Variant, length: Length, prefix: str, *, easy: bool) -> Iterator[Start]:
    for number in count(1):
        seed = f"{prefix}-{number}"
        if easy and not looks_easy(variant, seed, length):
            continue
        sprint = find_sprint(variant, seed, length, seconds=math.inf)
        if sprint and (sprint.grade is Grade.EASY or not easy):
            position = position_after(RULES[variant], deck_for(seed), " ".join(sprint.opening))
            yield Start(variant, seed, position, sprint.line)


def goings_back(start: Start, novice: Novice) -> int | None:
    """How often it went back as the coach said before it won, or None if it never did.

    It takes no hint, and hears the verdict only when it would give up. It then knows not to
    repeat the slip, and nothing else.
    """
    turns = novice.play()
    for times in range(MOST_GOINGS_BACK + 1):
        if novice.game.won:
            return times
        back_to, _ = start.slip(turns)
        for _ in range(sum(seq > back_to for seq in path_of(turns))):
            novice.game.play(Action.UNDO)
            turns.append(Action.UNDO)
        turns += novice.play()
    return None


def hints_win(start: Start) -> bool:
    game = start.game()
    while moves := advise(start.variant, game.position).moves:
        for move in moves:
            game.replay(move)
    return game.won


def slip_rows(sprints: list[Start]) -> dict[str, str]:
    wins, slips, seconds = [], [], []
    for start in sprints:
        for novice in start.novices(NOVICES):
            turns = novice.play()
            wins.append(novice.game.won)
            if not novice.game.won:
                began = process_time()
                _, slip = start.slip(turns)
                seconds.append(process_time() - began)
                slips += [slip] if slip else []
    simple = [slip.proved and not slip.why.startswith("After this move") for slip in slips]
    return {
        "Novice wins, any grade": share(wins),
        "Slips that are proved": f"{share([slip.proved for slip in slips])} of {len(slips)}",
        "Slips with a simple reason": share(simple),
        "Answers within 1 s": share([each <= 1 for each in seconds]),
        "Median CPU for an answer": f"{1000 * median(seconds or [math.nan]):.0f} ms",
        "Following hints wins": share([hints_win(start) for start in sprints]),
    }


def column(variant: Variant, length: Length, prefix: str, sprints: int) -> dict[str, str]:
    """One variant's figures, by their row's heading."""
    began, wanted = process_time(), math.ceil(sprints / EASY_SHARE)
    easy = list(islice(starts(variant, length, prefix, easy=True), wanted))
    cpu = (process_time() - began) / wanted
    backs = [
        goings_back(start, novice)
        for start in easy
        for novice in start.novices(NOVICES * EASY_SHARE)
    ]
    return slip_rows(list(islice(starts(variant, length, prefix, easy=False), sprints))) | {
        "Easy sprints cleared unaided": f"{backs.count(0) / len(backs):.1%} of {len(backs)}",
        "The same, going back as told": f"{1 - backs.count(None) / len(backs):.1%}",
        "CPU for each easy sprint": f"{cpu:.1f} s",
    }
