"""Winning lines, sprints, dead ends, hints and bots. Pure, but for reading the CPU clock.

Every function takes and returns picklable values, so that a worker process can run it.
"""

from milligan_server.solver.bots import bot_run
from milligan_server.solver.dead_ends import is_dead
from milligan_server.solver.hindsight import last_winnable
from milligan_server.solver.planning import plan
from milligan_server.solver.solving import PROOF_SECONDS, Proof, prove, solve
from milligan_server.solver.sprints import SPRINT_SECONDS, Sprint, find_sprint

__all__ = [
    "PROOF_SECONDS",
    "SPRINT_SECONDS",
    "Proof",
    "Sprint",
    "bot_run",
    "find_sprint",
    "is_dead",
    "last_winnable",
    "plan",
    "prove",
    "solve",
]
