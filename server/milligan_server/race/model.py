"""A room as data.

These classes are also the stored format: a room is this tree in msgpack, and heads and turns are
arrays in field order. Add fields with defaults, at the end; anything else needs a migration.
Nothing here is changed in place, the dictionaries included.
"""

from typing import Final

from msgspec import Struct
from msgspec.structs import replace

from milligan_protocol.cards import STOCK_ROWS
from milligan_protocol.vocabulary import (
    Grade,
    LeftReason,
    Phase,
    PlayerKind,
    RoomKind,
    SeedSource,
    Status,
    Strength,
    Variant,
)


class Turn(Struct, frozen=True, array_like=True, gc=False):
    """One accepted `move` message. A run is its seed and its list of these."""

    ms: int
    request: str
    played: str
    foundation: int
    rows_left: int


class Head(Struct, frozen=True, array_like=True, gc=False):
    """The summary of a run so far, which the store keeps in step with its turns."""

    seq: int = 0
    chain: int = 0
    """A checksum of every turn, so that a move is only ever stored on the position it was for."""
    foundation: int = 0
    score: int = 0
    score_ms: int = 0
    rows_left: int = STOCK_ROWS
    moved_ms: int = 0
    undo_seq: int = 0
    stamp: int = 0
    """The store's clock in microseconds, which orders news that arrives by different roads."""


UNMOVED: Final = Head()


class Beat(Struct, frozen=True, array_like=True, gc=False):
    """One turn of a recorded run, with the totals after it."""

    ms: int
    played: str
    foundation: int
    score: int
    score_ms: int
    rows_left: int


Recording = tuple[Beat, ...]


class Tally(Struct, frozen=True, array_like=True, gc=False):
    """How a run stands at one instant."""

    foundation: int = 0
    score: int = 0
    ms: int = 0
    rows_left: int = STOCK_ROWS
    status: Status = Status.WAITING
    ended: bool = False
    retire_at: int | None = None


class Link(Struct, frozen=True, gc=False):
    """One entry into a room by one connection. Its id is random: counters rewind on failover."""

    id: str
    process: str
    since: int


class Actor(Struct, frozen=True, gc=False):
    """Who is asking."""

    player: str
    name: str
    kind: PlayerKind
    link: Link


class Seat(Struct, frozen=True, omit_defaults=True, gc=False):
    name: str
    kind: PlayerKind
    link: Link | None = None
    """The newest connection, even after it has gone. The server's bots and ghosts have none."""
    offline_since: int | None = None
    ready: bool = False
    strength: Strength | None = None

    @property
    def online(self) -> bool:
        return self.offline_since is None


class IdleWarning(Struct, frozen=True, gc=False):
    seq: int
    retire_at: int


class Racer(Struct, frozen=True, omit_defaults=True, gc=False):
    """What is known of a run apart from its moves. It outlasts the seat."""

    name: str
    kind: PlayerKind
    recorded: bool = False
    """Played back from a recording, not by a connection."""
    closed: Status | None = None
    closed_ms: int = 0
    dead_at: int | None = None
    """The `seq` whose position was proved dead."""
    warning: IdleWarning | None = None


class Deal(Struct, frozen=True, omit_defaults=True, gc=False):
    variant: Variant
    seed: str
    source: SeedSource
    grade: Grade | None = None
    proof: str | None = None
    """A winning line, space-separated."""


class Race(Struct, frozen=True, omit_defaults=True):
    id: str
    deal: Deal
    number: int = 1
    phase: Phase = Phase.LOBBY
    starts_at: int = 0
    ends_at: int = 0
    reveals_at: int = 0
    """A daily's seed stays secret until then, even once this race is over."""
    racers: dict[str, Racer] = {}
    recordings: dict[str, Recording] = {}
    final: dict[str, Tally] = {}


class Settings(Struct, frozen=True, gc=False):
    time_limit: int = 1800
    countdown: int = 5
    undo: bool = True
    spectate: bool = True
    grade: Grade | None = None


class Departure(Struct, frozen=True, gc=False):
    reason: LeftReason
    at: int


class Room(Struct, frozen=True, omit_defaults=True):
    code: str
    kind: RoomKind
    host: str
    settings: Settings
    race: Race
    touched_at: int
    seats: dict[str, Seat] = {}
    """In order of arrival."""
    watchers: dict[str, str] = {}
    """Link id to process."""
    points: dict[str, int] = {}
    departures: dict[str, Departure] = {}
    previous: Race | None = None
    """Kept so that a process which missed the end of a race can still announce it."""
    date: str | None = None

    def with_race(self, **changes: object) -> "Room":
        return replace(self, race=replace(self.race, **changes))

    def with_seat(self, player: str, **changes: object) -> "Room":
        return replace(self, seats={**self.seats, player: replace(self.seats[player], **changes)})

    def with_racer(self, player: str, **changes: object) -> "Room":
        racers = self.race.racers
        return self.with_race(racers={**racers, player: replace(racers[player], **changes)})

    def processes(self) -> set[str]:
        """The server processes that have somebody in this room."""
        seated = {seat.link.process for seat in self.seats.values() if seat.link and seat.online}
        return seated.union(self.watchers.values())


class State(Struct, frozen=True):
    """A room and its runs at one instant: all that any transition may look at."""

    room: Room
    heads: dict[str, Head]
    now: int

    def head(self, player: str) -> Head:
        return self.heads.get(player, UNMOVED)

    def holding(self, room: Room) -> "State":
        return State(room, self.heads, self.now)
