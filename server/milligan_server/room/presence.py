"""Whether a connection that entered a room is still in it, going by the stored room."""

from enum import Enum, auto

from milligan_protocol.vocabulary import LeftReason
from milligan_server.room.lifecycle import holds
from milligan_server.room.model import Actor, Room


class Presence(Enum):
    HELD = auto()
    LAPSED = auto()
    """The room has lost track of the connection, which should enter again: its process missed a
    lease, Redis failed over to a replica that had not heard of it, or an older server rewrote its
    seat."""
    REPLACED = auto()


def presence(room: Room, actor: Actor, *, watching: bool) -> Presence | LeftReason:
    link = actor.link
    if watching:
        return Presence.HELD if link.id in room.watchers else Presence.LAPSED
    seat = room.seats.get(actor.player)
    if seat is None or seat.link is None:
        departure = room.departures.get(actor.player)
        return departure.reason if departure and departure.at >= link.since else Presence.LAPSED
    if holds(seat, link):
        in_step = seat.online and seat.formats == actor.formats
        return Presence.HELD if in_step else Presence.LAPSED
    return Presence.REPLACED if seat.link.since >= link.since else Presence.LAPSED
