"""A day's result, for pasting into a chat. It names no card."""

import math
from datetime import date
from typing import Final

from milligan_protocol.cards import CARDS_IN_PLAY
from milligan_protocol.messages import Entry
from milligan_protocol.text import clock, ordinal
from milligan_protocol.vocabulary import RaceFormat
from milligan_server.room.formats import Course

_CELLS: Final = 13


def title_of(course: Course) -> str:
    return f"{course.title} daily" + f" {course.format}" * (course.format is not RaceFormat.CLASSIC)


def share_text(course: Course, day: date, mine: Entry, players: int, streak: int) -> str:
    # Any card fills the first cell, and only the last card fills the last.
    filled = math.ceil(mine.score * _CELLS / CARDS_IN_PLAY)
    filled -= filled == _CELLS and mine.score < CARDS_IN_PLAY
    cells = "■" * filled + "□" * (_CELLS - filled)
    return (
        f"{title_of(course)} {day}\n"
        f"{cells} {mine.score}/{CARDS_IN_PLAY} in {clock(mine.ms)}\n"
        f"{ordinal(mine.place)} of {players:,}, streak {streak}"
    )
