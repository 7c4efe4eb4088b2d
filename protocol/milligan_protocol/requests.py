"""What a client sends. Each docstring names the answer."""

import datetime
from typing import Annotated, Final, Literal

from msgspec import Meta, Struct

from milligan_protocol import limits
from milligan_protocol.vocabulary import (
    Grade,
    Length,
    Period,
    RaceFormat,
    Reaction,
    Strength,
    Variant,
)

PROTOCOL_VERSION: Final = 1

TimeLimit = Annotated[int, Meta(ge=limits.MIN_TIME_LIMIT, le=limits.MAX_TIME_LIMIT)]
Countdown = Annotated[int, Meta(ge=0, le=limits.MAX_COUNTDOWN)]
Grace = Annotated[int, Meta(ge=0, le=limits.MAX_TIME_LIMIT)] | Literal["none"]
Rounds = Annotated[int, Meta(ge=1, le=limits.MAX_ROUNDS)] | Literal["none"]
Pause = Annotated[int, Meta(ge=limits.MIN_PAUSE, le=limits.MAX_PAUSE)]
Offset = Annotated[int, Meta(ge=0, le=2**31)]
PageSize = Annotated[int, Meta(ge=0, le=limits.LEADERBOARD_PAGE)]
Token = Annotated[str, Meta(pattern=r"\A[0-9a-f]{64}\Z")]
Span = Annotated[int, Meta(ge=limits.MIN_WINDOW, le=limits.MAX_WINDOW)]
LeagueRounds = Annotated[int, Meta(ge=1, le=limits.LEAGUE_ROUNDS)]
Once = Annotated[str, Meta(max_length=limits.ONCE_LENGTH)]


class Request(Struct, tag_field="t", kw_only=True, omit_defaults=True, gc=False):
    ref: int | None = None
    once: Once | None = None
    """Names one intent, so that a repeat of the request does not take effect again."""


class Hello(Request, tag="hello"):
    """`welcome`. Must come first."""

    v: int
    name: str
    token: Token | None = None
    password: str | None = None
    bot: bool = False
    legal: bool = False
    formats: list[str] = []
    """With `sprint` among them, that is what `quick` asks for by default."""
    instance: Once = ""
    """A random id of this tab or program, the same on each of its connections."""
    link: str | None = None
    """A code from `link_code`: be that player, with a new token."""
    invite: str | None = None
    rename: bool | None = None
    """True if the player has just chosen `name`; false if it is a guess, which renames nobody."""


class Ping(Request, tag="ping"):
    """`pong`."""


class Create(Request, tag="create"):
    """`room`, with the sender seated as host.

    `challenge` names a finished race: the room takes its deal, undo setting and time limit, and
    its best runs play along as ghosts. `retry` names a race of the sender's: a practice room starts
    from their position after `at` moves of it.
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
    format: RaceFormat | None = None
    length: Length | None = None
    grace: Grace | None = None
    opening: str | None = None
    listed: bool | None = None
    rated: bool | None = None
    rounds: Rounds | None = None
    pause: Pause | None = None
    announce: bool | None = None
    coach: bool | None = None
    retry: str | None = None
    at: Offset | None = None
    club: str | None = None
    """A club of the host's, in which the room's nights are listed."""


class Join(Request, tag="join"):
    """`room`, then `board` if the sender has a run and `result` if the race is over."""

    code: str
    resume: bool = False
    """Be refused rather than take the seat from another `instance` that is online."""


class Watch(Request, tag="watch"):
    """`room`, then the broadcasts, with no seat and no cards."""

    code: str


class Ready(Request, tag="ready"):
    """`ok`, and a `room` broadcast."""

    ready: bool


class Configure(Request, tag="configure"):
    """`ok`, and a `room` broadcast. Host only, in the lobby; absent fields stay as they are.

    A new variant, grade, format, length or seed brings a new deal and a new `race`. An empty
    seed asks for a deal of the server's.
    """

    variant: Variant | None = None
    seed: str | None = None
    time_limit: TimeLimit | None = None
    countdown: Countdown | None = None
    undo: bool | None = None
    grade: Literal["easy", "medium", "hard", "any"] | None = None
    spectate: bool | None = None
    format: RaceFormat | None = None
    length: Length | None = None
    grace: Grace | None = None
    opening: str | None = None
    listed: bool | None = None
    rated: bool | None = None
    rounds: Rounds | None = None
    pause: Pause | None = None
    announce: bool | None = None
    coach: bool | None = None


class AddBot(Request, tag="add_bot"):
    """`ok`, and a `room` broadcast. Host only, in the lobby."""

    strength: Strength = Strength.REGULAR


class Remove(Request, tag="remove"):
    """`ok`, and a `room` broadcast. Host only. Whoever is removed can neither join nor watch."""

    player: str


class HandOver(Request, tag="hand_over"):
    """`ok`, and a `room` broadcast. Host only: makes another person the host."""

    player: str


class Readmit(Request, tag="readmit"):
    """`ok`, and a `room` broadcast. Host only: a removed player may join again."""

    player: str


class Hold(Request, tag="hold"):
    """`ok`, and a `room` broadcast. Host only: keeps a night's next round back, or lets it go."""

    held: bool = True


