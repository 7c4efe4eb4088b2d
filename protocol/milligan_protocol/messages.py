"""What a server sends: answers and broadcasts.

A field with a default is left off the wire while it has that value. Instants are Unix
milliseconds on the server's clock, `ms` is a duration, and room settings are seconds.
"""

from msgspec import Struct


class Message(Struct, tag_field="t", kw_only=True, omit_defaults=True):
    ref: int | None = None


class Welcome(Message, tag="welcome"):
    player: str
    name: str
    token: str
    now: int
    version: str
    variants: list[str]
    features: list[str]
    public_url: str | None = None
    """The address to put in invitations, where the operator has named one."""


class Pong(Message, tag="pong"):
    now: int


class Ok(Message, tag="ok"):
    pass


class Error(Message, tag="error"):
    code: str
    message: str
    seq: int | None = None
    retry_ms: int | None = None
    versions: list[int] | None = None


class PlayerProgress(Struct, kw_only=True, omit_defaults=True, gc=False):
    id: str
    foundation: int
    score: int
    ms: int
    rows_left: int
    status: str
    ended: bool
    retire_at: int | None = None
    """A warning: others are waiting, and this run ends at that instant unless it moves."""


class Player(PlayerProgress, kw_only=True):
    name: str
    label: str
    """The name to show: `name`, with a number added where two players share it."""
    kind: str
    ready: bool
    online: bool
    points: int
    """The series score: in each race, one point plus one for every racer beaten."""
    strength: str | None = None


class Room(Message, tag="room"):
    code: str
    race: str
    kind: str
    phase: str
    variant: str
    undo: bool
    time_limit: int
    countdown: int
    host: str
    commitment: str
    seed: str | None
    seed_source: str
    """`host` marks a known deal: one that somebody could have studied beforehand."""
    proven: bool
    grade: str | None
    wanted_grade: str | None
    spectate: bool
    number: int
    """Which race of this room's series it is, from 1."""
    starts_at: int | None
    ends_at: int | None
    players: list[Player]
    date: str | None = None
    """The day that a daily attempt belongs to."""


class Board(Message, tag="board"):
    race: str
    seq: int
    columns: list[list[str]]
    foundations: list[int]
    reserve: list[str]
    rows_left: int
    legal: list[str] | None = None


class Rival(Message, tag="rival"):
    """Another player's board, for a spectator."""

    player: str
    race: str
    seq: int
    columns: list[list[str]]
    foundations: list[int]
    reserve: list[str]
    rows_left: int


class Ack(Message, tag="ack", gc=False):
    seq: int
    moves: list[str]
    foundation: int
    dealt: list[str] | None = None
    legal: list[str] | None = None


class Progress(Message, tag="progress"):
    race: str
    players: list[PlayerProgress]


class Standing(Struct, kw_only=True):
    id: str
    name: str
    label: str
    kind: str
    status: str
    place: int
    score: int
    ms: int
    points: int
    """Series points earned in this race."""


class Result(Message, tag="result"):
    race: str
    seed: str | None
    standings: list[Standing]


class Left(Message, tag="left"):
    reason: str


class Hint(Message, tag="hint"):
    seq: int
    """The board that the hint is for."""
    move: str | None
    """Nil when the search sees no way forward."""


class Entry(Struct, kw_only=True):
    """A leaderboard row. Over a week or a month, `score` and `ms` are sums and `race` is nil."""

    id: str
    name: str
    place: int
    score: int
    ms: int
    race: str | None


class Leaderboard(Message, tag="leaderboard"):
    variant: str
    date: str
    period: str
    first_date: str
    last_date: str
    total: int
    entries: list[Entry]
    me: Entry | None


class DailyInfo(Message, tag="daily_info"):
    variant: str
    date: str
    attempt: str
    time_limit: int
    next_at: int
    """When the day after `date` opens."""
    reveals_at: int
    seed: str | None
    """Nil until `reveals_at`, and for a day that nobody played."""
    total: int
    me: Entry | None
    streak: int
    """Days in a row with a daily of any variant; today does not break it until it is over."""
    best_streak: int


class Record(Message, tag="record"):
    race: str
    json: str


class Analysis(Message, tag="analysis"):
    """The last position of a run from which the solver, knowing the stock, found a win."""

    race: str
    variant: str
    seed: str
    total: int
    """How many accepted moves the run has."""
    played: list[str]
    """The run up to that position: one entry for each accepted move, as in a race file."""
    line: list[str] | None
    """The win from there. Nil if none was found even from the start, which proves nothing."""


class VariantStats(Struct, kw_only=True):
    variant: str
    games: int
    wins: int
    best_ms: int | None
    mean_loss_score: float | None
    streak: int
    """Wins in a row."""
    best_streak: int


class RecentRace(Struct, kw_only=True):
    race: str
    kind: str
    variant: str
    starts_at: int
    status: str
    place: int
    racers: int
    score: int
    ms: int


class Stats(Message, tag="stats"):
    variants: list[VariantStats]
    recent: list[RecentRace]
    """Newest first."""
    daily_streak: int
    best_daily_streak: int


AnyMessage = (
    Welcome
    | Pong
    | Ok
    | Error
    | Room
    | Board
    | Rival
    | Ack
    | Progress
    | Result
    | Left
    | Hint
    | Leaderboard
    | DailyInfo
    | Record
    | Analysis
    | Stats
)
