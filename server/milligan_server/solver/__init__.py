"""Winning lines, dead ends, hints and bots. Pure, but for reading the process's CPU clock.

Every function takes and returns picklable values, so that a worker process can run it.
"""

from milligan_server.solver.bots import bot_run
from milligan_server.solver.dead_ends import is_dead
from milligan_server.solver.hindsight import last_winnable
from milligan_server.solver.planning import plan
from milligan_server.solver.solving import PROOF_SECONDS, Proof, prove, solve

__all__ = [
    "PROOF_SECONDS",
    "Proof",
    "bot_run",
    "is_dead",
    "last_winnable",
    "plan",
    "prove",
    "solve",
]
