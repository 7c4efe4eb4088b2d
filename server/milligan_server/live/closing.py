"""Closing a room on the operator's word."""

import contextlib

from milligan_server.live.rooms import Rooms, no_such_room
from milligan_server.room import lifecycle
from milligan_server.room.model import Room, State
from milligan_server.room.permits import UNDER_WAY
from milligan_server.room.refusal import Refusal
from milligan_server.store.rooms import RoomStore


async def close_room(rooms: Rooms, stored: RoomStore, code: str) -> bool:
    """Delete a room, giving a race that is under way its result first. True if there was one."""
    snapshot = await stored.load(code)
    if snapshot.state is None:
        raise no_such_room(code)
    ended_a_race = False
    while snapshot.state:
        if snapshot.state.room.race.phase in UNDER_WAY:
            ended_a_race = True
            with contextlib.suppress(Refusal):  # Somebody else closed it first.
                await rooms.change(code, _end_race)
            snapshot = await stored.load(code)
        else:
            snapshot = await stored.delete(snapshot)
    return ended_a_race


def _end_race(state: State) -> Room:
    if state.room.race.phase not in UNDER_WAY:
        return state.room
    # The result would wait for these bots' runs, and there may be no server to work them out.
    for bot in lifecycle.unrecorded_bots(state.room):
        state = state.holding(lifecycle.add_playback(state, state.room.race.deal, bot, ()))
    return lifecycle.close_all_runs(state)
