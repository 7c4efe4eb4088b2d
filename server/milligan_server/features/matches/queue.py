"""Who is matched with whom. Pure: any process may do it for everybody who is waiting."""

from collections.abc import Callable
from statistics import fmean
from typing import Final

from msgspec import Struct
from msgspec.structs import replace

from milligan_protocol.vocabulary import RoomKind
from milligan_server.room.kinds import KINDS

GATHER_MS: Final = KINDS[RoomKind.QUICK].gathers_ms or 0
POOLING_MS: Final = 300
"""How long the first to ask waits for others, so that a crowd can be sorted by rating."""
KEPT_MS: Final = 30_000
_SEATS: Final = KINDS[RoomKind.QUICK].seats
_LAST_CALL_MS: Final = GATHER_MS - 500


class Ticket(Struct, frozen=True, array_like=True):
    rating: int
    at: int


class Lobby(Struct, frozen=True):
    """A room to be, and those who have been sent to it."""

    code: str
    opened_at: int
    ratings: dict[str, int]
    closed: bool = False


class Queue(Struct, frozen=True):
    waiting: dict[str, Ticket] = {}
    lobbies: tuple[Lobby, ...] = ()

    def lobby_of(self, player: str) -> Lobby | None:
        return next((lobby for lobby in self.lobbies if player in lobby.ratings), None)


def with_ticket(queue: Queue, player: str, ticket: Ticket) -> Queue:
    """Somebody who asks again keeps their place."""
    recent = tuple(lobby for lobby in queue.lobbies if ticket.at < lobby.opened_at + KEPT_MS)
    queue = replace(queue, lobbies=recent)
    if queue.lobby_of(player):
        return queue
    return replace(queue, waiting={player: ticket, **queue.waiting})


def turned_away(queue: Queue, player: str, code: str) -> Queue:
    """That room has begun or is full, so nobody else is sent there either."""

    def close(lobby: Lobby) -> Lobby:
        ratings = {who: rating for who, rating in lobby.ratings.items() if who != player}
        return replace(lobby, ratings=ratings, closed=True)

    lobbies = tuple(close(lobby) if lobby.code == code else lobby for lobby in queue.lobbies)
    return replace(queue, lobbies=lobbies)


def matched(queue: Queue, now: int, new_code: Callable[[], str]) -> Queue:
    """Fill the open lobbies with those nearest in rating, and seat the rest in order of rating."""
    # An old ticket's process has died, and its player has asked again or gone.
    tickets = {who: each for who, each in queue.waiting.items() if now < each.at + _LAST_CALL_MS}
    if all(now < ticket.at + POOLING_MS for ticket in tickets.values()):
        return replace(queue, waiting=tickets)
    waiting = {player: ticket.rating for player, ticket in tickets.items()}
    lobbies = []
    for lobby in queue.lobbies:
        if not lobby.closed and now < lobby.opened_at + _LAST_CALL_MS:
            chosen = _nearest(waiting, fmean(lobby.ratings.values()))[: _SEATS - len(lobby.ratings)]
            lobby = replace(
                lobby, ratings=lobby.ratings | {who: waiting.pop(who) for who in chosen}
            )
        lobbies.append(lobby)
    rest = sorted(waiting, key=waiting.__getitem__)
    for first in range(0, len(rest), _SEATS):
        group = rest[first : first + _SEATS]
        opened_at = min(tickets[player].at for player in group)
        lobbies.append(Lobby(new_code(), opened_at, {who: waiting[who] for who in group}))
    return Queue(lobbies=tuple(lobbies))


def _nearest(ratings: dict[str, int], target: float) -> list[str]:
    return sorted(ratings, key=lambda player: abs(ratings[player] - target))
