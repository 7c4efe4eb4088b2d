"""What time does to a room. Deadlines are data: any process can `advance` a room that is due."""

from collections.abc import Set
from functools import partial
from typing import Final

from msgspec.structs import replace

from milligan_protocol.vocabulary import Phase, PlayerKind, Status
from milligan_server.room.host import host_passes_at, settle_host
from milligan_server.room.kinds import KINDS
from milligan_server.room.lifecycle import close_all_runs, close_run, unrecorded_bots
from milligan_server.room.model import IdleWarning, Room, State
from milligan_server.room.outages import was_abandoned
from milligan_server.room.people import with_profiles_taken_in
from milligan_server.room.permits import UNDER_WAY
from milligan_server.room.runs import is_running, tally
from milligan_server.room.schedule import keep_schedule, needs_deal
from milligan_server.room.seating import expel_banned
from milligan_server.room.series import with_points

IDLE_MS: Final = 180_000
WARNING_MS: Final = 30_000
# If a bot's run or a round's deal is still missing after this long, its process may have died.
WORK_PATIENCE_MS: Final = 10_000
# A room with somebody online is kept this many times longer than an empty one.
OCCUPIED_FACTOR: Final = 12


def advance(state: State, lapsed: Set[str] = frozenset()) -> Room:
    """Apply the next thing that is due. `lapsed` names server processes that have died."""
    race = state.room.race
    # Each of these may close runs, and until that is stored a move could still slip in.
    for step in (partial(_drop_visits, lapsed=lapsed), settle, _abandon, _apply_grace):
        if (room := step(state)) != state.room:
            return room
    if race.phase is Phase.COUNTDOWN and state.now >= race.starts_at:
        return _deal(state)
    if race.phase in UNDER_WAY and _is_over(state):
        return keep_schedule(state.holding(_finish(state)))
    if race.phase is Phase.RACING:
        return _retire_idle_racers(state)
    return keep_schedule(state)


def settle(state: State) -> Room:
    """What follows at once from who is in a room, after any change."""
    state = state.holding(expel_banned(state))
    state = state.holding(with_profiles_taken_in(state))
    return settle_host(state)


def due_at(state: State) -> int | None:
    """When `advance` may next have work, unless something else happens first."""
    room, race = state.room, state.room.race
    deadlines = [host_passes_at(state)]
    if unrecorded_bots(room) or needs_deal(room):
        deadlines.append(room.touched_at + WORK_PATIENCE_MS)
    if not needs_deal(room):
        deadlines.append(room.begins_at)
    if race.phase in UNDER_WAY:
        deadlines.append(state.now if _is_over(state) else race.ends_at)
    if race.phase is Phase.COUNTDOWN:
        deadlines.append(race.starts_at)
    if race.phase is Phase.RACING and _someone_is_waiting(state):
        deadlines += (_idle_deadline(state, player) for player in _live_runners(state))
    return min((deadline for deadline in deadlines if deadline is not None), default=None)


def expires_at(room: Room, idle_ms: int) -> int | None:
    """When an idle room is deleted. A race under way always gets its result first."""
    if room.race.phase in UNDER_WAY or room.begins_at:
        return None
    expiry = room.touched_at + idle_ms * (OCCUPIED_FACTOR if room.processes() else 1)
    return max(expiry, room.race.ends_at) if KINDS[room.kind].kept_until_time_limit else expiry


def _drop_visits(state: State, lapsed: Set[str]) -> Room:
    room = state.room
    if not lapsed:
        return room
    for player, seat in room.seats.items():
        if seat.online and seat.visit and seat.visit.process in lapsed:
            room = room.with_seat(player, offline_since=state.now)
    watchers = {visit: each for visit, each in room.watchers.items() if each.process not in lapsed}
    return replace(room, watchers=watchers)


def _abandon(state: State) -> Room:
    return close_all_runs(state) if was_abandoned(state.room.race) else state.room


def _deal(state: State) -> Room:
    room = state.room.with_race(phase=Phase.RACING)
    for player in room.race.racers.keys() & room.seats.keys():
        gone_at = room.seats[player].offline_since
        if gone_at is not None and gone_at < room.race.starts_at:
            room = room.with_racer(player, absent=True)
    return room


def _apply_grace(state: State) -> Room:
    """Bring the end forward once a person has won."""
    room, race = state.room, state.room.race
    if race.phase not in UNDER_WAY or room.settings.grace is None:
        return room
    people = (who for who, racer in race.racers.items() if racer.shown_kind is PlayerKind.HUMAN)
    wins = [run.ms for who in people if (run := tally(state, who)).status is Status.WON]
    if not wins:
        return room
    grace_ends_at = race.starts_at + min(wins) + 1000 * room.settings.grace
    return room.with_race(ends_at=min(race.ends_at, grace_ends_at))


def _present_racers(state: State) -> list[str]:
    """The people and programs who have seen the cards, or are about to."""
    racers = state.room.race.racers.items()
    return [who for who, racer in racers if not racer.recorded and not racer.absent]


def _live_runners(state: State) -> list[str]:
    return [player for player in _present_racers(state) if is_running(state, player)]


def _is_over(state: State) -> bool:
    """The absent are waited for only if nobody else is there."""
    if _present_racers(state):
        return not _live_runners(state) and not unrecorded_bots(state.room)
    racers = state.room.race.racers.items()
    return not any(racer.absent and is_running(state, who) for who, racer in racers)


def _finish(state: State) -> Room:
    if not _present_racers(state):
        return state.room.with_race(phase=Phase.FINISHED, racers={})
    present = {who: racer for who, racer in state.room.race.racers.items() if not racer.absent}
    state = state.holding(state.room.with_race(racers=present))
    over = state.holding(state.room.with_race(phase=Phase.FINISHED))
    final = {}
    for player in state.room.race.racers:
        so_far, run = tally(state, player).score, tally(over, player)
        final[player] = run if run.score == so_far else replace(run, played_on_from=so_far)
    return with_points(over.room.with_race(final=final))


def _someone_is_waiting(state: State) -> bool:
    return any(
        seat.kind is PlayerKind.HUMAN and seat.online and tally(state, player).ended
        for player, seat in state.room.seats.items()
    )


def _idle_at(state: State, player: str) -> int:
    return state.room.race.starts_at + state.head(player).moved_ms + IDLE_MS


def _idle_deadline(state: State, player: str) -> int:
    """When a racer is to be warned or, once warned, retired."""
    return tally(state, player).retire_at or _idle_at(state, player)


def _retire_idle_racers(state: State) -> Room:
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
