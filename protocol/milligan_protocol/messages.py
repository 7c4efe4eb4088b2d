"""What a server sends: answers and broadcasts.

A field with a plain default is left off the wire while it has that value. Instants are Unix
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
    reason: str | None = None
    """Why a `hello` is `forbidden`, or a connection is about to be closed."""


class PlayerProgress(Struct, kw_only=True, omit_defaults=True, gc=False):
    id: str
    foundation: int
    score: int
    ms: int
    rows_left: int
    status: str
    ended: bool
    place: int | None = None
    """Among all the racers, ghosts too. Nil until the run has put a card up or has ended."""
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


class Named(Struct):
    id: str
    name: str
    label: str


class Stakes(Struct):
    rated: bool
    """Whether the race, as it stands, will change ratings."""
    text: str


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
    format: str
    length: str
    grace: int | None
    """The seconds that others have left once a person has won."""
    opening: str | None
    """The moves from the deal to a sprint's start, shown when the seed is."""
    listed: bool
    rated: bool
    """The setting. `stakes` says what it comes to."""
    stakes: Stakes
    rounds: int | None
    pause: int
    announce: bool
    coach: bool
    """Whether it sends a `verdict` when the game is lost. Only practice does."""
    retry: bool
    """Whether it plays on from a position of an earlier race, and so counts for nothing."""
    labels: dict[str, str]
    """Of everybody whom the room knows, but for the forgotten and the banned."""
    date: str | None = None
    """The day that a daily attempt belongs to."""
    event: str | None = None
    contest: str | None = None
    title: str | None = None
    """With `event` and `contest`, for an attempt: as in `Winter league: Round 3`."""
    challenge: str | None = None
    """The race that this one answers."""
    club: str | None = None
    watchers: list[Named] = []
    leavers: list[Player] = []
    """Racers who have given up their seats. They are still ranked."""
    lent_by: str | None = None
    """The absent host, who gets the role back on returning."""
    removed: list[Named] = []
    """Those whom the host has removed, and may readmit."""
    night: str | None = None
    """Once a night has begun. `number` is then the round."""
    next_at: int | None = None
    """When the next countdown begins by itself."""


class Board(Message, tag="board"):
    race: str
    seq: int
    columns: list[list[str]]
    foundations: list[int]
    reserve: list[str]
    rows_left: int
    legal: list[str] | None = None
    best: list[str] | None = None
    """With `legal`: for each pile that has a move, the one that its `*` shorthand stands for."""
    safe: str | None = None
    """With `legal`: the move that auto-play would make now."""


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
    best: list[str] | None = None
    safe: str | None = None


class Progress(Message, tag="progress"):
    race: str
    players: list[PlayerProgress]


class Standing(Struct, kw_only=True, omit_defaults=True):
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
    total: int
    """Series points in all."""
    stopped: bool = False
    """The run was cut short, by the host or the server."""
    note: str | None = None
    """Why the run did not count in the usual way."""
    played_on_from: int | None = None
    """A bot's score when the last person finished, if it went on to add to it."""


class NightStanding(Struct, kw_only=True):
    id: str
    name: str
    label: str
    kind: str
    place: int
    points: int
    firsts: int
    """Races won, which part equal points."""
    rounds: list[int | None]
    """A night's points for each round; nil for one that they did not race."""


class Result(Message, tag="result"):
    race: str
    seed: str | None
    standings: list[Standing]
    opening: str | None
    with_ghosts: list[Standing] = []
    """Where ghosts ran: the standings with them, and places among all."""
    series: list[NightStanding] = []
    """From a series' second race: everyone who has raced in it. A night has messages of its own."""
    called_off: bool = False
    """Nobody saw the cards, so there are no standings and no file."""


class Left(Message, tag="left"):
    reason: str


class Hint(Message, tag="hint"):
    seq: int
    """The board that the hint is for."""
    move: str | None
    """Nil when the search sees no way forward."""
    lost: bool = False
    back_to: int | None = None
    undos: int | None = None
    """With `lost`, these two are as in `verdict`."""


class Verdict(Message, tag="verdict"):
    """The practice game at `seq` can no longer be won."""

    race: str
    seq: int
    lost: bool
    back_to: int | None
    """The `seq` of the last winnable position, or nil if none is known."""
    undos: int | None
    """How many undos lead there, or nil if it takes a retry."""


class Entry(Struct, kw_only=True, omit_defaults=True):
    """A leaderboard row. Over a week or a month, `score` and `ms` are sums and `race` is nil."""

    id: str
    name: str
    place: int
    score: int
    ms: int
    race: str | None
    label: str
    """What to show: the name, unless it is invisible or like an older one on its page."""


