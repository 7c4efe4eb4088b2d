"""QR codes as lines of text."""

import itertools
from functools import lru_cache
from typing import Final

import segno

_HALVES: Final = {(0, 0): "█", (0, 1): "▀", (1, 0): "▄", (1, 1): " "}


@lru_cache(maxsize=8)
def qr_lines(text: str, *, margin: int = 2) -> list[str]:
    """Two modules to a character. The ink is the light ones, so show it light on dark."""
    rows = list(segno.make(text, micro=False).matrix_iter(border=margin))
    return [
        "".join(_HALVES[pair] for pair in zip(upper, lower, strict=True))
        for upper, lower in itertools.zip_longest(rows[::2], rows[1::2], fillvalue=rows[0])
    ]
