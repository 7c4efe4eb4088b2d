"""How things are put into words, the same on every screen and in every report."""

import datetime
from collections.abc import Sequence
from typing import Final, NamedTuple

from milligan_protocol.cards import CARDS_IN_PLAY
from milligan_protocol.messages import Room
from milligan_protocol.text import clock as clock
from milligan_protocol.text import printable
from milligan_protocol.vocabulary import RoomKind, SeedSource, Variant
from milligan_seeds import find_practice_deal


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


def span(seconds: int) -> str:
    return (
        count(seconds // 60, "minute") if seconds and not seconds % 60 else count(seconds, "second")
    )


def count(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'' if number == 1 else 's'}"


def either(options: Sequence[str]) -> str:
    *others, last = options
    return f"{', '.join(others)} or {last}" if others else last


def ordinal(number: int) -> str:
    last = 0 if 11 <= number % 100 <= 13 else number % 10
    return f"{number:,}{ {1: 'st', 2: 'nd', 3: 'rd'}.get(last, 'th') }"


def status(word: str) -> str:
    return printable(word).replace("_", " ")


def outcome(score: int, ms: int) -> str:
    if score == CARDS_IN_PLAY:
        return f"won in {clock(ms)}"
    return f"{count(score, 'card')} in {clock(ms)}"


def local_time(instant: int, pattern: str = "%a %d %b, %H:%M") -> str:
    try:
        moment = datetime.datetime.fromtimestamp(instant / 1000, datetime.UTC).astimezone()
    except (OverflowError, OSError, ValueError):
        return "an unknown time"
    return moment.strftime(pattern)


def deal(room: Room) -> str:
    """What is known of a room's deal, as in `Secret deal, proven winnable, easy`."""
    known = room.seed_source == SeedSource.HOST
    listed = find_practice_deal(room.variant, room.seed) if room.seed and known else None
    if listed:
        return f"Known deal {listed.name}, proven winnable"
    parts = [
        "Known deal" if known else "Secret deal",
        "proven winnable" if room.proven else "unproven",
    ]
    return ", ".join([*parts, room.grade] if room.grade else parts)


def occasion(room: Room) -> str:
    if room.kind == RoomKind.DAILY:
        return f"daily {room.date}"
    return "practice" if room.kind == RoomKind.PRACTICE else f"race {room.number}"
