"""Whether a connection that entered a room is still in it, going by the stored room."""

from enum import Enum, auto

from milligan_protocol.vocabulary import LeftReason
from milligan_server.race.lifecycle import holds
from milligan_server.race.model import Actor, Room


class Tenure(Enum):
    HELD = auto()
    LAPSED = auto()
    """The room has lost track of the connection, which should enter again: its process missed a
    lease, or Redis failed over to a replica that had not heard of it."""
    REPLACED = auto()


def tenure(room: Room, actor: Actor, *, watching: bool) -> Tenure | LeftReason:
    link = actor.link
    if watching:
        return Tenure.HELD if link.id in room.watchers else Tenure.LAPSED
    seat = room.seats.get(actor.player)
    if seat is None or seat.link is None:
        departure = room.departures.get(actor.player)
        return departure.reason if departure and departure.at >= link.since else Tenure.LAPSED
    if holds(seat, link):
        return Tenure.HELD if seat.online else Tenure.LAPSED
    return Tenure.REPLACED if seat.link.since >= link.since else Tenure.LAPSED
