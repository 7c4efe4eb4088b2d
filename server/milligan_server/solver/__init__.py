"""Winning lines, sprints, verdicts, hints and bots. Pure, but for reading the CPU clock.

Every function takes and returns picklable values, so that a worker process can run it.
"""

from milligan_server.solver.bots import bot_run
from milligan_server.solver.planning import Advice, advise
from milligan_server.solver.slips import REVIEW_SECONDS, Review, Slip, path_of, review
from milligan_server.solver.solving import PROOF_SECONDS, Proof, prove, solve
from milligan_server.solver.sprints import SPRINT_SECONDS, Sprint, find_sprint, looks_easy
from milligan_server.solver.verdicts import DEEP_CAP, Verdict, judge

__all__ = [
    "DEEP_CAP",
    "PROOF_SECONDS",
    "REVIEW_SECONDS",
    "SPRINT_SECONDS",
    "Advice",
    "Proof",
    "Review",
    "Slip",
    "Sprint",
    "Verdict",
    "advise",
    "bot_run",
    "find_sprint",
    "judge",
    "looks_easy",
    "path_of",
    "prove",
    "review",
    "solve",
]
