"""What time does to a room. Deadlines are data: any process can `advance` a room that is due."""

from collections.abc import Set
from typing import Final

from msgspec.structs import replace

from milligan_protocol.vocabulary import Phase, PlayerKind, RoomKind, Status
from milligan_server.race.lifecycle import UNDER_WAY, close_run, unrecorded_bots
from milligan_server.race.model import IdleWarning, Room, State
from milligan_server.race.runs import is_running, placings, tally

HOST_GRACE_MS: Final = 30_000
IDLE_MS: Final = 180_000
WARNING_MS: Final = 30_000
# If a bot's run is still missing after this long, whoever was working on it may have died.
RECORDING_GRACE_MS: Final = 10_000
# A room with somebody online is kept this many times longer than an empty one.
OCCUPIED_FACTOR: Final = 12


def advance(state: State, lapsed: Set[str] = frozenset()) -> Room:
    """Apply everything that is due. `lapsed` names server processes that have died."""
    state = state.holding(_drop_links(state, lapsed))
    state = state.holding(pass_host(state))
    race = state.room.race
    if race.phase in UNDER_WAY and _is_over(state):
        return _finish(state)
    if race.phase is Phase.COUNTDOWN and state.now >= race.starts_at:
        return state.room.with_race(phase=Phase.RACING)
    if race.phase is Phase.RACING:
        return _hurry_idlers(state)
    return state.room


def due_at(state: State) -> int | None:
    """When `advance` may next have work, unless something else happens first."""
    room, race = state.room, state.room.race
    deadlines = [_host_passes_at(state)]
    if unrecorded_bots(room):
        deadlines.append(room.touched_at + RECORDING_GRACE_MS)
    if race.phase in UNDER_WAY:
        deadlines.append(state.now if _is_over(state) else race.ends_at)
    if race.phase is Phase.COUNTDOWN:
        deadlines.append(race.starts_at)
    if race.phase is Phase.RACING and _someone_is_waiting(state):
        deadlines += (_hurried_at(state, player) for player in _live_runners(state))
    return min((deadline for deadline in deadlines if deadline is not None), default=None)


def expires_at(room: Room, idle_ms: int) -> int | None:
    """When an idle room is deleted. A race under way always gets its result first."""
    if room.race.phase in UNDER_WAY:
        return None
    expiry = room.touched_at + idle_ms * (OCCUPIED_FACTOR if room.processes() else 1)
    # While a daily's clock could be running, its room is the proof that the attempt was made.
    return max(expiry, room.race.ends_at) if room.kind is RoomKind.DAILY else expiry


def _drop_links(state: State, lapsed: Set[str]) -> Room:
    room = state.room
    if not lapsed:
        return room
    for player, seat in room.seats.items():
        if seat.online and seat.link and seat.link.process in lapsed:
            room = room.with_seat(player, offline_since=state.now)
    watchers = {link: process for link, process in room.watchers.items() if process not in lapsed}
    return replace(room, watchers=watchers)


def _heir(room: Room) -> str | None:
    """Who would be host next: people before programs, the online first, then by arrival."""
    candidates = [
        (not seat.online, seat.kind is not PlayerKind.HUMAN, arrival, player)
        for arrival, (player, seat) in enumerate(room.seats.items())
        if seat.link and player != room.host
    ]
    return min(candidates)[-1] if candidates else None


def _host_passes_at(state: State) -> int | None:
    room = state.room
    host = room.seats.get(room.host)
    if (host and host.offline_since is None) or (heir := _heir(room)) is None:
        return None
    if host is None or host.offline_since is None:
        return state.now
    return host.offline_since + HOST_GRACE_MS if room.seats[heir].online else None


def pass_host(state: State) -> Room:
    passes_at = _host_passes_at(state)
    if passes_at is None or state.now < passes_at:
        return state.room
    return replace(state.room, host=_heir(state.room))


def _live_runners(state: State) -> list[str]:
    racers = state.room.race.racers.items()
    return [who for who, racer in racers if not racer.recorded and is_running(state, who)]


def _is_over(state: State) -> bool:
    return not _live_runners(state) and not unrecorded_bots(state.room)


def _finish(state: State) -> Room:
    over = state.holding(state.room.with_race(phase=Phase.FINISHED))
    final = {player: tally(over, player) for player in over.room.race.racers}
    room = over.room.with_race(final=final)
    points = dict(room.points)
    for placing in placings(room.race):
        points[placing.player] = points.get(placing.player, 0) + placing.points
    return replace(room, points=points)


def _someone_is_waiting(state: State) -> bool:
    return any(
        seat.kind is PlayerKind.HUMAN and seat.online and tally(state, player).ended
        for player, seat in state.room.seats.items()
    )


def _idle_at(state: State, player: str) -> int:
    return state.room.race.starts_at + state.head(player).moved_ms + IDLE_MS


def _hurried_at(state: State, player: str) -> int:
    return tally(state, player).retire_at or _idle_at(state, player)


def _hurry_idlers(state: State) -> Room:
    """Warn, then retire, racers who keep a finished person waiting. Offline players are idle."""
    waiting = _someone_is_waiting(state)
    for player in _live_runners(state):
        room = state.room
        retire_at = tally(state, player).retire_at
        if not waiting or state.now < _idle_at(state, player):
            if room.race.racers[player].warning:
                room = room.with_racer(player, warning=None)
        elif retire_at is None:
            warning = IdleWarning(state.head(player).seq, state.now + WARNING_MS)
            room = room.with_racer(player, warning=warning)
        elif state.now >= retire_at:
            room = close_run(state, player, Status.TIMED_OUT)
        state = state.holding(room)
    return state.room
