"""A room as data.

These classes are also the stored format: a room is this tree in msgpack, and heads and turns are
arrays in field order. Add fields with defaults, at the end; anything else needs a migration.

Nothing here is changed in place, the dictionaries included.
"""

from collections.abc import Mapping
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
    moved: bool = False

    @property
    def mark(self) -> tuple[int, int]:
        """Greater is better."""
        return self.score, -self.ms


class Visit(Struct, frozen=True, gc=False):
    """One entry into a room by one connection. Its id is random: counters rewind on failover."""

    id: str
    process: str
    since: int
    instance: str = ""
    """The tab or program that made it, if that gave itself an id."""


class Actor(Struct, frozen=True, gc=False):
    """Who is asking."""

    player: str
    name: str
    kind: PlayerKind
    visit: Visit
    wants_legal: bool = False
    """Whether their boards and acks list the legal moves."""


NOT_ARRIVED: Final = Visit(id="", process="", since=0)
"""The visit of a seat that is kept for somebody who has yet to enter the room."""


class Profile(Struct, frozen=True, kw_only=True, omit_defaults=True, weakref=True):
    """The one place where a player's name and ban are stored. Whatever shows them looks here."""

    player: str | None = None
    name: str | None = None
    named_at: int = 0
    seen_at: int = 0
    guest: bool = True
    """Nothing else lasts of this player, so the profile expires."""
    banned: bool = False
    forgotten_at: int = 0
    changed_at: int = 0
    """When the name or the ban last did."""


