"""How things are put into words, the same on every screen and in every report."""

import datetime
from collections.abc import Sequence
from typing import Any, Final, NamedTuple, TypeVar

import regex

from milligan_protocol.cards import CARDS_IN_PLAY
from milligan_protocol.messages import PlayerRating, Room
from milligan_protocol.text import clock as clock
from milligan_protocol.text import ordinal as ordinal
from milligan_protocol.text import printable
from milligan_protocol.vocabulary import (
    Length,
    PlayerKind,
    RaceFormat,
    RoomKind,
    SeedSource,
    Status,
    Variant,
)
from milligan_seeds import find_practice_deal

_Option = TypeVar("_Option")

DEAD_END: Final = "A dead end: no more cards can go up."
FORMATS: Final = {
    (RaceFormat.SPRINT, Length.STANDARD): "first to 104, in about three minutes",
    (RaceFormat.SPRINT, Length.SHORT): "first to 104, in about a minute",
    (RaceFormat.CLASSIC, Length.STANDARD): "the whole game, in about ten minutes",
}
UNITS: Final = {"week": 604_800, "day": 86_400, "hour": 3600, "minute": 60, "second": 1}
USUAL_LEAGUE: Final[dict[str, Any]] = {"rounds": 8, "every": UNITS["week"]}
USUAL_CUP: Final[dict[str, Any]] = {"window": 3 * UNITS["day"]}

_RIGHT_TO_LEFT: Final = r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]\p{M}*"
# It stops where our own words or columns begin: at a Latin letter, ": " or a double space.
_RIGHT_TO_LEFT_RUN: Final = regex.compile(
    rf"{_RIGHT_TO_LEFT}(?:(?:(?!  |: )\P{{Bidi_Class=L}})*{_RIGHT_TO_LEFT})?"
)


class Game(NamedTuple):
    """What a player is told about a variant. The server alone enforces it."""

    title: str
    empty_column: str
    shows_reserve: bool


_GAMES: Final[dict[str, Game]] = {
    Variant.MISS_MILLIGAN: Game("Miss Milligan", "only a king, or a run headed by one", True),
    Variant.MILLIE: Game("Millie", "any card or run", False),
    Variant.IMPERIAL_GUARDS: Game("Imperial Guards", "any card or run", True),
}


def game(variant: str) -> Game:
    return _GAMES.get(variant) or Game(printable(variant), "what this server allows", True)


def format_name(race_format: str, length: str = Length.STANDARD) -> str:
    """As in `classic`, `sprint` or `short sprint`."""
    plain = race_format == RaceFormat.CLASSIC or length == Length.STANDARD
    return printable(race_format if plain else f"{length} {race_format}")


def title(variant: str, race_format: str, length: str = Length.STANDARD) -> str:
    """As in `Millie` or `Millie short sprint`."""
    name = game(variant).title
    return (
        name if race_format == RaceFormat.CLASSIC else f"{name} {format_name(race_format, length)}"
    )


def daily(variant: str, race_format: str) -> str:
    name = f"{game(variant).title} daily"
    return name if race_format == RaceFormat.CLASSIC else f"{name} {format_name(race_format)}"


def isolated(text: str) -> str:
    """Fence in right-to-left words, so that a terminal reorders nothing around them."""
    return text if text.isascii() else _RIGHT_TO_LEFT_RUN.sub("\u2067\\g<0>\u2069", text)


def following(options: Sequence[_Option], current: _Option) -> _Option:
    """The next option, round and round."""
    return options[(options.index(current) + 1) % len(options) if current in options else 0]


def day(text: str) -> datetime.date:
    return datetime.date.fromisoformat(text)


def span(seconds: int) -> str:
    """In the largest unit that it is a whole number of."""
    whole = (unit for unit, size in UNITS.items() if seconds and not seconds % size)
    unit = next(whole, "second")
    return count(seconds // UNITS[unit], unit)


def count(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'' if number == 1 else 's'}"


def either(options: Sequence[str]) -> str:
    return listed(options, "or")


def listed(items: Sequence[str], joint: str = "and") -> str:
    *others, last = items
    return f"{', '.join(others)} {joint} {last}" if others else last


def some(names: Sequence[str]) -> str:
    """A list that stays short in a full room."""
    return listed(names if len(names) <= 3 else [*names[:2], count(len(names) - 2, "other")])


def status(word: str, *, stopped: bool = False) -> str:
    """How a run stands. Many can clear the table, so `won` is kept for the race's winner."""
    if stopped:
        return "stopped"
    return "cleared" if word == Status.WON else printable(word).replace("_", " ")


def outcome(score: int, ms: int) -> str:
    if score == CARDS_IN_PLAY:
        return f"cleared the table in {clock(ms)}"
    return f"{count(score, 'card')} in {clock(ms)}"


def local_time(instant: int, pattern: str = "%a %d %b, %H:%M") -> str:
    try:
        moment = datetime.datetime.fromtimestamp(instant / 1000, datetime.UTC).astimezone()
    except (OverflowError, OSError, ValueError):
        return "an unknown time"
    return moment.strftime(pattern)


def when(instant: int, now: int) -> str:
    """As in `Thursday 21:00`, or with the date where the weekday would not be enough."""
    near = abs(instant - now) < 6000 * UNITS["day"]
    return local_time(instant, "%A %H:%M") if near else local_time(instant)


def deal(room: Room) -> str:
    """What is known of a room's deal, as in `Secret deal, proven winnable, easy`."""
    known = room.seed_source == SeedSource.HOST
    seed = room.seed if known and room.format == RaceFormat.CLASSIC else None
    if seed and (practice := find_practice_deal(room.variant, seed)):
        return f"Known deal {practice.name}, proven winnable"
    parts = [
        "Known deal" if known else "Secret deal",
        "proven winnable" if room.proven else "unproven",
    ]
    return ", ".join([*parts, room.grade] if room.grade else parts)


def occasion(room: Room) -> str:
    if room.kind == RoomKind.DAILY:
        return f"daily {room.date}"
    if room.title:
        return room.title
    if room.retry:
        return "playing on, for no record"
    if room.challenge:
        return "challenge"
    if room.kind == RoomKind.QUICK:
        return "quick match"
    if room.rounds and room.night:
        return f"round {room.number} of {room.rounds}"
    if room.rounds:
        return f"a night of {count(room.rounds, 'round')}"
    return "practice" if room.kind == RoomKind.PRACTICE else f"race {room.number}"


def named(label: str, kind: str) -> str:
    """A name that shows what is behind it, so that no bot or ghost passes for a person."""
    return label if kind == PlayerKind.HUMAN or kind in label.split() else f"{label} {kind}"


def rating(rated: PlayerRating | None) -> str:
    """As in `1512`, or `1512? +12`."""
    if rated is None:
        return ""
    change = "" if rated.change is None else f" {rated.change:+}"
    return f"{rated.rating}{'?' * rated.provisional}{change}"
