"""A table as data, and as lines of text. Every table that is drawn or printed is one of these."""

import re
from collections.abc import Sequence
from itertools import compress
from typing import Final, NamedTuple

from rich.cells import cell_len, set_cell_size

from milligan_protocol.text import printable

_WIDEST_CELL: Final = 36
_NARROWEST_CUT: Final = 9
_NAME_SUFFIX: Final = re.compile(r"( #[0-9]{1,3})?( bot| ghost)?$")


class Row(NamedTuple):
    cells: Sequence[object]
    id: str = ""
    """What the row stands for, such as a player or a race."""
    mine: bool = False
    bar: float = 0
    """How much of the space beside the row a bar fills, from 0 to 1."""


class Table(NamedTuple):
    columns: dict[str, str]
    """Each heading, with `<` or `>` for the side that its cells keep to."""
    rows: Sequence[Row]

    def lines(self, width: int | None = None) -> list[str]:
        """The headings, then each row. Empty columns are left out, and wide ones give way."""
        texts = [[printable(str(cell)) for cell in row.cells] for row in self.rows]
        used = [any(row[index] for row in texts) for index in range(len(self.columns))]
        cells = [list(compress(row, used)) for row in (self.columns, *texts)]
        sides = list(compress(self.columns.values(), used))
        widths = [min(max(map(cell_len, each)), _WIDEST_CELL) for each in zip(*cells, strict=True)]
        while width and sum(widths) + 2 * len(widths) - 2 > width and max(widths) > _NARROWEST_CUT:
            widths[widths.index(max(widths))] -= 1
        return ["  ".join(map(_fit, row, widths, sides)).rstrip() for row in cells]


def clipped(text: str, width: int = 28) -> str:
    """Cut text short, but keep the `#2` or `bot` that tells a name apart."""
    if cell_len(text) <= width:
        return text
    suffix = found[0] if (found := _NAME_SUFFIX.search(text)) else ""
    return f"{set_cell_size(text, max(width - 3 - len(suffix), 0))}...{suffix}"


def _fit(cell: str, width: int, side: str) -> str:
    cell = clipped(cell, width)
    gap = " " * (width - cell_len(cell))
    return cell + gap if side == "<" else gap + cell
