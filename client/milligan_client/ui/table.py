"""The one screen for every table.

A table is a function from a query to `Contents`. `show_table` calls it for the first view, and
again whenever a switch changes the query, a page is turned, or it is time to refresh:

    async def read(page: TablePage, format: str, offset: int, limit: int) -> Contents:
        answer = await client.ratings(format=format, offset=offset, limit=limit)
        keys = [page.switch("f", "classic", format="classic")]
        return Contents(["Ratings"], reports.ratings(answer), total=answer.total, keys=keys)

    await show_table(shell, read, paged=True, format="sprint")
"""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, Final, NamedTuple

from milligan_client.app import files
from milligan_client.app.table import Table
from milligan_client.ui.canvas import Box, Canvas
from milligan_client.ui.keys import Key, Scroll
from milligan_client.ui.page import Note, Page, Shell
from milligan_protocol import limits
from milligan_protocol.messages import Sheet

_ROWS_AROUND_A_PAGE: Final = 9

Drawing = Callable[[Canvas, Box], int]
"""Draws at the top of a box, and returns the row below."""


class Contents(NamedTuple):
    heading: Sequence[str]
    table: Table
    above: Sequence[str | Table | Drawing] = ()
    note: str = ""
    keys: Sequence[Key] = ()
    row_keys: Callable[[str], Iterable[Key]] | None = None
    """What can be done with a row, given its id. With this the table has a cursor."""
    total: int = 0
    """The rows of all pages."""
    csv: Callable[[], Awaitable[Sheet]] | None = None


Reader = Callable[..., Awaitable[Contents]]


async def show_table(
    shell: Shell, read: Reader, *, paged: bool = False, refresh: float = math.inf, **query: Any
) -> None:
    """A paged table's query also has `offset` and `limit`. `refresh` is in seconds."""
    if paged:
        query |= {"offset": 0, "limit": _page_size(shell.size.height)}
    page = TablePage(read, query, refresh)
    await page.load()
    await shell.show(page)


class TablePage(Page):
    contents: Contents

    def __init__(self, read: Reader, query: dict[str, Any], refresh: float) -> None:
        super().__init__()
        self._read, self._query, self._refresh = read, query, refresh
        self._loading, self._acting = asyncio.Lock(), asyncio.Lock()
        self._loaded_at = 0.0

    def switch(self, names: str, label: str = "", shown_as: str = "", **changes: Any) -> Key:
        """A key that changes the query, and goes back to the first page."""
        first_page = {"offset": 0} if "offset" in self._query else {}
        return Key(names, partial(self.load, **first_page, **changes), label, shown_as)

    def doing(self, names: str, action: Callable[[], Awaitable[object]], label: str) -> Key:
        """A key after whose action the table is read again. It does one thing at a time."""

        async def act() -> None:
            if not self._acting.locked():
                async with self._acting:
                    await action()
                await self.load()

        return Key(names, act, label, busy="One moment…")

    def asking(
        self, names: str, label: str, question: str, action: Callable[[], Awaitable[object]]
    ) -> Key:
        return Key(names, partial(self.ask, question, self.doing("y", action, "yes")), label)

    async def load(self, **changes: Any) -> None:
        async with self._loading:
            self._loaded_at = time.monotonic()
            contents = await self._read(self, **self._query | changes)
            chosen = self._chosen_id() if hasattr(self, "contents") else _own_id(contents)
            self.contents = contents
            self._query |= changes
            ids = [row.id for row in contents.table.rows]
            if (
                chosen and chosen in ids and contents.row_keys
            ):  # The cursor stays with its row, wherever that moves.
                self.scroll.cursor = ids.index(chosen)

    def heading(self) -> Sequence[str]:
        return self.contents.heading

    def status(self) -> Note:
        total, note = self.contents.total, self.contents.note
        if not total:
            return Note(note)
        offset, limit = self._query["offset"], self._query["limit"]
        return Note(f"{offset + 1:,} to {min(offset + limit, total):,} of {total:,}. {note}")

    def tick(self) -> None:
        if self.is_active and not self._loading.locked():
            limit = _page_size(self.app.size.height)
            if self._query.get("limit", limit) != limit:
                self.run(partial(self.load, limit=limit))
            elif time.monotonic() > self._loaded_at + self._refresh:
                self.run(self.load)
        self.redraw()

    def draw(self, canvas: Canvas, body: Box) -> None:
        box = body.centred(78).below(body.y + 1)
        for part in self.contents.above:
            if isinstance(part, str):
                y = canvas.paragraph(box.x, box.y, box.width, part, canvas.palette.strong)
            elif isinstance(part, Table):
                y = draw_rows(canvas, box, part, Scroll())
            else:
                y = part(canvas, box)
            box = box.below(y + (not isinstance(part, Table) or body.height > 24))
        if self.contents.table.rows:
            has_cursor = self.contents.row_keys is not None
            draw_rows(canvas, box, self.contents.table, self.scroll, cursor=has_cursor)

    def keys(self) -> Iterator[Key]:
        contents = self.contents
        if "offset" in self._query:
            yield Key("down pagedown", partial(self.scrolled, 1), "page", "↕")
            yield Key("up pageup", partial(self.scrolled, -1))
        elif contents.table.rows:
            yield from self.scroll.keys("choose" if contents.row_keys else "scroll")
        if contents.row_keys and contents.table.rows:
            yield from contents.row_keys(self._chosen_id())
        yield from contents.keys
        if contents.csv:
            yield csv_key(self, contents.csv)
        yield Key("q escape", self.close, "back")

    def scrolled(self, lines: int) -> None:
        if "offset" not in self._query:
            self.scroll.move(lines)
        elif (offset := self._query["offset"] + lines * self._query["limit"]) < self.contents.total:
            self.run(partial(self.load, offset=max(offset, 0)))

    def _chosen_id(self) -> str:
        rows = self.contents.table.rows
        return rows[self.scroll.index(len(rows))].id if rows else ""


