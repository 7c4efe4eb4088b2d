"""Printing for the operator. Players' names pass through here, and must not steer a terminal."""

import sys
from collections.abc import Sequence
from typing import TextIO

from milligan_protocol.text import printable


def say(line: str, *, file: TextIO | None = None) -> None:
    stream = file or sys.stdout
    encoding = stream.encoding or "utf-8"
    print(printable(line).encode(encoding, "backslashreplace").decode(encoding), file=stream)


def say_table(rows: Sequence[Sequence[str]]) -> None:
    """Names belong in the last column, the only one whose width does not matter."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for *cells, last in rows:
        say("  ".join([*map(str.ljust, cells, widths), last]).rstrip())


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"1 {noun}" if number == 1 else f"{number} {plural or noun + 's'}"
