"""CSV that a spreadsheet opens rightly, and in which users' text stays text."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import Final

import regex

Cell = str | int | None

# Quotes do not stop a formula, but an apostrophe does. Where the separator is a semicolon our
# quotes are not even seen as such, so a cell can begin after any semicolon in a name.
_FORMULA: Final = regex.compile(
    r"(^|;)(?=[\s\"\p{DI}]*[-=+@\uff1d\uff0b\uff0d\uff20\ufe62-\ufe66\ufe6b])"
)


def as_csv(rows: Iterable[Sequence[Cell]]) -> str:
    text = io.StringIO()
    text.write("\N{BYTE ORDER MARK}")  # Without it, Excel garbles accents.
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(
        [_FORMULA.sub(r"\1'", cell) if isinstance(cell, str) else cell for cell in row]
        for row in rows
    )
    return text.getvalue()