class Leaderboard(Message, tag="leaderboard"):
    variant: str
    date: str
    period: str
    first_date: str
    last_date: str
    total: int
    entries: list[Entry]
    me: Entry | None
    format: str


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
    """Days in a row with a daily of any kind; today does not break it until it is over."""
    best_streak: int
    format: str
    share: str | None
    """The player's result as lines to paste into a chat. It names no card."""
    opening: str | None = None


class Record(Message, tag="record"):
    race: str
    json: str
    labels: dict[str, str]


class Slip(Struct, kw_only=True):
    """The move that turned a winnable position into a lost one."""

    seq: int
    move: str
    proved: bool
    """Otherwise no win was found after it, but there may be one."""
    instead: str
    why: str
    board: Board
    """The position in which `move` was made, and `instead` could have been."""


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
    slip: Slip | None
    """The move after `played`. Nil if no move lost the game."""
    opening: str | None = None
    """In a sprint or a retry, the moves that come before `played`."""


class VariantStats(Struct, kw_only=True):
    variant: str
    games: int
    wins: int
    """Tables cleared."""
    best_ms: int | None
    mean_loss_score: float | None
    streak: int
    """Wins in a row."""
    best_streak: int
    races_won: int
    """First places ahead of somebody. Dailies do not count."""


class SprintStats(VariantStats, kw_only=True):
    length: str


class RecentRace(Struct, kw_only=True):
    race: str
    kind: str
    variant: str
    starts_at: int
    status: str
    place: int
    racers: int
    """With `place`: for a daily, an event or a challenge, those on its table now."""
    score: int
    ms: int
    format: str
    length: str
    stopped: bool
    date: str | None
    """The day that a daily belongs to."""
    event: str | None = None
    challenge: str | None = None


class NightSummary(Struct, kw_only=True):
    id: str
    at: int
    """When its last round ended."""
    rounds: int
    over: bool
    players: int
    winners: list[str]
    """Their labels."""
    place: int | None
    """The sender's."""


class Stats(Message, tag="stats"):
    variants: list[VariantStats]
    recent: list[RecentRace]
    """Newest first."""
    daily_streak: int
    best_daily_streak: int
    sprints: list[SprintStats]
    """For each variant and length. `variants` is for classic races."""
    newcomer: bool
    """Until three tables have been cleared."""
    nights: list[NightSummary]
    """Newest first."""


class NightTable(Message, tag="night_table"):
    """How a night stands after a round that is not its last."""

    rounds: int
    """How many have been played."""
    standings: list[NightStanding]


class Final(NightTable, tag="final"):
    pass


class Said(Message, tag="said"):
    player: str
    text: str
    at: int
    """No two in a room are the same, so it also tells a line that has been seen before."""
    name: str
    label: str
    watcher: bool = False


class Reacted(Message, tag="reacted"):
    player: str
    reaction: str
    at: int
    name: str
    label: str


class LinkCode(Message, tag="link_code"):
    code: str
    expires_at: int


class Deck(Message, tag="deck"):
    cards: list[str]
    """In the order dealt."""


class Qr(Message, tag="qr"):
    rows: list[str]
    """Of `1` for dark and `0` for light, without the quiet margin."""


class Cost(Message, tag="cost"):
    text: str
    """Sentences for a question to the player. Empty if there is nothing to warn of."""


class Sheet(Message, tag="sheet"):
    name: str
    csv: str


class SeedReading(Struct):
    seed: str
    spelled: str
    """In quotes, with what cannot be seen written as code points."""


class SeedReadings(Message, tag="seed_readings"):
    readings: list[SeedReading]
    """The likeliest first."""


class ListedRoom(Struct, kw_only=True):
    code: str
    kind: str
    variant: str
    format: str
    length: str
    phase: str
    players: int
    joinable: bool


class Rooms(Message, tag="rooms"):
    rooms: list[ListedRoom]
    online: int


class RatingEntry(Struct, kw_only=True, omit_defaults=True):
    id: str
    name: str
    place: int | None
    """Nil for a player who is off the table: provisional, or long absent."""
    rating: int
    races: int
    label: str


class Ratings(Message, tag="ratings"):
    format: str
    total: int
    entries: list[RatingEntry]
    me: RatingEntry


class PlayerRating(Struct, kw_only=True):
    id: str
    rating: int
    provisional: bool
    change: int | None
    """What the room's current race did to it, if that was rated."""


class RoomRatings(Message, tag="room_ratings"):
    race: str
    format: str
    players: list[PlayerRating]


class RatedRace(Struct, kw_only=True):
    race: str
    at: int
    rating: int
    change: int


class Rivalry(Struct, kw_only=True, omit_defaults=True):
    id: str
    name: str
    wins: int
    losses: int
    draws: int
    label: str