class Person(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """Somebody who is or was in a room. See `people`."""

    since: int
    """When they last entered."""
    name: str | None = None
    """Only for those who have no profile: the server's bots, and ghosts of no known player."""
    ghost_of: str | None = None
    number: int = 0
    """1 for `Sam`, 2 for `Sam #2`; 0 until one is given."""
    profile_at: int = 0
    """The `changed_at` of the profile that the room has taken in."""
    left: LeftReason | None = None
    left_at: int = 0


class Watcher(Struct, frozen=True, gc=False):
    player: str
    process: str


class Seat(Struct, frozen=True, omit_defaults=True, gc=False):
    kind: PlayerKind
    visit: Visit | None = None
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


class Cut(Struct, frozen=True, gc=False):
    """How a run came to be stopped by `end`, `remove` or the server."""

    by: str
    """The host, or nobody if it was the server or its operator."""
    while_ahead: bool = False
    """Whether the run was then ahead of that host's own."""


class Racer(Struct, frozen=True, omit_defaults=True, gc=False):
    """What is known of a run apart from its moves. It outlasts the seat."""

    kind: PlayerKind
    """At the start."""
    recorded: bool = False
    """Played back from a playback, not by a connection."""
    closed: Status | None = None
    closed_ms: int = 0
    dead_at: int | None = None
    """The `seq` whose position was proved dead."""
    warning: IdleWarning | None = None
    cut: Cut | None = None
    absent: bool = False
    """Offline since before the start, and so has seen no card."""
    taken_over: bool = False
    """A person began the run, and a program has joined in their place."""
    hinted: bool = False
    banned: bool = False
    """During this race."""

    @property
    def shown_kind(self) -> PlayerKind:
        return PlayerKind.BOT if self.taken_over else self.kind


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
    chosen: bool = False
    """Whether a player picked the start."""
    retry: bool = False
    """Whether it is their own position in an earlier race."""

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


class Origin(Struct, frozen=True, omit_defaults=True, gc=False):
    """What a feature opened a race for. The kernel only shows it, and hands it back at the end."""

    event: str | None = None
    date: str | None = None
    contest: str | None = None
    title: str | None = None
    challenge: str | None = None


class Race(Struct, frozen=True, omit_defaults=True):
    id: str
    deal: Deal
    number: int = 1
    phase: Phase = Phase.LOBBY
    called_at: int = 0
    """When the countdown began."""
    starts_at: int = 0
    ends_at: int = 0
    lost_ms: int = 0
    """The time that outages took, by which those two have been put back."""
    origin: Origin = Origin()
    reveals_at: int = 0
    """An event's seed stays secret until then, even once this race is over."""
    racers: dict[str, Racer] = {}
    playbacks: dict[str, Playback] = {}
    final: dict[str, Tally] = {}
    points: dict[str, int] = {}
    expected: tuple[str, ...] = ()
    """Seated but offline when the countdown began. They race if they are back before it ends."""

    @property
    def live_racers(self) -> list[str]:
        """Those whose moves are made now, and not played back."""
        return [player for player, racer in self.racers.items() if not racer.recorded]

    @property
    def called_off(self) -> bool:
        return self.phase is Phase.FINISHED and not self.racers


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
    coach: bool = True

    @classmethod
    def standard(cls, course: Course) -> "Settings":
        return cls(course.time_limit, length=course.length, grace=course.rules.grace)


class Entrant(Struct, frozen=True, omit_defaults=True, gc=False):
    """Somebody who has raced in a series. It outlasts their seat."""

    kind: PlayerKind
    points: int = 0
    firsts: int = 0
    rounds: dict[int, int] = {}
    """A night's points, by round."""


class Series(Struct, frozen=True, omit_defaults=True):
    """The races of a room so far. With a limit on its `rounds`, it is a night."""

    rounds: int | None = None
    id: str = ""
    """A night's is that of its first race."""
    began_at: int = 0
    played: int = 0
    entrants: dict[str, Entrant] = {}
    held: bool = False
    next_race: Race | None = None
    """A night's next round, dealt ahead so that any process can begin it on time."""

    @property
    def is_night(self) -> bool:
        return self.rounds is not None

    @property
    def rounds_left(self) -> int:
        """Counting one that is under way."""
        return max((self.rounds or 0) - self.played, 0)


class Post(Struct, frozen=True, array_like=True, gc=False):
    """A line of talk, or a reaction."""

    at: int
    author: str
    text: str
    kept: bool
    """Talk is also for those who enter later. A reaction is not."""
    aside: bool
    """Whether it is held back from anybody who is still racing."""


class Room(Struct, frozen=True, omit_defaults=True):
    code: str
    kind: RoomKind
    host: str
    settings: Settings
    race: Race
    touched_at: int
    people: dict[str, Person] = {}
    seats: dict[str, Seat] = {}
    """In order of arrival."""
    watchers: dict[str, Watcher] = {}
    """By the id of their visit."""
    series: Series = Series()
    club: str | None = None
    """The one that its nights are for."""
    lent_by: str | None = None
    """The host who is away, and for whom `host` stands in."""
    begins_at: int | None = None
    """When the next countdown begins by itself: see `schedule`."""
    stand_ins: tuple[Strength, ...] = ()
    """The bots that then join a lone player. Each further player takes the place of the last."""
    posts: tuple[Post, ...] = ()
    outages_ms: int = 0
    """The store's total of outages, as far as this room has allowed for it."""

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

    def with_person(self, player: str, **changes: object) -> "Room":
        person = replace(self.people[player], **changes)
        return replace(self, people={**self.people, player: person})

    def with_series(self, **changes: object) -> "Room":
        return replace(self, series=replace(self.series, **changes))

    def players(self) -> list[str]:
        """Those whose profiles it takes to show the room."""
        return [each.ghost_of or who for who, each in self.people.items() if each.name is None]

    def present(self) -> list[str]:
        """The seated players who are connected, which the server's bots and ghosts are not."""
        return [player for player, seat in self.seats.items() if seat.visit and seat.online]

    def processes(self) -> set[str]:
        """The server processes that have somebody in this room."""
        seated = {seat.visit.process for seat in self.seats.values() if seat.visit and seat.online}
        return seated.union(watcher.process for watcher in self.watchers.values())


class State(Struct, frozen=True):
    """A room and its runs at one instant: all that any transition may look at."""

    room: Room
    heads: dict[str, Head]
    now: int
    profiles: Mapping[str, Profile] = {}
    last_outage: int = 0
    """When the latest one ended, on any node."""

    def head(self, player: str) -> Head:
        return self.heads.get(player) or self.room.race.deal.first_head

    def holding(self, room: Room) -> "State":
        return State(room, self.heads, self.now, self.profiles, self.last_outage)
