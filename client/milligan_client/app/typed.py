"""Durations, times and names as people type them."""

import datetime
import re
import unicodedata
from collections.abc import Sequence
from typing import Final, Protocol, TypeVar

import tzlocal

from milligan_client.app import words
from milligan_client.errors import MilliganError
from milligan_protocol import limits
from milligan_protocol.text import printable

_AMOUNT: Final = r"([0-9]{1,9}(?:\.[0-9]+)?) ?([a-z]+)"
_UNITS: Final = {
    spelling: seconds
    for unit, seconds in words.UNITS.items()
    for spelling in (unit, f"{unit}s", unit[0])
} | {"sec": 1, "secs": 1, "min": 60, "mins": 60, "hr": 3600, "hrs": 3600}


class _Named(Protocol):
    id: str
    name: str


_Thing = TypeVar("_Thing", bound=_Named)


def duration(text: str) -> int:
    """The seconds in `7d`, `1h30m`, `2 weeks` or `3600`."""
    text = _folded(text)
    text += "s" * text.isdecimal()
    amounts = re.findall(_AMOUNT, text)
    if not re.fullmatch(f"(?:{_AMOUNT},? ?)+", text) or any(u not in _UNITS for _, u in amounts):
        raise MilliganError("Give a length of time such as 7d, 36h, 90m, or 3600 for seconds.")
    seconds = round(sum(float(number) * _UNITS[unit] for number, unit in amounts))
    if not limits.MIN_WINDOW <= seconds <= limits.MAX_WINDOW:
        shortest, longest = words.span(limits.MIN_WINDOW), words.span(limits.MAX_WINDOW)
        raise MilliganError(f"A length of time must be from {shortest} to {longest}.")
    return seconds


def rounds(text: str) -> int:
    if not re.fullmatch("[0-9]{1,9}", text := _folded(text)) or not (
        1 <= int(text) <= limits.LEAGUE_ROUNDS
    ):
        raise MilliganError(f"Give a number of rounds from 1 to {limits.LEAGUE_ROUNDS}.")
    return int(text)


def instant(text: str) -> int:
    """A local date and time, in Unix milliseconds."""
    try:
        return round(datetime.datetime.fromisoformat(_folded(text).upper()).timestamp() * 1000)
    except (ValueError, OverflowError):
        raise MilliganError("Give a date and time such as 2027-01-31 19:00.") from None


def time_zone() -> str | None:
    """This machine's, if it has a name."""
    try:
        return tzlocal.get_localzone_name()
    except (LookupError, ValueError):
        return None


def one_of(things: Sequence[_Thing], typed: str, what: str) -> _Thing:
    """By its id, its link, its name or a part of that. With nothing typed, the only one."""
    wanted = _folded(typed)
    found = (
        [each for each in things if each.id == wanted.rpartition("/")[2]]
        or [each for each in things if _folded(each.name) == wanted]
        or [each for each in things if wanted in _folded(each.name)]
    )
    if len(found) == 1:
        return found[0]
    if not things:
        raise MilliganError(f"You are in no {what} on this server; see `milligan {what} --help`.")
    problem = f"Which {what}?" if found else f"You are in no {what} called '{typed}'."
    known = "; ".join(f"{each.name} ({each.id})" for each in (found or things)[:10])
    raise MilliganError(printable(f"{problem} Give a name or an id: {known}."))


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
