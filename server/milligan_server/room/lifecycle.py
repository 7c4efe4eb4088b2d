"""What people can do to a room. What time does to it is in `deadlines`.

    lobby --start--> countdown --(time)--> racing --(all ended, or time)--> finished
      ^                                                                        |
      +-------------------------------- rematch -------------------------------+

Every transition takes a `State` and returns the next `Room`, or raises `Refusal`. They keep these
invariants:

- Only a seat's newest link may act for it.
- The racers are fixed when the countdown ends. A racer outlasts its seat, so leavers are ranked.
- Only `leave`, `resign` and the host close a run. A disconnect never does.
- A closed run never reopens, and a race's deal never changes: a new deal is a new race.
- No transition ranks. Moves are stored without the room's revision, so one could slip in before
  the commit that closes a run; `deadlines.advance` ranks on a later look, when none can.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Final, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from milligan_protocol import limits
from milligan_protocol.names import shown
from milligan_protocol.vocabulary import (
    ErrorCode,
    LeftReason,
    Phase,
    PlayerKind,
    RaceFormat,
    RoomKind,
    Status,
    Strength,
)
from milligan_server.room.formats import can_play, require_format
from milligan_server.room.kinds import KINDS
from milligan_server.room.model import (
    NOT_ARRIVED,
    Actor,
    Deal,
    Departure,
    Link,
    Night,
    Playback,
    Race,
    Racer,
    Room,
    Seat,
    Settings,
    State,
)
from milligan_server.room.refusal import Refusal
from milligan_server.room.runs import is_running

_Value = TypeVar("_Value")
_Named = TypeVar("_Named", bound=Struct)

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
    if seat is None or actor.link.id in room.watchers:
        raise Refusal(ErrorCode.WRONG_PHASE, "You have no seat in this room.")
    if not holds(seat, actor.link):
        raise replaced()


def require_race(room: Room, race: str | None) -> None:
    """A request that names its race may have been delayed into the next one."""
    if race not in (None, room.race.id):
        raise Refusal(ErrorCode.WRONG_PHASE, "That was meant for another race than this room's.")


def holds(seat: Seat, link: Link) -> bool:
    return seat.link is not None and seat.link.id == link.id


def replaced() -> Refusal:
    return Refusal(ErrorCode.REPLACED, "You joined this room from somewhere else.")


def reserved_seat(name: str, kind: PlayerKind, now: int, formats: tuple[str, ...] = ()) -> Seat:
    """A seat that waits for its player to `join`."""
    return Seat(name, kind, NOT_ARRIVED, offline_since=now, formats=formats)


def open_room(
    code: str, kind: RoomKind, roster: Mapping[str, Seat], settings: Settings, race: Race, now: int
) -> Room:
    """A lobby with a seat for everyone on the roster. The first of them is the host."""
    return Room(code, kind, next(iter(roster)), settings, race, now, seats=dict(roster))


def join(state: State, actor: Actor) -> Room:
    room = state.room
    require_format(actor.formats, room.race.deal.format)
    if actor.player in room.seats:
        return _return_to_seat(state, actor)
    departure = room.departures.get(actor.player)
    if departure and departure.reason is LeftReason.REMOVED:
        raise Refusal(ErrorCode.FORBIDDEN, "The host removed you from this room.")
    if not departure and (refusal := KINDS[room.kind].refuses_strangers):
        raise Refusal(*refusal)
    seat = Seat(actor.name, actor.kind, actor.link, formats=actor.formats)
    return add_seat(room, actor.player, seat)


def watch(state: State, actor: Actor) -> Room:
    room = state.room
    if not (kind := KINDS[room.kind]).watchable:
        raise Refusal(ErrorCode.FORBIDDEN, f"A {kind.noun} cannot be watched.")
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
    if race is None:
        return room
    require_everyone_can_play(room, race.deal.format)
    return _with_new_race(room, replace(race, number=room.race.number))


def require_everyone_can_play(room: Room, race_format: RaceFormat) -> None:
    for seat in room.seats.values():
        if seat.link and not can_play(seat.formats, race_format):
            raise Refusal(
                ErrorCode.FORBIDDEN,
                f"{shown(seat.name)} has a client that cannot play a {race_format}; "
                "they need to upgrade it first.",
            )


def add_bot(state: State, actor: Actor, bot: str, strength: Strength) -> Room:
    require(state, actor, ADD_BOT)
    return seat_bot(state.room, bot, strength)


def seat_bot(room: Room, bot: str, strength: Strength) -> Room:
    if bot_count(room) >= limits.BOTS:
        raise Refusal(ErrorCode.ROOM_FULL, f"A room takes {limits.BOTS} bots at most.")
    seat = Seat(f"{strength.title()} bot", PlayerKind.BOT, ready=True, strength=strength)
    return add_seat(room, bot, seat)


def add_ghost(room: Room, ghost: str, name: str, recording: Playback) -> Room:
    room = add_seat(room, ghost, Seat(name, PlayerKind.GHOST, ready=True))
    return room.with_race(recordings={**room.race.recordings, ghost: recording})


def remove(state: State, actor: Actor, player: str) -> Room:
    require(state, actor, REMOVE)
    if player == actor.player:
        raise Refusal(ErrorCode.BAD_MESSAGE, "To give up your own seat, leave the room.")
    _seat_of(state.room, player)
    if player == state.room.lent_by:
        raise Refusal(ErrorCode.FORBIDDEN, "This is their room; you are host until they are back.")
    return _unseat(state, player, LeftReason.REMOVED)


def expel(state: State, player: str) -> Room:
    """On the operator's word."""
    return _unseat(state, player, LeftReason.REMOVED) if player in state.room.seats else state.room


