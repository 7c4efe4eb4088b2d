"""Who is in a room: entering and leaving it, and the host's say in that."""

from collections.abc import Mapping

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
from milligan_server.room import permits
from milligan_server.room.kinds import KINDS
from milligan_server.room.lifecycle import bot_count, close_run
from milligan_server.room.model import (
    NOT_ARRIVED,
    Actor,
    Person,
    Race,
    Racer,
    Room,
    Seat,
    Settings,
    State,
    Watcher,
)
from milligan_server.room.people import with_arrival, without
from milligan_server.room.permits import holds, require
from milligan_server.room.refusal import Refusal
from milligan_server.room.runs import is_running


def open_room(
    code: str,
    kind: RoomKind,
    roster: Mapping[str, PlayerKind],
    settings: Settings,
    race: Race,
    now: int,
) -> Room:
    """A lobby whose seats wait for the roster to `join`. The first of them is the host."""
    seats = {who: Seat(each, NOT_ARRIVED, offline_since=now) for who, each in roster.items()}
    people = dict.fromkeys(roster, Person(since=now))
    return Room(code, kind, next(iter(roster)), settings, race, now, people, seats)


def join(state: State, actor: Actor) -> Room:
    _require_welcome(state.room, actor.player)
    state = state.holding(with_arrival(state.room, actor.player, state.now))
    if actor.player in state.room.seats:
        return _return_to_seat(state, actor)
    had_a_seat = state.room.people[actor.player].left is LeftReason.LEFT
    if not had_a_seat and (refusal := KINDS[state.room.kind].refuses_strangers):
        raise Refusal(*refusal)
    return add_seat(state.room, actor.player, Seat(actor.kind, actor.visit))


def resume(state: State, actor: Actor) -> Room:
    """Join, unless the seat is in use on another device."""
    seat = state.room.seats.get(actor.player)
    if seat and seat.online and seat.visit and seat.visit.instance != actor.visit.instance:
        raise permits.replaced()
    return join(state, actor)


def watch(state: State, actor: Actor) -> Room:
    room, visit = state.room, actor.visit
    if not (kind := KINDS[room.kind]).watchable:
        raise Refusal(ErrorCode.FORBIDDEN, f"A {kind.noun} cannot be watched.")
    _require_welcome(room, actor.player)
    if visit.id not in room.watchers and len(room.watchers) >= limits.WATCHERS:
        raise Refusal(ErrorCode.ROOM_FULL, f"The room already has {limits.WATCHERS} watchers.")
    room = with_arrival(room, actor.player, state.now)
    return replace(room, watchers={**room.watchers, visit.id: Watcher(actor.player, visit.process)})


def disconnect(state: State, actor: Actor) -> Room:
    room = state.room
    if actor.visit.id in room.watchers:
        return replace(room, watchers=without(room.watchers, actor.visit.id))
    seat = room.seats.get(actor.player)
    if seat and seat.online and holds(seat, actor.visit):
        return room.with_seat(actor.player, offline_since=state.now)
    return room


def leave(state: State, actor: Actor) -> Room:
    if actor.visit.id in state.room.watchers:
        return disconnect(state, actor)
    if actor.player not in state.room.seats:
        return state.room
    require(state, actor, permits.LEAVE)
    return _unseat(state, actor.player, LeftReason.LEFT, cut_by=None)


def set_ready(state: State, actor: Actor, ready: bool) -> Room:
    require(state, actor, permits.READY)
    return state.room.with_seat(actor.player, ready=ready)


def add_bot(state: State, actor: Actor, bot: str, strength: Strength) -> Room:
    require(state, actor, permits.ADD_BOT)
    return seat_bot(state.room, bot, strength, state.now)


def seat_bot(room: Room, bot: str, strength: Strength, now: int) -> Room:
    if bot_count(room) >= limits.BOTS:
        raise Refusal(ErrorCode.ROOM_FULL, f"A room takes {limits.BOTS} bots at most.")
    room = with_arrival(room, bot, now, name=f"{strength.title()} bot")
    return add_seat(room, bot, Seat(PlayerKind.BOT, ready=True, strength=strength))


