"""A sprint, and a way to lose it that only a search can tell."""

from random import Random

from milligan_seeds import practice_sprints
from milligan_server.solver import DEEP_CAP, judge
from milligan_server.solver.novice import Novice
from tests.solver.exhaustive import positions_of, started

SPRINT = practice_sprints("miss-milligan", "standard", "hard")[0]
KNOWN = {"format": "sprint", "seed": SPRINT.seed}


def novices_slip():
    """Moves of `SPRINT` that keep the win, and then three of which the first loses it."""
    for number in range(50):
        moves = " ".join(Novice(started(SPRINT), Random(number)).play()).split()
        verdicts = (judge(SPRINT.variant, at, cap=DEEP_CAP) for at in positions_of(SPRINT, moves))
        lost_at = next((seq for seq, verdict in enumerate(verdicts) if verdict.lost), 0)
        if 2 < lost_at < len(moves) - 2:
            return moves[: lost_at - 1], moves[lost_at - 1 : lost_at + 2]
    raise AssertionError("No novice slipped in the middle of a run.")