def _own_id(contents: Contents) -> str:
    """A cursor begins on the player's last row."""
    mine = [row.id for row in contents.table.rows if row.mine and row.id]
    return mine[-1] if mine and contents.row_keys else ""


def csv_key(page: Page, fetch: Callable[[], Awaitable[Sheet]]) -> Key:
    async def save() -> None:
        sheet = await fetch()
        page.say(f"Saved as {files.save_here(sheet.csv.encode(), sheet.name, '.csv')}", seconds=20)

    return Key("s", save, "CSV", busy="Reading the whole table…")


def draw_rows(
    canvas: Canvas, box: Box, table: Table, scroll: Scroll, *, cursor: bool = False
) -> int:
    """Draw the rows that fit, and return the row below. Without a cursor, mine always shows."""
    palette, rows = canvas.palette, table.rows
    headings, *lines = table.lines(box.width)
    fit = len(rows) if len(rows) < box.height else max(box.height - 2, 1)
    shown = list((scroll.around_cursor if cursor else scroll.from_cursor)(len(rows), fit))
    mine = next((index for index, row in enumerate(rows) if row.mine), None)
    if mine is not None and mine not in shown and not cursor:
        shown[-1 if mine > shown[-1] else 0] = mine
    bars = box.x + max(map(canvas.measure, [headings, *lines])) + 2
    canvas.put(box.x, box.y, headings, palette.quiet, width=box.width)
    for y, index in enumerate(shown, box.y + 1):
        area, style = Box(box.x, y, box.width, 1), palette.accent if rows[index].mine else None
        if cursor:
            canvas.clickable(area, partial(scroll.move, index - scroll.cursor))
            if index == scroll.cursor:
                canvas.fill(area, style := palette.chosen)
        canvas.put(box.x, y, lines[index], style, width=box.width)
        bar = "━" * math.ceil(rows[index].bar * (box.right - bars))
        canvas.put(bars, y, bar, style or palette.good)
    below = box.y + 1 + len(shown)
    if fit < len(rows):
        canvas.put(box.x, below, f"{len(rows)} in all; ↕ scrolls", palette.quiet)
    return below + (fit < len(rows))


def _page_size(height: int) -> int:
    return min(max(height - _ROWS_AROUND_A_PAGE, 1), limits.LEADERBOARD_PAGE)
