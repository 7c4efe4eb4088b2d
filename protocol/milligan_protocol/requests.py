"""What a client sends. Each docstring names the answer."""

import datetime
from typing import Annotated, Final, Literal

from msgspec import Meta, Struct

from milligan_protocol import limits
from milligan_protocol.vocabulary import Grade, Period, Strength, Variant

PROTOCOL_VERSION: Final = 1

TimeLimit = Annotated[int, Meta(ge=limits.MIN_TIME_LIMIT, le=limits.MAX_TIME_LIMIT)]
Countdown = Annotated[int, Meta(ge=0, le=limits.MAX_COUNTDOWN)]
Token = Annotated[str, Meta(pattern=r"\A[0-9a-f]{64}\Z")]


class Request(Struct, tag_field="t", kw_only=True, omit_defaults=True, gc=False):
    ref: int | None = None


class Hello(Request, tag="hello"):
    """`welcome`. Must come first."""

    v: int
    name: str
    token: Token | None = None
    password: str | None = None
    bot: bool = False
    legal: bool = False


class Ping(Request, tag="ping"):
    """`pong`."""


class Create(Request, tag="create"):
    """`room`, with the sender seated as host.

    `challenge` names a finished race: the room takes its deal, undo setting and time limit, and
    its best runs play along as ghosts.
    """

    variant: Variant | None = None
    seed: str | None = None
    time_limit: TimeLimit | None = None
    countdown: Countdown | None = None
    undo: bool | None = None
    kind: Literal["race", "practice"] | None = None
    grade: Grade | None = None
    spectate: bool | None = None
    challenge: str | None = None


class Join(Request, tag="join"):
    """`room`, then `board` if the sender has a run and `result` if the race is over."""

    code: str


class Watch(Request, tag="watch"):
    """`room`, then the broadcasts, with no seat and no cards."""

    code: str


class Ready(Request, tag="ready"):
    """`ok`, and a `room` broadcast."""

    ready: bool


class Configure(Request, tag="configure"):
    """`ok`, and a `room` broadcast. Host only, in the lobby; absent fields stay as they are.

    A new variant, grade or seed brings a new deal and a new `race`.
    """

    variant: Variant | None = None
    seed: str | None = None
    time_limit: TimeLimit | None = None
    countdown: Countdown | None = None
    undo: bool | None = None
    grade: Literal["easy", "medium", "hard", "any"] | None = None
    spectate: bool | None = None


class AddBot(Request, tag="add_bot"):
    """`ok`, and a `room` broadcast. Host only, in the lobby."""

    strength: Strength = Strength.REGULAR


class Remove(Request, tag="remove"):
    """`ok`, and a `room` broadcast. Host only. A removed person cannot come back to the room."""

    player: str


class Start(Request, tag="start"):
    """`ok`, and a `room` broadcast. Host only."""


class Move(Request, tag="move"):
    """`ack`, once the move is stored."""

    seq: int
    move: str
    auto: bool = False
    race: str | None = None


class Resign(Request, tag="resign"):
    """`ok`, and a `progress` broadcast."""


class End(Request, tag="end"):
    """`ok`, then the `result`. Host only: stops every run at its score."""


class Leave(Request, tag="leave"):
    """`left`."""


class Rematch(Request, tag="rematch"):
    """`ok`, and a `room` broadcast. Host only, once the race is over."""


class Spectate(Request, tag="spectate"):
    """`rival`, and another whenever that player moves; or `ok` to stop, with no `player`.

    For a seated player who is not racing, in a room whose `spectate` is on.
    """

    player: str | None = None


class GetHint(Request, tag="hint"):
    """`hint`. Practice rooms only."""


class Daily(Request, tag="daily"):
    """`room` and `board`: starts today's attempt, or resumes one that is still running."""

    variant: Variant | None = None


class GetDailyInfo(Request, tag="daily_info"):
    """`daily_info`. Starts nothing. With no `date`: a running attempt's day, or else today."""

    variant: Variant | None = None
    date: datetime.date | None = None


class GetLeaderboard(Request, tag="leaderboard"):
    """`leaderboard`, for the day, ISO week or month that holds `date`."""

    variant: Variant | None = None
    date: datetime.date | None = None
    offset: Annotated[int, Meta(ge=0, le=2**31)] = 0
    limit: Annotated[int, Meta(ge=0, le=limits.LEADERBOARD_PAGE)] = 50
    period: Period = Period.DAY


class GetRecord(Request, tag="record"):
    """`record`."""

    race: str


class Analyse(Request, tag="analyse"):
    """`analysis` of the sender's run in a race whose seed is known. May take several seconds."""

    race: str


class GetStats(Request, tag="stats"):
    """`stats` of the sender."""


class Forget(Request, tag="forget"):
    """`ok`, once the sender's stats, leaderboard entries and name in race files are gone."""


AnyRequest = (
    Hello
    | Ping
    | Create
    | Join
    | Watch
    | Ready
    | Configure
    | AddBot
    | Remove
    | Start
    | Move
    | Resign
    | End
    | Leave
    | Rematch
    | Spectate
    | GetHint
    | Daily
    | GetDailyInfo
    | GetLeaderboard
    | GetRecord
    | Analyse
    | GetStats
    | Forget
)
