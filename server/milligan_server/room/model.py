"""A room as data.

These classes are also the stored format: a room is this tree in msgpack, and heads and turns are
arrays in field order. Add fields with defaults, at the end; anything else needs a migration. If an
older server would run a room wrongly without a new field, see `levels`.

Nothing here is changed in place, the dictionaries included.
"""

from typing import Final

from msgspec import Struct
from msgspec.structs import replace

from milligan_protocol.cards import STOCK_ROWS
from milligan_protocol.vocabulary import (
    Grade,
    LeftReason,
    Length,
    Phase,
    PlayerKind,
    RaceFormat,
    RoomKind,
    SeedSource,
    Status,
    Strength,
    Variant,
)
from milligan_server.engine import Position
from milligan_server.room.formats import Course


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
    """The store's clock in microseconds, which orders news that arrives in different ways."""


UNMOVED: Final = Head()


class Beat(Struct, frozen=True, array_like=True, gc=False):
    """One turn of a recorded run, with the totals after it."""

    ms: int
    played: str
    foundation: int
    score: int
    score_ms: int
    rows_left: int


Playback = tuple[Beat, ...]


class Tally(Struct, frozen=True, array_like=True, gc=False):
    """How a run stands at one instant."""

    foundation: int = 0
    score: int = 0
    ms: int = 0
    rows_left: int = STOCK_ROWS
    status: Status = Status.WAITING
    ended: bool = False
    retire_at: int | None = None
    played_on_from: int | None = None
    """A recorded run's score when the live ones had all ended, if it went on to add to it."""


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
    wants_legal: bool = False
    """Whether their boards and acks list the legal moves."""
    formats: tuple[str, ...] = ()


NOT_ARRIVED: Final = Link(id="", process="", since=0)
"""The link of a seat that is kept for somebody who has yet to enter the room."""


class Seat(Struct, frozen=True, omit_defaults=True, gc=False):
    name: str
    kind: PlayerKind
    link: Link | None = None
    """The newest connection, even after it has gone. The server's bots and ghosts have none."""
    offline_since: int | None = None
    ready: bool = False
    strength: Strength | None = None
    formats: tuple[str, ...] = ()
    """What its newest connection can play, besides classic races."""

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
    stopped: bool = False
    """Closed because the whole race was ended early."""


class Deal(Struct, frozen=True, omit_defaults=True, gc=False):
    variant: Variant
    seed: str
    source: SeedSource
    grade: Grade | None = None
    proof: str | None = None
    """A winning line from the start, space-separated."""
    format: RaceFormat = RaceFormat.CLASSIC
    length: Length = Length.STANDARD
    opening: str | None = None
    start: Position | None = None
    """Where the opening leads, kept so that nobody need play it through again."""

    @property
    def course(self) -> Course:
        return Course(self.variant, self.format, self.length)

    @property
    def first_head(self) -> Head:
        """Of a run with no move yet."""
        if self.start is None:
            return UNMOVED
        up = self.start.foundation_count
        return Head(foundation=up, score=up, rows_left=self.start.rows_left)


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
    recordings: dict[str, Playback] = {}
    final: dict[str, Tally] = {}
    expected: tuple[str, ...] = ()
    """Seated but offline when the countdown began. They race if they are back before it ends."""


class Settings(Struct, frozen=True, gc=False):
    time_limit: int
    countdown: int = 5
    undo: bool = True
    spectate: bool = True
    grade: Grade | None = None
    length: Length = Length.STANDARD
    grace: int | None = None
    listed: bool = False
    rated: bool = True
    rounds: int | None = None
    pause: int = 20
    announce: bool = False

    @classmethod
    def standard(cls, course: Course) -> "Settings":
        return cls(course.time_limit, length=course.length, grace=course.rules.grace)


class Departure(Struct, frozen=True, gc=False):
    reason: LeftReason
    at: int
    name: str = ""


class Entrant(Struct, frozen=True, gc=False):
    """Somebody who has raced in a night. It outlasts their seat."""

    name: str
    kind: PlayerKind
    points: dict[int, int] = {}
    """By round."""
    firsts: int = 0


class Night(Struct, frozen=True, omit_defaults=True):
    began_at: int
    rounds: int
    played: int = 0
    held: bool = False
    entrants: dict[str, Entrant] = {}
    next_race: Race | None = None
    """Dealt ahead, so that any process can begin it on time."""

    @property
    def over(self) -> bool:
        return self.played >= self.rounds


class Post(Struct, frozen=True, array_like=True, gc=False):
    """A message that a feature addresses to everyone in a room."""

    at: int
    author: str
    frame: bytes
    kept: bool
    """Whether it is also for those who enter later."""
    aside: bool
    """Whether it is held back from anybody who is still racing."""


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
    date: str | None = None
    """The day whose challenge this is."""
    lent_by: str | None = None
    """The host who is away, and for whom `host` stands in."""
    begins_at: int | None = None
    """When the next countdown begins by itself: see `schedule`."""
    stand_ins: tuple[Strength, ...] = ()
    """The bots that then join a lone player. Each further player takes the place of the last."""
    night: Night | None = None
    posts: tuple[Post, ...] = ()

    @property
    def stage(self) -> tuple[str, str]:
        """Which race it is at, and which phase of it."""
        return self.race.id, self.race.phase

    def with_race(self, **changes: object) -> "Room":
        return replace(self, race=replace(self.race, **changes))

    def with_seat(self, player: str, **changes: object) -> "Room":
        return replace(self, seats={**self.seats, player: replace(self.seats[player], **changes)})

    def with_racer(self, player: str, **changes: object) -> "Room":
        racers = self.race.racers
        return self.with_race(racers={**racers, player: replace(racers[player], **changes)})

    def with_night(self, **changes: object) -> "Room":
        assert self.night is not None
        return replace(self, night=replace(self.night, **changes))

    def present(self) -> list[str]:
        """The seated players who are connected, which the server's bots and ghosts are not."""
        return [player for player, seat in self.seats.items() if seat.link and seat.online]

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
        return self.heads.get(player) or self.room.race.deal.first_head

    def holding(self, room: Room) -> "State":
        return State(room, self.heads, self.now)
