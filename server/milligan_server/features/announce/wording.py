"""The text of each post. Pure."""

import re
from collections.abc import Mapping, Sequence
from datetime import date
from typing import Final

from milligan_protocol.messages import Entry, NightTable
from milligan_protocol.text import clock
from milligan_server.room.formats import Course

_MOST_ROWS: Final = 20
# What any chat program reads as a mention, markup or a link. A dot or a hash needs more after it.
_ACTIVE: Final = re.compile(r"[@<>&\[\]*_~`|\\:/]|[.#](?=[^\W\d])")
_TO_FULL_WIDTH: Final = 0xFEE0


def inert(name: str) -> str:
    """Each service has its own escapes, but none gives a meaning to the full-width forms."""
    return _ACTIVE.sub(lambda found: chr(ord(found[0]) + _TO_FULL_WIDTH), name)


def night(course: Course, table: NightTable) -> tuple[str, str]:
    rounds = "1 round" if table.rounds == 1 else f"{table.rounds} rounds"
    people = [row for row in table.standings if row.points]
    lines = [f"{_place(row.place)} {inert(row.label)}: {row.points}" for row in people[:_MOST_ROWS]]
    if len(people) > _MOST_ROWS:
        lines.append(f"and {len(people) - _MOST_ROWS} more")
    return "Milligan: the night's final table", "\n".join([f"{_title(course)}, {rounds}", *lines])


def podiums(day: date, tables: Mapping[Course, Sequence[Entry]], link: str) -> tuple[str, str]:
    parts = [
        "\n".join([_title(course), *map(_podium_row, entries)])
        for course, entries in tables.items()
    ]
    return f"Milligan: the daily of {day}", "\n\n".join([*parts, f"Today's is open: {link}"])


def _podium_row(entry: Entry) -> str:
    name = inert(entry.label)
    return f"{_place(entry.place)} {name}: {entry.score} cards in {clock(entry.ms)}"


def _place(place: int) -> str:
    """Not `2.`, since Markdown would number a tie again."""
    return f"({place})"


def _title(course: Course) -> str:
    return f"{course.title} {course.format}"
