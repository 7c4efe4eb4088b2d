"""Which servers may touch a room, while several releases share one Redis.

A room's level is that of the oldest server that would run it rightly. Each level has keys of its
own, and a server reads only the levels up to its own, so it never sees a room that it could damage.
Fields that an older server can do without need no new level.
"""

import secrets
from typing import Final

from milligan_protocol.vocabulary import ErrorCode
from milligan_server.room.kinds import KINDS
from milligan_server.room.model import Room
from milligan_server.room.refusal import Refusal

LEVEL: Final = 2
"""This server's."""
LEVELS: Final = range(1, LEVEL + 1)


def level_of_room(room: Room) -> int:
    settings = room.settings
    newer = settings.grace is not None or settings.listed or settings.rounds or not settings.rated
    return max(room.race.deal.course.rules.level, KINDS[room.kind].level, 2 if newer else 1)


def new_process_id() -> str:
    return f"{LEVEL}-{secrets.token_hex(6)}"


def require_every_process_can_run(room: Room) -> None:
    """Refuse a change that would put a room out of sight of somebody who is in it."""
    level = level_of_room(room)
    if any(_level_of_process(process) < level for process in room.processes()):
        raise Refusal(
            ErrorCode.WRONG_PHASE,
            "Somebody here is on a server that has yet to be upgraded; try again shortly.",
        )


def _level_of_process(process: str) -> int:
    level, dash, _ = process.partition("-")
    return int(level) if dash else 1
