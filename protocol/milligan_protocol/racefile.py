"""The race file: everything needed to replay and check a finished race."""

import json
from typing import Annotated, Final

import msgspec
from msgspec import Meta, Struct

from milligan_protocol import limits
from milligan_protocol.text import printable

FORMAT: Final = 1
FORMAT_WITH_OPENING: Final = 2
FORMATS: Final = (FORMAT, FORMAT_WITH_OPENING)

# The largest race has every seat taken and every run at its limit. If every other move plays all
# 104 cards and the next takes them back, its file is 53 MiB. So size alone cannot tell it from
# one that would take gigabytes to parse, but the marks that begin its values can.
_MOST_TURNS: Final = limits.SEATS * limits.MOVES_IN_RUN
_SPARE_MARKS: Final = 50_000  # For all but the turns, and for marks inside names.
_MOST_MARKS: Final = {
    b"[": _MOST_TURNS + _SPARE_MARKS,
    b",": 2 * _MOST_TURNS + _SPARE_MARKS,
    b"{": _SPARE_MARKS,
}

_Count = Annotated[int, Meta(ge=0)]
_Text = Annotated[str, Meta(max_length=1024)]
_Line = Annotated[str, Meta(max_length=len("12x104 ") * limits.MOVES_IN_RUN)]


class RaceFileError(ValueError):
    """The file is not a race file, or contradicts itself. The message is for a person."""


class FiledRun(Struct, kw_only=True):
    id: _Text
    name: _Text
    kind: _Text
    status: _Text
    place: int
    score: _Count
    ms: _Count
    moves: list[tuple[_Count, _Text]]
    """For each accepted message: its time from the start, and what it played."""


class RaceFile(Struct, kw_only=True, omit_defaults=True):
    format: int
    race: _Text
    kind: _Text
    variant: _Text
    seed: _Text
    seed_source: _Text
    commitment: _Text
    undo: bool
    starts_at: int
    time_limit: int
    players: list[FiledRun]
    proof: _Line | None = None
    """The server's winning line for a proven deal, space-separated. It follows the opening."""
    opening: _Line | None = None
    """The moves from the deal to the position that every run of a sprint or a retry starts from."""
    length: _Text | None = None
    """Of a sprint. A file with an opening and no length is of a classic game's retry."""
    round: int | None = None
    """Which race of the room's series or night it was, from 1."""


def format_for(opening: str | None) -> int:
    """The oldest format that will do, so that older programs can read classic races."""
    return FORMAT if opening is None else FORMAT_WITH_OPENING


def write_race_file(race: RaceFile) -> bytes:
    return msgspec.json.encode(race)


def read_race_file(data: bytes) -> RaceFile:
    """Parse a race file in any Unicode encoding. This checks its shape, not its games."""
    if len(data) > limits.RACE_FILE_BYTES:
        raise RaceFileError(f"The file is larger than {limits.RACE_FILE_BYTES >> 20} MiB.")
    if not data:
        raise RaceFileError("The file is empty.")
    if any(data.count(mark) > most for mark, most in _MOST_MARKS.items()):
        raise RaceFileError(
            f"The file holds more than any race can: {limits.SEATS} runs "
            f"of {limits.MOVES_IN_RUN:,} moves."
        )
    fields = _parse(data)
    if not isinstance(fields, dict) or "format" not in fields:
        raise RaceFileError("The file is JSON, but not a race file.")
    if type(fields["format"]) is int and fields["format"] not in FORMATS:
        raise RaceFileError(
            f"This version of Milligan reads race files up to format {FORMAT_WITH_OPENING} only."
        )
    try:
        race = msgspec.convert(fields, RaceFile)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise RaceFileError(f"The race file is malformed: {printable(str(error))}.") from None
    if race.format != format_for(race.opening):
        raise RaceFileError(
            f"A race file has an opening if, and only if, its format is {FORMAT_WITH_OPENING}."
        )
    return race


def _parse(data: bytes) -> object:
    # The standard library's parser detects UTF-16, UTF-32 and byte order marks.
    try:
        return json.loads(data, object_pairs_hook=_without_repeats, parse_float=_number)
    except RaceFileError:
        raise
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        raise RaceFileError(f"The file is cut off or is not JSON (at {where}).") from None
    except UnicodeError:
        raise RaceFileError("The file is cut off or is not UTF-8 or UTF-16 text.") from None
    except MemoryError:  # One emoji makes Python keep all of a text at four bytes a character.
        raise RaceFileError("The file is too large for the memory that is left.") from None
    except (ValueError, RecursionError):
        raise RaceFileError("The file is not a race file.") from None


def _number(text: str) -> int | float:
    # JSON has one kind of number, and some tools write 5 back as 5.0.
    value = float(text)
    return int(value) if value.is_integer() else value


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    # Parsers disagree on which of two values wins, so a file could verify as one race and
    # display as another.
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise RaceFileError("The race file gives the same field twice.")
    return fields
