"""Who may do what in a room, and when. Only a seat's newest visit may act for it."""

from dataclasses import dataclass
from typing import Final

from milligan_protocol.vocabulary import ErrorCode, Phase
from milligan_server.room.kinds import KINDS
from milligan_server.room.model import Actor, Room, Seat, State, Visit
from milligan_server.room.refusal import Refusal

UNDER_WAY: Final = frozenset({Phase.COUNTDOWN, Phase.RACING})
_LOBBY: Final = frozenset({Phase.LOBBY})
_ANY_PHASE: Final = frozenset(Phase)


@dataclass(frozen=True, slots=True)
class Permit:
    """Who may do a thing, and when."""

    doing: str
    phases: frozenset[Phase]
    host_only: bool = False


READY: Final = Permit("say that you are ready", _ANY_PHASE)
CONFIGURE: Final = Permit("change the settings", _LOBBY, host_only=True)
ADD_BOT: Final = Permit("add a bot", _LOBBY, host_only=True)
REMOVE: Final = Permit("remove a player", _ANY_PHASE, host_only=True)
HAND_OVER: Final = Permit("hand the room over", _ANY_PHASE, host_only=True)
READMIT: Final = Permit("let a player back in", _ANY_PHASE, host_only=True)
START: Final = Permit("start the race", _LOBBY, host_only=True)
NEXT_ROUND: Final = Permit("start the next round", frozenset({Phase.FINISHED}), host_only=True)
RESIGN: Final = Permit("resign", UNDER_WAY)
END: Final = Permit("end the race", UNDER_WAY, host_only=True)
RUN_THE_NIGHT: Final = Permit("run the night", _ANY_PHASE, host_only=True)
LEAVE: Final = Permit("leave", _ANY_PHASE)
REMATCH: Final = Permit("call a rematch", frozenset({Phase.FINISHED}), host_only=True)

_PHASE_WORDS: Final = {
    Phase.LOBBY: "before the race has started",
    Phase.COUNTDOWN: "during the countdown",
    Phase.RACING: "while the race is running",
    Phase.FINISHED: "now that the race is over",
}


def require(state: State, actor: Actor, permit: Permit) -> None:
    room = state.room
    kind = KINDS[room.kind]
    if permit.host_only and not kind.hosted:
        raise Refusal(ErrorCode.FORBIDDEN, f"You cannot {permit.doing} in a {kind.noun}.")
    if permit.host_only and room.host != actor.player:
        raise Refusal(ErrorCode.NOT_HOST, f"Only the host can {permit.doing}.")
    require_seat(room, actor)
    if room.race.phase not in permit.phases:
        when = _PHASE_WORDS[room.race.phase]
        raise Refusal(ErrorCode.WRONG_PHASE, f"You cannot {permit.doing} {when}.")


def require_seat(room: Room, actor: Actor) -> None:
    seat = room.seats.get(actor.player)
    if seat is None or actor.visit.id in room.watchers:
        raise Refusal(ErrorCode.WRONG_PHASE, "You have no seat in this room.")
    if not holds(seat, actor.visit):
        raise replaced()


def require_race(room: Room, race: str | None) -> None:
    """A request that names its race may have been delayed into the next one."""
    if race not in (None, room.race.id):
        raise Refusal(ErrorCode.WRONG_PHASE, "That was meant for another race than this room's.")


def holds(seat: Seat, visit: Visit) -> bool:
    return seat.visit is not None and seat.visit.id == visit.id


def replaced() -> Refusal:
    return Refusal(ErrorCode.REPLACED, "You joined this room from somewhere else.")
