"""What people can do to a room. What time does to it is in `deadlines`.

    lobby --start--> countdown --(time)--> racing --(all ended, or time)--> finished
      ^                                                                        |
      +-------------------------------- rematch -------------------------------+

Every transition takes a `State` and returns the next `Room`, or raises `Refusal`. They keep these
invariants:

- Only a seat's newest link may act for it.
- The racers are fixed at `start`. A racer outlasts its seat, so leavers are ranked.
- Only `leave`, `resign` and the host close a run. A disconnect never does.
- A closed run never reopens, and a race's deal never changes: a new deal is a new race.
- No transition ranks. Moves are stored without the room's revision, so one could slip in before
  the commit that closes a run; `deadlines.advance` ranks on a later look, when none can.
"""

from dataclasses import dataclass
from typing import Final, TypeVar

from msgspec.structs import replace

from milligan_protocol import limits
from milligan_protocol.vocabulary import (
    ErrorCode,
    LeftReason,
    Phase,
    PlayerKind,
    RoomKind,
    Status,
    Strength,
)
from milligan_server.race.model import (
    Actor,
    Deal,
    Departure,
    Link,
    Race,
    Racer,
    Recording,
    Room,
    Seat,
    Settings,
    State,
)
from milligan_server.race.refusal import Refusal
from milligan_server.race.runs import is_running

_Value = TypeVar("_Value")

UNDER_WAY: Final = frozenset({Phase.COUNTDOWN, Phase.RACING})
_LOBBY: Final = frozenset({Phase.LOBBY})
_ANY_PHASE: Final = frozenset(Phase)
_DEPARTURES_KEPT: Final = 2 * limits.SEATS


@dataclass(frozen=True, slots=True)
class Permit:
    """Who may do a thing, and when."""

    doing: str
    phases: frozenset[Phase]
    host_only: bool = False
    in_daily: bool = False


READY: Final = Permit("say that you are ready", _ANY_PHASE, in_daily=True)
CONFIGURE: Final = Permit("change the settings", _LOBBY, host_only=True)
ADD_BOT: Final = Permit("add a bot", _LOBBY, host_only=True)
REMOVE: Final = Permit("remove a player", _ANY_PHASE, host_only=True)
START: Final = Permit("start the race", _LOBBY, host_only=True)
RESIGN: Final = Permit("resign", UNDER_WAY, in_daily=True)
END: Final = Permit("end the race", UNDER_WAY, host_only=True)
LEAVE: Final = Permit("leave", _ANY_PHASE, in_daily=True)
REMATCH: Final = Permit("call a rematch", frozenset({Phase.FINISHED}), host_only=True)

_PHASE_WORDS: Final = {
    Phase.LOBBY: "before the race has started",
    Phase.COUNTDOWN: "during the countdown",
    Phase.RACING: "while the race is running",
    Phase.FINISHED: "now that the race is over",
}


def require(state: State, actor: Actor, permit: Permit) -> None:
    room = state.room
    if room.kind is RoomKind.DAILY and not permit.in_daily:
        raise Refusal(ErrorCode.FORBIDDEN, f"You cannot {permit.doing} in a daily challenge.")
    if permit.host_only and room.host != actor.player:
        raise Refusal(ErrorCode.NOT_HOST, f"Only the host can {permit.doing}.")
    require_seat(room, actor)
    if room.race.phase not in permit.phases:
        when = _PHASE_WORDS[room.race.phase]
        raise Refusal(ErrorCode.WRONG_PHASE, f"You cannot {permit.doing} {when}.")


def require_seat(room: Room, actor: Actor) -> None:
    seat = room.seats.get(actor.player)
    if seat is None or actor.link.id in room.watchers:
        raise Refusal(ErrorCode.WRONG_PHASE, "You have no seat in this room.")
    if not holds(seat, actor.link):
        raise replaced()


def holds(seat: Seat, link: Link) -> bool:
    return seat.link is not None and seat.link.id == link.id


def replaced() -> Refusal:
    return Refusal(ErrorCode.REPLACED, "You joined this room from somewhere else.")