def add_seat(room: Room, player: str, seat: Seat) -> Room:
    kind = KINDS[room.kind]
    if kind.gathers_ms and room.race.phase is not Phase.LOBBY:
        raise Refusal(ErrorCode.ROOM_FULL, f"That {kind.noun} has begun; you can still watch it.")
    if len(room.seats) >= kind.seats:
        raise Refusal(ErrorCode.ROOM_FULL, f"All {kind.seats} seats in the room are taken.")
    return replace(room, seats={**room.seats, player: seat})


def remove(state: State, actor: Actor, player: str) -> Room:
    """Also somebody who has only looked in, since they could come back to talk."""
    require(state, actor, permits.REMOVE)
    room = state.room
    if player == actor.player:
        raise Refusal(ErrorCode.BAD_MESSAGE, "To give up your own seat, leave the room.")
    if player not in room.people or _was_removed(room, player):
        raise _no_such_player()
    if player == room.lent_by:
        raise Refusal(ErrorCode.FORBIDDEN, "This is their room; you are host until they are back.")
    return _put_out(state, player, LeftReason.REMOVED, cut_by=actor.player)


def expel_banned(state: State) -> Room:
    room = state.room
    for player in (player for player, profile in state.profiles.items() if profile.banned):
        if player in room.seats or any(each.player == player for each in room.watchers.values()):
            room = _put_out(state.holding(room), player, LeftReason.BANNED, cut_by="")
        if player in room.race.racers and room.race.phase in permits.UNDER_WAY:
            room = room.with_racer(player, banned=True)
    return room


def readmit(state: State, actor: Actor, player: str) -> Room:
    require(state, actor, permits.READMIT)
    if not _was_removed(state.room, player):
        raise Refusal(ErrorCode.NO_SUCH_PLAYER, "That player was not removed from this room.")
    return state.room.with_person(player, left=None)


def hand_over(state: State, actor: Actor, player: str) -> Room:
    require(state, actor, permits.HAND_OVER)
    if (seat := state.room.seats.get(player)) is None:
        raise _no_such_player()
    if seat.visit is None or not seat.online:
        raise Refusal(ErrorCode.FORBIDDEN, "Only a player who is online can be the host.")
    if is_running(state, actor.player):  # Or a friend could end a race that the host is losing.
        raise Refusal(ErrorCode.WRONG_PHASE, "Finish your own game before you hand the room over.")
    return replace(state.room, host=player)


def _was_removed(room: Room, player: str) -> bool:
    return player in room.people and room.people[player].left is LeftReason.REMOVED


def _require_welcome(room: Room, player: str) -> None:
    if _was_removed(room, player):
        raise Refusal(ErrorCode.FORBIDDEN, "The host removed you from this room.")


def _no_such_player() -> Refusal:
    return Refusal(ErrorCode.NO_SUCH_PLAYER, "That player is not in this room.")


def _return_to_seat(state: State, actor: Actor) -> Room:
    player, race = actor.player, state.room.race
    # A seat that a program takes over is a program's, whoever had it first.
    kind = PlayerKind.BOT if actor.kind is PlayerKind.BOT else state.room.seats[player].kind
    room = state.room.with_seat(player, kind=kind, visit=actor.visit, offline_since=None)
    in_countdown = race.phase is Phase.COUNTDOWN
    if is_running(state, player):
        racer = race.racers[player]
        if in_countdown or racer.absent:
            return room.with_racer(player, kind=kind, absent=False)
        return room.with_racer(player, taken_over=racer.taken_over or kind is not racer.kind)
    if in_countdown and player in race.expected and player not in race.racers:
        return room.with_race(racers={**race.racers, player: Racer(kind)})
    return room


def _put_out(state: State, player: str, reason: LeftReason, *, cut_by: str) -> Room:
    room = _unseat(state, player, reason, cut_by=cut_by)
    watchers = {visit: each for visit, each in room.watchers.items() if each.player != player}
    return replace(room, watchers=watchers)


def _unseat(state: State, player: str, reason: LeftReason, *, cut_by: str | None) -> Room:
    room = close_run(state, player, Status.RESIGNED, cut_by=cut_by)
    if player not in room.race.racers:
        room = room.with_race(playbacks=without(room.race.playbacks, player))
    room = replace(room, seats=without(room.seats, player))
    return room.with_person(player, left=reason, left_at=state.now)
