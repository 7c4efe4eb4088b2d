"""The race file: everything needed to replay and check a finished race."""

import json
from typing import Annotated, Final

import msgspec
from msgspec import Meta, Struct

from milligan_protocol import limits
from milligan_protocol.text import printable

FORMAT: Final = 1

_Count = Annotated[int, Meta(ge=0)]


class RaceFileError(ValueError):
    """The file is not a race file, or contradicts itself. The message is for a person."""


class RecordedPlayer(Struct, kw_only=True):
    id: str
    name: str
    kind: str
    status: str
    place: int
    score: _Count
    ms: _Count
    moves: list[tuple[_Count, str]]
    """For each accepted message: its time from the start, and what it played."""


class RaceFile(Struct, kw_only=True, omit_defaults=True):
    format: int
    race: str
    kind: str
    variant: str
    seed: str
    seed_source: str
    commitment: str
    undo: bool
    starts_at: int
    time_limit: int
    players: list[RecordedPlayer]
    proof: str | None = None
    """The server's winning line for a proven deal, space-separated."""


def write_race_file(race: RaceFile) -> bytes:
    return msgspec.json.encode(race)


def read_race_file(data: bytes) -> RaceFile:
    """Parse a race file in any Unicode encoding. This checks its shape, not its games."""
    if len(data) > limits.RACE_FILE_BYTES:
        raise RaceFileError(f"The file is larger than {limits.RACE_FILE_BYTES >> 20} MiB.")
    if not data:
        raise RaceFileError("The file is empty.")
    fields = _parse(data)
    if not isinstance(fields, dict) or "format" not in fields:
        raise RaceFileError("The file is JSON, but not a race file.")
    if type(fields["format"]) is int and fields["format"] != FORMAT:
        raise RaceFileError(f"This version of Milligan reads race files of format {FORMAT} only.")
    try:
        return msgspec.convert(fields, RaceFile)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise RaceFileError(f"The race file is malformed: {printable(str(error))}.") from None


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