def readmit(state: State, actor: Actor, player: str) -> Room:
    require(state, actor, READMIT)
    room = state.room
    departure = room.departures.get(player)
    if departure is None or departure.reason is not LeftReason.REMOVED:
        raise Refusal(ErrorCode.NO_SUCH_PLAYER, "That player was not removed from this room.")
    forgiven = replace(departure, reason=LeftReason.LEFT)
    return replace(room, departures={**room.departures, player: forgiven})


def hand_over(state: State, actor: Actor, player: str) -> Room:
    require(state, actor, HAND_OVER)
    seat = _seat_of(state.room, player)
    if seat.link is None or not seat.online:
        raise Refusal(ErrorCode.FORBIDDEN, "Only a player who is online can be the host.")
    return replace(state.room, host=player)


def start(state: State, actor: Actor) -> Room:
    night = state.room.night
    if night and not night.over and state.room.race.phase is Phase.FINISHED:
        require(state, actor, NEXT_ROUND)
        return replace(state.room, begins_at=state.now).with_night(held=False)
    require(state, actor, START)
    room = state.room.with_seat(actor.player, offline_since=None)
    if rounds := room.settings.rounds:
        room = replace(room, night=Night(state.now, rounds), points={}).with_race(number=1)
    return begin_countdown(room, state.now)


def begin_countdown(room: Room, now: int) -> Room:
    online = [player for player, seat in room.seats.items() if seat.online]
    room = room.with_race(expected=tuple(player for player in room.seats if player not in online))
    return line_up(room, online, starts_at=now + 1000 * room.settings.countdown)


def line_up(room: Room, players: Iterable[str], *, starts_at: int) -> Room:
    """Begin the countdown of a race between these seated players."""
    seats = {player: room.seats[player] for player in players}
    racers = {
        player: Racer(seat.name, seat.kind, recorded=seat.link is None)
        for player, seat in seats.items()
    }
    ends_at = starts_at + 1000 * room.settings.time_limit
    return room.with_race(
        phase=Phase.COUNTDOWN, racers=racers, starts_at=starts_at, ends_at=ends_at
    )


