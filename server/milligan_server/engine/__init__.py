"""The rules of the three games. Pure."""

from milligan_server.engine.game import Game, Play
from milligan_server.engine.openings import position_after
from milligan_server.engine.position import Position
from milligan_server.engine.rules import IllegalMove, legal_transfers, safe_move
from milligan_server.engine.variants import RULES, Rules

__all__ = [
    "RULES",
    "Game",
    "IllegalMove",
    "Play",
    "Position",
    "Rules",
    "legal_transfers",
    "position_after",
    "safe_move",
]