class RatingHistory(Message, tag="rating_history"):
    format: str
    me: RatingEntry
    races: list[RatedRace]
    """Oldest first."""
    rivals: list[Rivalry]
    """Those met most often first."""


class Night(Message, tag="night"):
    id: str
    at: int
    variant: str
    format: str
    rounds: int
    over: bool
    standings: list[NightStanding]


class ChallengeTable(Message, tag="challenge_table"):
    race: str
    variant: str
    format: str
    entries: list[Entry]
    """The original racers, and each other player's first attempt. The first is the one to beat."""
    me: Entry | None


class ClubMember(Named):
    organiser: bool


class ContestSummary(Struct, kw_only=True):
    id: str
    name: str
    kind: str
    season: int
    over: bool
    winners: list[Named]


class Club(Message, tag="club", kw_only=True):
    id: str
    name: str
    organiser: bool
    """Whether the sender is one."""
    members: list[ClubMember]
    contests: list[ContestSummary]
    """Those that are running, and then the newest first."""
    nights: list[NightSummary]
    invite: str | None = None
    """For organisers. The link is the server's address followed by `/#club=INVITE`."""


class ClubSummary(Struct, kw_only=True):
    id: str
    name: str
    members: int
    organiser: bool


class Clubs(Message, tag="clubs"):
    clubs: list[ClubSummary]


class ContestStanding(Struct, kw_only=True, omit_defaults=True):
    id: str
    name: str
    label: str
    place: int
    points: int | None = None
    """This and the next three are a league's."""
    firsts: int | None = None
    rounds: list[int | None] | None = None
    """Points in each round that has opened; nil for a no-show."""
    totals: list[int] | None = None
    """What counted after each of those rounds, for a chart."""
    note: str | None = None
    """In a cup: how far they have got."""


class ContestEvent(Struct, kw_only=True, omit_defaults=True):
    id: str
    round: int
    title: str
    opens_at: int
    closes_at: int
    state: str
    attempt: str | None
    """The sender's; nil in somebody else's tie."""
    played: int
    players: int
    commitment: str | None
    """Nil until it is dealt, which is before anybody can play it."""
    seed: str | None
    """Nil until it is over."""
    entrants: list[str] | None = None
    winner: str | None = None


class Tie(Struct, kw_only=True):
    players: list[Named | None]
    """Two; nil for one who is not yet known, or for a bye."""
    seeds: list[int | None]
    event: str | None
    winner: str | None
    why: str | None
    """A phrase for how it was decided, such as `bye` or `walkover`."""


class BracketRound(Struct):
    title: str
    ties: list[Tie]
    """The winners of ties 1 and 2 meet in the next round's first, and so on."""


class Contest(Message, tag="contest", kw_only=True):
    id: str
    club: str
    name: str
    kind: str
    season: int
    over: bool
    organiser: bool
    variant: str
    format: str
    length: str
    time_limit: int
    time_zone: str
    best: int | None
    standings: list[ContestStanding]
    events: list[ContestEvent]
    bracket: list[BracketRound] | None = None
    reminder: str | None = None
    """For organisers: lines to paste into a chat, naming who has yet to play."""


class EventEntry(Struct, kw_only=True):
    id: str
    name: str
    label: str
    note: str | None
    """Why there is no place, such as `yet to play` or `void`."""
    place: int | None = None
    points: int | None = None
    score: int | None = None
    ms: int | None = None
    race: str | None = None
    """For a replay, once the event is over."""
    void: bool = False


class EventTable(Message, tag="event_table"):
    contest: str
    event: ContestEvent
    entries: list[EventEntry]


class AgendaItem(Struct, kw_only=True, omit_defaults=True):
    kind: str
    """`running`, `round`, `tie`, `answer`, `daily` or `upcoming`."""
    title: str
    text: str
    """Put `at` in local time for `{when}`, and `who` for `{who}`. It holds no user's text."""
    at: int | None = None
    who: str | None = None
    event: str | None = None
    """One to `attempt`."""
    closes_at: int | None = None
    contest: str | None = None
    code: str | None = None
    """A room to `join`."""
    race: str | None = None
    """For `challenge_table`."""
    share: str | None = None


class Agenda(Message, tag="agenda"):
    items: list[AgendaItem]
    """The most pressing first."""


class Calendar(Message, tag="calendar"):
    path: str
    """It follows the server's address and a slash."""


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
    | Verdict
    | Leaderboard
    | DailyInfo
    | Record
    | Analysis
    | Stats
    | NightTable
    | Final
    | Said
    | Reacted
    | LinkCode
    | Deck
    | Qr
    | Cost
    | Sheet
    | SeedReadings
    | Night
    | ChallengeTable
    | Club
    | Clubs
    | Contest
    | EventTable
    | Agenda
    | Calendar
    | Rooms
    | Ratings
    | RoomRatings
    | RatingHistory
)
