"""Rooms that begin a race by themselves: a quick match in its lobby, a night between rounds.

`begins_at` is set while such a room has somebody in it to wait for. If everyone has gone when it
comes, nothing begins, and the wait starts again with the next arrival.
"""

from msgspec.structs import replace

from milligan_protocol.vocabulary import Phase
from milligan_server.room import lifecycle, seating
from milligan_server.room.kinds import KINDS
from milligan_server.room.model import Room, State


def keep_schedule(state: State) -> Room:
    room, present = state.room, state.room.present()
    wait_ms = _wait_ms(room)
    if room.begins_at is None:
        return replace(room, begins_at=state.now + wait_ms) if wait_ms and present else room
    kind = KINDS[room.kind]
    full = kind.gathers_ms and len(present) >= kind.seats
    if wait_ms and state.now < room.begins_at and not full:
        return room
    if not wait_ms or not present:
        return replace(room, begins_at=None)
    return room if needs_deal(room) else _begin(room, state.now)


def needs_deal(room: Room) -> bool:
    """Whether a round is to follow this one, and has yet to be dealt."""
    rounds_to_come = room.series.rounds_left - (room.race.phase is not Phase.FINISHED)
    return rounds_to_come > 0 and room.series.next_race is None


def _wait_ms(room: Room) -> int | None:
    if room.race.phase is Phase.LOBBY:
        return KINDS[room.kind].gathers_ms
    if room.race.phase is Phase.FINISHED and room.series.rounds_left and not room.series.held:
        return 1000 * room.settings.pause
    return None


def _begin(room: Room, now: int) -> Room:
    if race := room.series.next_race:
        room = lifecycle.next_lobby(room.with_series(next_race=None), race)
    free_seats = KINDS[room.kind].seats - len(room.seats)
    wanted = max(len(room.stand_ins) + 1 - len(room.present()), 0)
    for number, strength in enumerate(room.stand_ins[: min(wanted, free_seats)], start=1):
        room = seating.seat_bot(room, f"bot-{number}", strength, now)
    return lifecycle.begin_countdown(replace(room, begins_at=None), now)
