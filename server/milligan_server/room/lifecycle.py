"""What people can do to a race. Seats are in `seating`, and what time does is in `deadlines`.

    lobby --start--> countdown --(time)--> racing --(all ended, or time)--> finished
      ^                                                                        |
      +-------------------------------- rematch -------------------------------+

Every transition takes a `State` and returns the next `Room`, or raises `Refusal`. They keep these
invariants:

- A race that you never saw is not yours: whoever stops before seeing a card is withdrawn from it.
- Any other racer outlasts their seat, so leavers are ranked.
- Only `leave`, `resign`, the host and the server close a run. A disconnect never does.
- A closed run never reopens, and a race's deal never changes: a new deal is a new race.
- No transition ranks. Moves are stored without the room's revision, so one could slip in before
  the commit that closes a run; `deadlines.advance` ranks on a later look, when none can.
"""

from collections.abc import Iterable

from msgspec.structs import replace

from milligan_protocol.vocabulary import ErrorCode, Phase, PlayerKind, Status, Strength
from milligan_server.room import permits
from milligan_server.room.model import (
    Actor,
    Cut,
    Deal,
    Playback,
    Race,
    Racer,
    Room,
    Series,
    Settings,
    State,
)
from milligan_server.room.people import without
from milligan_server.room.permits import require, require_race
from milligan_server.room.refusal import Refusal
from milligan_server.room.runs import is_running, tally


def configure(state: State, actor: Actor, settings: Settings, race: Race | None = None) -> Room:
    require(state, actor, permits.CONFIGURE)
    old, room = state.room.settings, replace(state.room, settings=settings)
    same_terms = (settings.undo, settings.time_limit) == (old.undo, old.time_limit)
    if room.race.origin.challenge and race is None and not same_terms:
        raise Refusal(ErrorCode.FORBIDDEN, "A challenge keeps its race's time limit and undo rule.")
    return room if race is None else _with_new_race(room, race)


def start(state: State, actor: Actor) -> Room:
    if state.room.series.rounds_left and state.room.race.phase is Phase.FINISHED:
        require(state, actor, permits.NEXT_ROUND)
        return replace(state.room, begins_at=state.now).with_series(held=False)
    require(state, actor, permits.START)
    room = state.room.with_seat(actor.player, offline_since=None)
    if rounds := room.settings.rounds:
        room = replace(room, series=Series(rounds, room.race.id, state.now)).with_race(number=1)
    return begin_countdown(room, state.now)


def begin_countdown(room: Room, now: int) -> Room:
    online = [player for player, seat in room.seats.items() if seat.online]
    room = room.with_race(expected=tuple(player for player in room.seats if player not in online))
    return line_up(room, online, now)


def line_up(room: Room, players: Iterable[str], called_at: int) -> Room:
    """Begin the countdown of a race between these seated players."""
    seats = {player: room.seats[player] for player in players}
    starts_at = called_at + 1000 * room.settings.countdown
    return room.with_race(
        phase=Phase.COUNTDOWN,
        racers={who: Racer(seat.kind, recorded=seat.visit is None) for who, seat in seats.items()},
        called_at=called_at,
        starts_at=starts_at,
        ends_at=starts_at + 1000 * room.settings.time_limit,
    )


def resign(state: State, actor: Actor, race: str | None = None) -> Room:
    require_race(state.room, race)
    require(state, actor, permits.RESIGN)
    if actor.player not in state.room.race.racers:
        raise Refusal(ErrorCode.WRONG_PHASE, "You are not in this race.")
    return close_run(state, actor.player, Status.RESIGNED)


def end(state: State, actor: Actor, race: str | None = None) -> Room:
    require_race(state.room, race)
    require(state, actor, permits.END)
    return close_all_runs(state, by=actor.player)


def hold(state: State, actor: Actor, held: bool) -> Room:
    _require_night(state, actor)
    return state.room.with_series(held=held)


def end_night(state: State, actor: Actor) -> Room:
    _require_night(state, actor)
    room = close_all_runs(state, by=actor.player)
    race = room.race
    counts = race.phase is Phase.RACING and any(not each.recorded for each in race.racers.values())
    return room.with_series(rounds=room.series.played + counts, next_race=None)


def rematch(state: State, actor: Actor, race: Race) -> Room:
    require(state, actor, permits.REMATCH)
    room = state.room
    if room.series.rounds_left:
        raise Refusal(
            ErrorCode.WRONG_PHASE, "The night has more rounds; they follow by themselves."
        )
    return next_lobby(replace(room, series=Series()) if room.series.is_night else room, race)


def next_lobby(room: Room, race: Race) -> Room:
    seats = {player: replace(seat, ready=seat.visit is None) for player, seat in room.seats.items()}
    return _with_new_race(replace(room, seats=seats), race)


def mark_hinted(state: State, actor: Actor) -> Room:
    running = is_running(state, actor.player)
    return state.room.with_racer(actor.player, hinted=True) if running else state.room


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
        if seat.strength and player not in room.race.playbacks
    }


def add_playback(state: State, deal: Deal, bot: str, playback: Playback) -> Room:
    room = state.room
    if room.race.deal != deal or bot not in unrecorded_bots(room):
        return room
    return room.with_race(playbacks={**room.race.playbacks, bot: playback})


def close_run(state: State, player: str, status: Status, *, cut_by: str | None = None) -> Room:
    race = state.room.race
    if not is_running(state, player):
        return state.room
    if race.phase is Phase.COUNTDOWN or race.racers[player].absent:
        expected = tuple(who for who in race.expected if who != player)
        return state.room.with_race(racers=without(race.racers, player), expected=expected)
    cut = None
    if cut_by is not None:
        ahead = cut_by in race.racers and tally(state, player).mark > tally(state, cut_by).mark
        cut = Cut(cut_by, while_ahead=ahead)
    elapsed = max(state.now - race.starts_at, 0)
    return state.room.with_racer(player, closed=status, closed_ms=elapsed, warning=None, cut=cut)


def close_all_runs(state: State, *, by: str = "") -> Room:
    for player in state.room.race.racers:
        state = state.holding(close_run(state, player, Status.TIMED_OUT, cut_by=by))
    return state.room


def _require_night(state: State, actor: Actor) -> None:
    require(state, actor, permits.RUN_THE_NIGHT)
    if not state.room.series.rounds_left:
        raise Refusal(ErrorCode.WRONG_PHASE, "No night is under way.")


def _with_new_race(room: Room, race: Race) -> Room:
    # Ghosts ran the old deal.
    ghosts = {who for who in room.people if who.startswith(PlayerKind.GHOST)}
    return replace(
        room,
        race=replace(race, number=room.series.played + 1),
        seats={who: seat for who, seat in room.seats.items() if who not in ghosts},
        people={who: person for who, person in room.people.items() if who not in ghosts},
    )