def resign(state: State, actor: Actor, race: str | None = None) -> Room:
    require_race(state.room, race)
    require(state, actor, RESIGN)
    if actor.player not in state.room.race.racers:
        raise Refusal(ErrorCode.WRONG_PHASE, "You are not in this race.")
    return close_run(state, actor.player, Status.RESIGNED)


def end(state: State, actor: Actor, race: str | None = None) -> Room:
    require_race(state.room, race)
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
    if room.night is None:
        return next_lobby(room, race)
    if not room.night.over:
        raise Refusal(
            ErrorCode.WRONG_PHASE, "The night has more rounds; they follow by themselves."
        )
    return next_lobby(replace(room, night=None, points={}), race)


def next_lobby(room: Room, race: Race) -> Room:
    seats = {player: replace(seat, ready=seat.link is None) for player, seat in room.seats.items()}
    return _with_new_race(replace(room, seats=seats), replace(race, number=room.race.number + 1))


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
    """The bots whose run of this race has yet to be worked out. A deserted lobby needs none."""
    if room.race.phase is Phase.FINISHED or (room.race.phase is Phase.LOBBY and not room.present()):
        return {}
    return {
        player: seat.strength
        for player, seat in room.seats.items()
        if seat.strength and player not in room.race.recordings
    }


def add_recording(state: State, deal: Deal, bot: str, recording: Playback) -> Room:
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
        if is_running(state, player):
            room = close_run(state, player, Status.TIMED_OUT)
            state = state.holding(room.with_racer(player, stopped=True))
    return state.room


def rename(state: State, player: str, name: str) -> Room:
    room = rename_racer(state.room, player, name)
    return room.with_seat(player, name=name) if player in room.seats else room


def rename_racer(room: Room, player: str, name: str) -> Room:
    """Wherever the room names a player, other than on their seat."""
    room = replace(room, departures=_renamed(room.departures, player, name))
    if room.night:
        room = room.with_night(entrants=_renamed(room.night.entrants, player, name))
    return room.with_race(racers=_renamed(room.race.racers, player, name))


def _renamed(named: dict[str, _Named], player: str, name: str) -> dict[str, _Named]:
    return {who: replace(it, name=name) if who == player else it for who, it in named.items()}


def _seat_of(room: Room, player: str) -> Seat:
    if player not in room.seats:
        raise Refusal(ErrorCode.NO_SUCH_PLAYER, "That player is not in this room.")
    return room.seats[player]


def add_seat(room: Room, player: str, seat: Seat) -> Room:
    kind = KINDS[room.kind]
    if kind.gathers_ms and room.race.phase is not Phase.LOBBY:
        raise Refusal(ErrorCode.ROOM_FULL, f"That {kind.noun} has begun; you can still watch it.")
    if len(room.seats) >= kind.seats:
        raise Refusal(ErrorCode.ROOM_FULL, f"All {kind.seats} seats in the room are taken.")
    return replace(room, seats={**room.seats, player: seat})


def _return_to_seat(state: State, actor: Actor) -> Room:
    player, race = actor.player, state.room.race
    # A run that a program takes over is a program's, whoever began it.
    kind = PlayerKind.BOT if actor.kind is PlayerKind.BOT else state.room.seats[player].kind
    room = state.room.with_seat(
        player,
        name=actor.name,
        kind=kind,
        link=actor.link,
        offline_since=None,
        formats=actor.formats,
    )
    if is_running(state, player):
        return room.with_racer(player, name=actor.name, kind=kind)
    in_time = race.phase is Phase.COUNTDOWN and state.now < race.starts_at
    if in_time and player in race.expected and player not in race.racers:
        return room.with_race(racers={**race.racers, player: Racer(actor.name, kind)})
    return room


def _unseat(state: State, player: str, reason: LeftReason) -> Room:
    room = close_run(state, player, Status.RESIGNED)
    if player not in room.race.racers:
        room = room.with_race(recordings=_without(room.race.recordings, player))
    seat = room.seats[player]
    departure = Departure(reason, state.now, seat.name if seat.link else "")
    departures = {**_without(room.departures, player), player: departure}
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
