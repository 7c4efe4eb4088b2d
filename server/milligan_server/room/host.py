"""Who runs a room. A host who leaves gives the role up; one who is only away lends it."""

from typing import Final

from msgspec.structs import replace

from milligan_protocol.vocabulary import PlayerKind
from milligan_server.room.kinds import KINDS
from milligan_server.room.model import Room, State

HOST_PATIENCE_MS: Final = 30_000


def settle_host(state: State) -> Room:
    room = _take_back(state.room)
    passes_at = host_passes_at(state.holding(room))
    if passes_at is None or state.now < passes_at:
        return room
    lent_by = room.lent_by or (room.host if room.host in room.seats else None)
    next_host = _next_host(room)
    return replace(room, host=next_host, lent_by=None if lent_by == next_host else lent_by)


def host_passes_at(state: State) -> int | None:
    room = state.room
    host = room.seats.get(room.host)
    if not KINDS[room.kind].hosted or (host and host.online):
        return None
    if (next_host := _next_host(room)) is None:
        return None
    if host is None or host.offline_since is None:
        return state.now
    return host.offline_since + HOST_PATIENCE_MS if room.seats[next_host].online else None


def _take_back(room: Room) -> Room:
    if room.lent_by is None:
        return room
    if (lender := room.seats.get(room.lent_by)) is None:
        return replace(room, lent_by=None)
    return replace(room, host=room.lent_by, lent_by=None) if lender.online else room


def _next_host(room: Room) -> str | None:
    """Who would be host next: the online first, then people before programs, then by arrival."""
    candidates = [
        (not seat.online, seat.kind is not PlayerKind.HUMAN, arrival, player)
        for arrival, (player, seat) in enumerate(room.seats.items())
        if seat.visit and player != room.host
    ]
    return min(candidates)[-1] if candidates else None
