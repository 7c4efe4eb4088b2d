"""A grid of character cells to draw on. Text put here is only ever text, and stays in its box."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from typing import Final, Literal, NamedTuple

from rich.cells import cell_len, split_graphemes
from rich.console import Console
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from milligan_client.app.words import isolated
from milligan_client.ui.look import Look

_CONSOLE: Final = Console()


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    @property
    def right(self) -> int:
        return self.x + self.width

    @property
    def bottom(self) -> int:
        return self.y + self.height

    def below(self, y: int) -> "Box":
        """What is left of this box from a row down."""
        return Box(self.x, y, self.width, max(self.bottom - y, 0))

    def centred(self, width: int) -> "Box":
        """The middle of this box, with a margin on either side."""
        width = min(width, self.width - 2)
        return Box(self.x + (self.width - width) // 2, self.y, width, self.height)


class Canvas:
    def __init__(self, width: int, height: int, look: Look) -> None:
        self.width, self.height = width, height
        self.look = look
        self.palette = look.palette
        # The second cell of a wide character is empty.
        self._characters = [[" "] * width for _ in range(height)]
        self._styles = [[self.palette.page] * width for _ in range(height)]
        self._targets: list[tuple[Box, object]] = []

    def fill(self, box: Box, style: Style) -> None:
        left, right = max(box.x, 0), min(box.right, self.width)
        for y in range(max(box.y, 0), min(box.bottom, self.height)):
            self._write(left, y, [" "] * (right - left))
            self._styles[y][left:right] = [self.palette.page + style] * (right - left)

    def put(
        self,
        x: int,
        y: int,
        text: str,
        style: Style | None = None,
        *,
        width: int | None = None,
        align: Literal["<", "^", ">"] = "<",
    ) -> int:
        """Write one line over what is there, cut to `width`. Returns where it ends."""
        width = self.width - x if width is None else min(width, self.width - x)
        if not 0 <= y < self.height or x < 0 or width <= 0:
            return x
        cells = _cells(self.look.spell(text))
        if len(cells) > width:
            cells = _cut(cells, width, "~" if self.look.ascii_only else "…")
        x += {"<": 0, "^": (width - len(cells)) // 2, ">": width - len(cells)}[align]
        self._write(x, y, cells)
        if style:
            row = self._styles[y]
            row[x : x + len(cells)] = [under + style for under in row[x : x + len(cells)]]
        return x + len(cells)

    def paragraph(self, x: int, y: int, width: int, text: str, style: Style | None = None) -> int:
        """Write wrapped text. Returns the row below it."""
        for line in self.wrap(text, width):
            self.put(x, y, line, style, width=width)
            y += 1
        return y

    def notice(self, box: Box, text: str, style: Style | None = None) -> None:
        """Write wrapped text in the middle of an otherwise empty box."""
        for y, line in enumerate(self.wrap(text, box.width - 4), box.y + box.height // 2 - 1):
            self.put(box.x, y, line, style, width=box.width, align="^")

    def wrap(self, text: str, width: int) -> list[str]:
        return _wrapped(self.look.spell(text), max(width, 2))

    def measure(self, text: str) -> int:
        return cell_len(self.look.spell(text))

    def clickable(self, box: Box, target: object) -> None:
        self._targets.append((box, target))

    def target_at(self, x: int, y: int) -> object | None:
        for box, target in reversed(self._targets):
            if box.x <= x < box.right and box.y <= y < box.bottom:
                return target
        return None

    def segments(self) -> Iterator[list[Segment]]:
        for characters, styles in zip(self._characters, self._styles, strict=True):
            runs = groupby(zip(characters, styles, strict=True), key=lambda cell: cell[1])
            yield [
                Segment(isolated("".join(cell[0] for cell in run)), style) for style, run in runs
            ]

    def _write(self, x: int, y: int, cells: list[str]) -> None:
        if not cells:
            return
        row, end = self._characters[y], x + len(cells)
        # Half of a wide character cannot be shown.
        if x and not row[x]:
            row[x - 1] = " "
        if end < self.width and not row[end]:
            row[end] = " "
        row[x:end] = cells


class CanvasWidget(Widget):
    """Shows a canvas, repainting only the lines that changed."""

    DEFAULT_CSS = "CanvasWidget { width: 100%; height: 100%; }"
    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self.strips: list[Strip] = []

    def show(self, canvas: Canvas) -> None:
        before, self.strips = self.strips, [Strip(row, canvas.width) for row in canvas.segments()]
        changed = [y for y, strip in enumerate(self.strips) if before[y : y + 1] != [strip]]
        if changed:
            self.refresh(*(Region(0, y, canvas.width, 1) for y in changed))

    def render_line(self, y: int) -> Strip:
        strip = self.strips[y] if y < len(self.strips) else Strip.blank(0)
        return strip.adjust_cell_length(self.size.width, Style())


@lru_cache(maxsize=4096)
def _cells(text: str) -> list[str]:
    if text.isascii():
        return list(text)
    cells: list[str] = []
    for start, end, width in split_graphemes(text)[0]:
        if width:
            # A joiner left dangling would swallow whatever is drawn next to it.
            cells += [text[start:end].rstrip("\u200d"), *[""] * (width - 1)]
    return cells


def _cut(cells: list[str], width: int, mark: str) -> list[str]:
    kept = cells[: width - 1]
    if kept and not cells[width - 1]:
        kept[-1] = " "
    return [*kept, mark]


@lru_cache(maxsize=256)
def _wrapped(text: str, width: int) -> list[str]:
    return [line.plain.rstrip() for line in Text(text).wrap(_CONSOLE, width)]
