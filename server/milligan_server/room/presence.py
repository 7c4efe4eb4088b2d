"""Whether a connection that entered a room is still in it, going by the stored room."""

from enum import Enum, auto

from milligan_protocol.vocabulary import LeftReason
from milligan_server.room.model import Actor, Room
from milligan_server.room.permits import holds


class Presence(Enum):
    HELD = auto()
    LAPSED = auto()
    """The room has lost track of the connection, which should enter again: its process missed a
    lease, or Redis failed over to a replica that had not heard of it."""
    REPLACED = auto()


def presence(room: Room, actor: Actor, *, watching: bool) -> Presence | LeftReason:
    visit = actor.visit
    seat = None if watching else room.seats.get(actor.player)
    if seat is None or seat.visit is None:
        if visit.id in room.watchers:
            return Presence.HELD
        person = room.people.get(actor.player)
        left = person.left if person and person.left_at >= visit.since else None
        return Presence.LAPSED if not left or (watching and left is LeftReason.LEFT) else left
    if holds(seat, visit):
        return Presence.HELD if seat.online else Presence.LAPSED
    return Presence.REPLACED if seat.visit.since >= visit.since else Presence.LAPSED
