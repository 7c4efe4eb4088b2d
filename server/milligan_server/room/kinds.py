"""How the kinds of room differ. Code reads a column of this table, and never asks which kind."""

from dataclasses import dataclass, replace
from typing import Final

from milligan_protocol import limits
from milligan_protocol.vocabulary import ErrorCode, RoomKind
from milligan_server.room.model import Room


@dataclass(frozen=True, slots=True, kw_only=True)
class Kind:
    noun: str
    hosted: bool = True
    """Whether a player runs the room. Otherwise the server does."""
    refuses_strangers: tuple[ErrorCode, str] | None = None
    """The answer to anybody who is not on the room's roster, if it seats nobody else."""
    seats: int = limits.SEATS
    gathers_ms: int | None = None
    """If set, its one race begins by itself after this long in the lobby, or when it is full."""
    watchable: bool = True
    talk: bool = True
    hints: bool = False
    waits_for_secret_deal: bool = True
    """Otherwise a public deal will do when no secret one is at hand."""
    counts_unplayed: bool = True
    """Whether a run with no move counts as a lost game."""
    can_be_won: bool = True
    """Whether it is a contest in itself, so that ghosts take places and a first is a race won."""
    kept_until_time_limit: bool = False
    """Even if its race ends early, because the room is the proof that an attempt was made."""

    @property
    def for_one(self) -> bool:
        return self.refuses_strangers is not None


_DAILY: Final = Kind(
    noun="daily challenge",
    hosted=False,
    refuses_strangers=(ErrorCode.FORBIDDEN, "That is someone else's daily challenge."),
    watchable=False,
    can_be_won=False,
    kept_until_time_limit=True,
)
KINDS: Final = {
    RoomKind.RACE: Kind(noun="race"),
    RoomKind.PRACTICE: Kind(
        noun="practice room",
        refuses_strangers=(
            ErrorCode.ROOM_FULL,
            "That is a practice room, with a seat for one person.",
        ),
        hints=True,
        waits_for_secret_deal=False,
        counts_unplayed=False,
    ),
    RoomKind.DAILY: _DAILY,
    RoomKind.EVENT: replace(
        _DAILY,
        noun="contest",
        refuses_strangers=(ErrorCode.FORBIDDEN, "That is someone else's attempt."),
    ),
    RoomKind.QUICK: Kind(noun="quick match", hosted=False, seats=8, gathers_ms=9000, talk=False),
}


def is_coached(room: Room) -> bool:
    """Whether its player is told when the game can no longer be won."""
    return KINDS[room.kind].hints and room.settings.coach