def open_room(code: str, kind: RoomKind, host: Actor, settings: Settings, race: Race) -> Room:
    seats = {host.player: Seat(host.name, host.kind, host.link)}
    return Room(code, kind, host.player, settings, race, touched_at=host.link.since, seats=seats)


def join(state: State, actor: Actor) -> Room:
    room = state.room
    if room.kind is RoomKind.DAILY and actor.player != room.host:
        raise Refusal(ErrorCode.FORBIDDEN, "That is someone else's daily challenge.")
    if actor.player in room.seats:
        room = _mark_as_bot(state, actor.player) if actor.kind is PlayerKind.BOT else room
        return room.with_seat(actor.player, name=actor.name, link=actor.link, offline_since=None)
    departure = room.departures.get(actor.player)
    if departure and departure.reason is LeftReason.REMOVED:
        raise Refusal(ErrorCode.FORBIDDEN, "The host removed you from this room.")
    if room.kind is RoomKind.PRACTICE and actor.player != room.host:
        raise Refusal(ErrorCode.ROOM_FULL, "That is a practice room, with a seat for one person.")
    return _seat(room, actor.player, Seat(actor.name, actor.kind, actor.link))


def watch(state: State, actor: Actor) -> Room:
    room = state.room
    if room.kind is RoomKind.DAILY:
        raise Refusal(ErrorCode.FORBIDDEN, "A daily challenge cannot be watched.")
    if actor.link.id not in room.watchers and len(room.watchers) >= limits.WATCHERS:
        raise Refusal(ErrorCode.ROOM_FULL, f"The room already has {limits.WATCHERS} watchers.")
    return replace(room, watchers={**room.watchers, actor.link.id: actor.link.process})


def disconnect(state: State, actor: Actor) -> Room:
    room = state.room
    if actor.link.id in room.watchers:
        return replace(room, watchers=_without(room.watchers, actor.link.id))
    seat = room.seats.get(actor.player)
    if seat and seat.online and holds(seat, actor.link):
        return room.with_seat(actor.player, offline_since=state.now)
    return room


def set_ready(state: State, actor: Actor, ready: bool) -> Room:
    require(state, actor, READY)
    return state.room.with_seat(actor.player, ready=ready)


def configure(state: State, actor: Actor, settings: Settings, race: Race | None = None) -> Room:
    require(state, actor, CONFIGURE)
    room = replace(state.room, settings=settings)
    return room if race is None else _with_new_race(room, replace(race, number=room.race.number))


def add_bot(state: State, actor: Actor, bot: str, strength: Strength) -> Room:
    require(state, actor, ADD_BOT)
    if bot_count(state.room) >= limits.BOTS:
        raise Refusal(ErrorCode.ROOM_FULL, f"A room takes {limits.BOTS} bots at most.")
    seat = Seat(f"{strength.title()} bot", PlayerKind.BOT, ready=True, strength=strength)
    return _seat(state.room, bot, seat)


def add_ghost(room: Room, ghost: str, name: str, recording: Recording) -> Room:
    room = _seat(room, ghost, Seat(name, PlayerKind.GHOST, ready=True))
    return room.with_race(recordings={**room.race.recordings, ghost: recording})


def remove(state: State, actor: Actor, player: str) -> Room:
    require(state, actor, REMOVE)
    if player == actor.player:
        raise Refusal(ErrorCode.BAD_MESSAGE, "To give up your own seat, leave the room.")
    if player not in state.room.seats:
        raise Refusal(ErrorCode.NO_SUCH_PLAYER, "That player is not in this room.")
    return _unseat(state, player, LeftReason.REMOVED)


def start(state: State, actor: Actor) -> Room:
    require(state, actor, START)
    room = state.room.with_seat(actor.player, offline_since=None)
    return line_up(room, starts_at=state.now + 1000 * room.settings.countdown)


def line_up(room: Room, *, starts_at: int) -> Room:
    racers = {
        player: Racer(seat.name, seat.kind, recorded=seat.link is None)
        for player, seat in room.seats.items()
        if seat.online
    }
    ends_at = starts_at + 1000 * room.settings.time_limit
    return room.with_race(
        phase=Phase.COUNTDOWN, racers=racers, starts_at=starts_at, ends_at=ends_at
    )


