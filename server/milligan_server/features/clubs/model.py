"""Clubs and contests as data. Redis and backups both hold these classes, so add fields with
defaults; anything else needs a migration. Nothing here is changed in place.
"""

from enum import IntEnum
from typing import Annotated
from zoneinfo import ZoneInfo

from msgspec import Meta, Struct
from msgspec.structs import replace

from milligan_protocol.vocabulary import ContestKind, EventState, Length, RaceFormat, Variant
from milligan_server.room.formats import Course
from milligan_server.room.model import Deal
from milligan_server.store.keys import digest
from milligan_server.store.lasting import PlayerId

ClubId = Annotated[str, Meta(pattern=r"\A[0-9a-f]{16}\Z")]
ContestId = Annotated[str, Meta(pattern=r"\A[0-9a-f]{16}-[0-9a-f]{16}\Z")]
"""Its club's id comes first. An event's id is `club:`, this, a dash and the event's number."""


class Member(Struct, frozen=True, array_like=True, gc=False):
    joined_at: int
    organiser: bool = False


class Listing(Struct, frozen=True, array_like=True):
    """What a club's page shows of a contest, without reading it."""

    name: str
    kind: ContestKind
    season: int
    over: bool = False
    winners: tuple[str, ...] = ()


class Club(Struct, frozen=True, kw_only=True):
    id: ClubId
    name: str
    secret: str
    """The end of its invitation."""
    members: dict[PlayerId, Member] = {}
    """In order of joining."""
    removed: tuple[str, ...] = ()
    """The digests of those whom the present invitation no longer admits."""
    contests: dict[ContestId, Listing] = {}

    def running(self) -> list[str]:
        return [contest for contest, listing in self.contests.items() if not listing.over]

    def is_organiser(self, player: str) -> bool:
        return player in self.members and self.members[player].organiser


class Membership(Struct, frozen=True, kw_only=True):
    """Of one player. A club's own list of members is the truth; this is how to find it."""

    clubs: tuple[ClubId, ...] = ()
    past: tuple[ClubId, ...] = ()
    """Those whose contests may still name the player."""
    calendar: str = ""


class Rules(Struct, frozen=True, kw_only=True):
    kind: ContestKind
    variant: Variant
    format: RaceFormat
    length: Length
    time_limit: int
    time_zone: str
    window: int
    """In seconds, as `every` is."""
    every: int = 0
    rounds: int = 0
    best: int | None = None

    @property
    def course(self) -> Course:
        return Course(self.variant, self.format, self.length)

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)


class Entry(Struct, frozen=True, array_like=True, gc=False):
    """One player's attempt."""

    code: str
    race: str
    starts_at: int
    done: bool = False
    score: int | None = None
    """Nil for an attempt that left no result, or that a program played."""
    ms: int = 0
    void: bool = False


class Notice(IntEnum):
    OPENED = 1
    LAST_CALL = 2
    RESULT = 3


class Event(Struct, frozen=True, kw_only=True, omit_defaults=True):
    number: int
    """Its place in the contest's list, from 0."""
    round: int
    opens_at: int
    closes_at: int
    slot: int = 0
    """Of a tie: its place in its round of the bracket."""
    entrants: tuple[str, ...] = ()
    """Of a tie, the higher seed first. A league's round is for whoever is a member."""
    deal: Deal | None = None
    """Until it is over."""
    seed: str | None = None
    entries: dict[str, Entry] = {}
    spent: tuple[str, ...] = ()
    """Until it is over, the digests of those who played it and were then forgotten."""
    away_ms: int = 0
    """How long the server has been away during its window."""
    extended: bool = False
    """For that."""
    over: bool = False
    winner: str | None = None
    why: str | None = None
    told: int = 0
    """The last `Notice` that has been queued."""

    def state(self, now: int) -> EventState:
        if self.over or now >= self.closes_at:
            return EventState.OVER if self.over else EventState.CLOSING
        return EventState.OPEN if now >= self.opens_at else EventState.UPCOMING

    def was_spent(self, player: str) -> bool:
        return bool(self.spent) and digest(player) in self.spent

    def results(self, banned: frozenset[str]) -> dict[str, tuple[int, int]]:
        """The score and time of each attempt that counts."""
        return {
            player: (entry.score, entry.ms)
            for player, entry in self.entries.items()
            if entry.score is not None and not entry.void and player not in banned
        }


class Errand(Struct, frozen=True):
    """Work outside the contest that follows from a change to it. It stays until it is done."""

    notice: Notice
    events: tuple[int, ...]


class Contest(Struct, frozen=True, kw_only=True):
    id: ContestId
    name: str
    season: int
    rules: Rules
    seeds: tuple[str, ...] = ()
    """A cup's draw, the best first."""
    ended: bool = False
    """By an organiser."""
    over: bool = False
    errands: tuple[Errand, ...] = ()
    receipts: tuple[str, ...] = ()
    """Of the latest requests that must not take effect twice."""
    events: tuple[Event, ...] = ()

    @property
    def club(self) -> str:
        return club_of(self.id)

    def event_id(self, event: Event) -> str:
        return f"club:{self.id}-{event.number}"

    def with_event(self, event: Event, **changes: object) -> "Contest":
        before, after = self.events[: event.number], self.events[event.number + 1 :]
        return replace(self, events=(*before, replace(event, **changes), *after))


class Scene(Struct, frozen=True):
    """A contest and all that its rules may look at, at one instant."""

    contest: Contest
    club: Club
    banned: frozenset[str]
    now: int

    @property
    def members(self) -> set[str]:
        return self.club.members.keys() - self.banned

    def holding(self, contest: Contest) -> "Scene":
        return Scene(contest, self.club, self.banned, self.now)

    def invited(self, event: Event) -> set[str]:
        """Who may enter an event."""
        return self.members.intersection(event.entrants) if event.entrants else self.members

    def missing(self, event: Event) -> set[str]:
        return {
            who for who in self.invited(event) - event.entries.keys() if not event.was_spent(who)
        }


def club_of(contest: str) -> str:
    return contest.partition("-")[0]