class EndNight(Request, tag="end_night"):
    """`ok`, then `final`. Host only. A round under way stops as with `end`."""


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

    race: str | None = None


class End(Request, tag="end"):
    """`ok`, then the `result`. Host only: stops every run at its score."""

    race: str | None = None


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


class Coach(Request, tag="coach"):
    """Switches a practice room's `verdict` messages on or off, in any phase."""

    on: bool


class Daily(Request, tag="daily"):
    """`room` and `board`: starts today's attempt, or resumes one that is still running."""

    variant: Variant | None = None
    format: RaceFormat = RaceFormat.CLASSIC


class GetDailyInfo(Request, tag="daily_info"):
    """`daily_info`. Starts nothing. With no `date`: a running attempt's day, or else today."""

    variant: Variant | None = None
    date: datetime.date | None = None
    format: RaceFormat = RaceFormat.CLASSIC


class GetLeaderboard(Request, tag="leaderboard"):
    """`leaderboard`, for the day, ISO week or month that holds `date`."""

    variant: Variant | None = None
    date: datetime.date | None = None
    offset: Offset = 0
    limit: PageSize = 50
    period: Period = Period.DAY
    format: RaceFormat = RaceFormat.CLASSIC
    club: str | None = None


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


class Link(Request, tag="link"):
    """`link_code`, with which another device becomes the same player."""


class SignOut(Request, tag="sign_out"):
    """`ok`, once every other device's token has been ended."""


class Quick(Request, tag="quick"):
    """`room`: a seat in a public race, which starts by itself."""

    variant: Variant | None = None
    format: RaceFormat | None = None
    length: Length = Length.STANDARD


class GetRooms(Request, tag="rooms"):
    """`rooms`."""


class GetRatings(Request, tag="ratings"):
    """`ratings`."""

    format: RaceFormat = RaceFormat.CLASSIC
    offset: Offset = 0
    limit: PageSize = 50
    club: str | None = None


class GetRoomRatings(Request, tag="room_ratings"):
    """`room_ratings` of the people in the sender's room."""


class GetRatingHistory(Request, tag="rating_history"):
    """`rating_history` of the sender."""

    format: RaceFormat = RaceFormat.CLASSIC


class Say(Request, tag="say"):
    """`ok`, and a `said` broadcast."""

    text: str


class React(Request, tag="react"):
    """`ok`, and a `reacted` broadcast."""

    reaction: Reaction


class GetDeck(Request, tag="deck"):
    """`deck`, for a client that has no shuffle of its own."""

    seed: str


class ReadSeed(Request, tag="read_seed"):
    """`seed_readings`: what somebody who typed or pasted this may have meant."""

    text: Annotated[str, Meta(max_length=8 * limits.SEED_LENGTH)]


class GetSheet(Request, tag="sheet"):
    """`sheet`: the whole of a table, for a spreadsheet.

    `id` names a club, a contest, an event, a challenge's race or a night. Without one, `night` is
    that of the sender's room.
    """

    table: Literal["leaderboard", "ratings", "night", "club", "contest", "event", "challenge"]
    variant: Variant | None = None
    format: RaceFormat = RaceFormat.CLASSIC
    date: datetime.date | None = None
    period: Period = Period.DAY
    id: str | None = None
    club: str | None = None