def resign(state: State, actor: Actor) -> Room:
    require(state, actor, RESIGN)
    if actor.player not in state.room.race.racers:
        raise Refusal(ErrorCode.WRONG_PHASE, "You are not in this race.")
    return close_run(state, actor.player, Status.RESIGNED)


def end(state: State, actor: Actor) -> Room:
    require(state, actor, END)
    return close_all_runs(state)


def leave(state: State, actor: Actor) -> Room:
    if actor.link.id in state.room.watchers:
        return disconnect(state, actor)
    if actor.player not in state.room.seats:
        return state.room
    require(state, actor, LEAVE)
    return _unseat(state, actor.player, LeftReason.LEFT)


def rematch(state: State, actor: Actor, race: Race) -> Room:
    require(state, actor, REMATCH)
    room = state.room
    seats = {player: replace(seat, ready=seat.link is None) for player, seat in room.seats.items()}
    room = replace(room, seats=seats, previous=replace(room.race, recordings={}))
    return _with_new_race(room, replace(race, number=room.race.number + 1))


def mark_dead(state: State, race: str, player: str, seq: int, chain: int) -> Room:
    """Note that a position was proved dead, if it is still the run's position."""
    head = state.head(player)
    current = (state.room.race.id, head.seq, head.chain) == (race, seq, chain)
    if not current or not is_running(state, player):
        return state.room
    if state.room.settings.undo:
        return state.room.with_racer(player, dead_at=seq)
    return close_run(state, player, Status.STUCK)


def bot_count(room: Room) -> int:
    """How many of the server's own bots are seated."""
    return sum(seat.strength is not None for seat in room.seats.values())


def unrecorded_bots(room: Room) -> dict[str, Strength]:
    """The bots whose run of this race has yet to be worked out."""
    if room.race.phase is Phase.FINISHED:
        return {}
    return {
        player: seat.strength
        for player, seat in room.seats.items()
        if seat.strength and player not in room.race.recordings
    }


def add_recording(state: State, deal: Deal, bot: str, recording: Recording) -> Room:
    room = state.room
    if room.race.deal != deal or bot not in unrecorded_bots(room):
        return room
    return room.with_race(recordings={**room.race.recordings, bot: recording})


def close_run(state: State, player: str, status: Status) -> Room:
    if not is_running(state, player):
        return state.room
    elapsed = max(state.now - state.room.race.starts_at, 0)
    return state.room.with_racer(player, closed=status, closed_ms=elapsed, warning=None)


def close_all_runs(state: State) -> Room:
    for player in state.room.race.racers:
        state = state.holding(close_run(state, player, Status.TIMED_OUT))
    return state.room


def _seat(room: Room, player: str, seat: Seat) -> Room:
    if len(room.seats) >= limits.SEATS:
        raise Refusal(ErrorCode.ROOM_FULL, f"All {limits.SEATS} seats in the room are taken.")
    return replace(room, seats={**room.seats, player: seat})


def _mark_as_bot(state: State, player: str) -> Room:
    """A run that a program takes over is a program's, whoever began it."""
    room = state.room.with_seat(player, kind=PlayerKind.BOT)
    return room.with_racer(player, kind=PlayerKind.BOT) if is_running(state, player) else room


def _unseat(state: State, player: str, reason: LeftReason) -> Room:
    room = close_run(state, player, Status.RESIGNED)
    if player not in room.race.racers:
        room = room.with_race(recordings=_without(room.race.recordings, player))
    departures = {**_without(room.departures, player), player: Departure(reason, state.now)}
    departures = dict(list(departures.items())[-_DEPARTURES_KEPT:])
    seats = _without(room.seats, player)
    points = {who: total for who, total in room.points.items() if who in seats or who in departures}
    return replace(room, seats=seats, departures=departures, points=points)


def _with_new_race(room: Room, race: Race) -> Room:
    # Ghosts ran the old deal.
    seats = {who: seat for who, seat in room.seats.items() if seat.kind is not PlayerKind.GHOST}
    return replace(room, race=race, seats=seats)


def _without(mapping: dict[str, _Value], key: str) -> dict[str, _Value]:
    return {other: value for other, value in mapping.items() if other != key}
