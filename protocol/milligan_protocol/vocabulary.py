"""The words that messages use. A newer server may add to any set, so clients receive plain text."""

from enum import StrEnum


class Variant(StrEnum):
    MISS_MILLIGAN = "miss-milligan"
    MILLIE = "millie"
    IMPERIAL_GUARDS = "imperial-guards"


class RaceFormat(StrEnum):
    CLASSIC = "classic"
    SPRINT = "sprint"


class Length(StrEnum):
    """How much of the game a sprint leaves to play."""

    STANDARD = "standard"
    SHORT = "short"


class RoomKind(StrEnum):
    RACE = "race"
    PRACTICE = "practice"
    DAILY = "daily"
    QUICK = "quick"
    EVENT = "event"
    """An attempt at a league's round or a cup's tie."""


class Phase(StrEnum):
    LOBBY = "lobby"
    COUNTDOWN = "countdown"
    RACING = "racing"
    FINISHED = "finished"


class PlayerKind(StrEnum):
    HUMAN = "human"
    BOT = "bot"
    GHOST = "ghost"


class Status(StrEnum):
    WAITING = "waiting"
    PLAYING = "playing"
    STUCK = "stuck"
    WON = "won"
    RESIGNED = "resigned"
    TIMED_OUT = "timed_out"


class SeedSource(StrEnum):
    SERVER = "server"
    HOST = "host"


class Grade(StrEnum):
    EASY = "easy"
    MEDIUM = "medium"
    HARD = "hard"


class Strength(StrEnum):
    BEGINNER = "beginner"
    REGULAR = "regular"
    EXPERT = "expert"


class Period(StrEnum):
    DAY = "day"
    WEEK = "week"
    MONTH = "month"


class Attempt(StrEnum):
    """Where a player stands with an event, such as a day's challenge."""

    OPEN = "open"
    RUNNING = "running"
    PLAYED = "played"
    MISSED = "missed"
    UPCOMING = "upcoming"


class ContestKind(StrEnum):
    LEAGUE = "league"
    CUP = "cup"


class EventState(StrEnum):
    UPCOMING = "upcoming"
    OPEN = "open"
    CLOSING = "closing"
    """Its window has closed, but an attempt is still running."""
    OVER = "over"


class NightState(StrEnum):
    RUNNING = "running"
    HELD = "held"
    OVER = "over"


class Reaction(StrEnum):
    """Each client draws these in its own way."""

    WAVE = "wave"
    CLAP = "clap"
    LAUGH = "laugh"
    WOW = "wow"
    OOPS = "oops"
    GOOD_GAME = "good_game"


class Barrier(StrEnum):
    """Why a `hello` was `forbidden`."""

    PASSWORD = "password"
    MEMBERS_ONLY = "members_only"
    BAD_INVITE = "bad_invite"
    BAD_LINK = "bad_link"
    SIGNED_OUT = "signed_out"
    BANNED = "banned"


class LeftReason(StrEnum):
    LEFT = "left"
    REMOVED = "removed"
    BANNED = "banned"
    CLOSED = "closed"


class ErrorCode(StrEnum):
    BAD_MESSAGE = "bad_message"
    UNSUPPORTED_VERSION = "unsupported_version"
    HELLO_FIRST = "hello_first"
    BAD_NAME = "bad_name"
    FORBIDDEN = "forbidden"
    NO_SUCH_ROOM = "no_such_room"
    NO_SUCH_RACE = "no_such_race"
    NO_SUCH_PLAYER = "no_such_player"
    ROOM_FULL = "room_full"
    NOT_HOST = "not_host"
    WRONG_PHASE = "wrong_phase"
    ILLEGAL_MOVE = "illegal_move"
    OUT_OF_ORDER = "out_of_order"
    REPLACED = "replaced"
    ALREADY_PLAYED = "already_played"
    NOT_REVEALED = "not_revealed"
    RATE_LIMITED = "rate_limited"
    UNAVAILABLE = "unavailable"