class GetCost(Request, tag="cost"):
    """`cost`: what it would mean to send that request now. It is refused if that would be."""

    of: Literal["start", "end", "end_night", "remove", "resign"]
    player: str = ""


class GetQr(Request, tag="qr"):
    """`qr`, for a client that has no encoder of its own."""

    text: Annotated[str, Meta(pattern=rf"\A[ -~]{{1,{limits.QR_LENGTH}}}\Z")]


class NewClub(Request, tag="new_club"):
    """`club`, with the sender as its organiser."""

    name: str


class JoinClub(Request, tag="join_club"):
    """`club`. `invite` is the code, or a link that ends with it."""

    invite: str


class GetClub(Request, tag="club"):
    """`club`."""

    id: str


class GetClubs(Request, tag="clubs"):
    """`clubs` that the sender is in."""


class LeaveClub(Request, tag="leave_club"):
    """`clubs`."""

    club: str


class EditClub(Request, tag="edit_club"):
    """`club`. Organisers only; `remove`, `appoint` and `dismiss` each name a member."""

    club: str
    name: str | None = None
    new_invite: bool = False
    remove: str | None = None
    appoint: str | None = None
    dismiss: str | None = None
    """An organiser, who stays a member."""


class NewContest(Request, kw_only=True):
    club: str
    name: str
    variant: Variant = Variant.MISS_MILLIGAN
    format: RaceFormat = RaceFormat.SPRINT
    length: Length = Length.STANDARD
    time_limit: TimeLimit | None = None
    time_zone: str | None = None
    """As in `Europe/London`; the server's by default."""


class NewLeague(NewContest, tag="new_league", kw_only=True):
    """`contest`. Organisers only."""

    rounds: LeagueRounds
    every: Span
    window: Span | None = None
    best: LeagueRounds | None = None
    opens_at: int | None = None


class NewCup(NewContest, tag="new_cup", kw_only=True):
    """`contest`, drawn among the members. Organisers only."""

    window: Span


class NewSeason(Request, tag="new_season"):
    """`contest`: one that is over, again from now. Organisers only."""

    id: str


class GetContest(Request, tag="contest"):
    """`contest`."""

    id: str


class EndContest(Request, tag="end_contest"):
    """`contest`. Organisers only. Its windows close, and no more open."""

    id: str


class Extend(Request, tag="extend"):
    """`contest`. Organisers only: an event that has yet to close stays open for longer."""

    event: str
    seconds: Span


class Void(Request, tag="void"):
    """`contest`. Organisers only: a player's attempt counts as a no-show, or counts again."""

    event: str
    player: str
    void: bool = True


class MakeAttempt(Request, tag="attempt"):
    """`room` and `board`: starts the sender's one attempt, or resumes it."""

    event: str


class GetEventTable(Request, tag="event_table"):
    """`event_table` of a league's round or a cup's tie."""

    event: str


class GetAgenda(Request, tag="agenda"):
    """`agenda`: what awaits the sender."""


class GetCalendar(Request, tag="calendar"):
    """`calendar`: the sender's secret link. `renew` ends the one before."""

    renew: bool = False


class GetChallengeTable(Request, tag="challenge_table"):
    """`challenge_table`."""

    race: str


class GetNight(Request, tag="night"):
    """`night`: a table that has outlived its room."""

    id: str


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
    | HandOver
    | Start
    | Move
    | Resign
    | End
    | Leave
    | Rematch
    | Spectate
    | GetHint
    | Coach
    | Daily
    | GetDailyInfo
    | GetLeaderboard
    | GetRecord
    | Analyse
    | GetStats
    | Forget
    | Readmit
    | Hold
    | EndNight
    | Link
    | SignOut
    | Quick
    | GetRooms
    | GetRatings
    | GetRoomRatings
    | GetRatingHistory
    | Say
    | React
    | GetDeck
    | GetQr
    | ReadSeed
    | GetSheet
    | GetCost
    | NewClub
    | JoinClub
    | GetClub
    | GetClubs
    | LeaveClub
    | EditClub
    | NewLeague
    | NewCup
    | NewSeason
    | GetContest
    | EndContest
    | Extend
    | Void
    | MakeAttempt
    | GetEventTable
    | GetAgenda
    | GetCalendar
    | GetChallengeTable
    | GetNight
)
