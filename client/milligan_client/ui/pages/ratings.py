"""The table of ratings, and the story of the player's own."""

from collections.abc import Iterator, Sequence
from functools import partial

from milligan_client.app import ratings, sheets, words
from milligan_client.app.user import Visit
from milligan_client.ui import chart
from milligan_client.ui.canvas import Box, Canvas
from milligan_client.ui.page import Key, Note, Page, Scroll, Shell
from milligan_client.ui.pages.paged import PagedPage, page_size
from milligan_protocol.messages import RatingHistory, Ratings
from milligan_protocol.names import shown
from milligan_protocol.vocabulary import RaceFormat


async def show_ratings(shell: Shell, visit: Visit, race_format: str) -> None:
    rows = page_size(shell.size.height)
    await shell.show(
        RatingsPage(visit, await visit.client.ratings(format=race_format, limit=rows), rows)
    )


async def show_history(shell: Shell, visit: Visit, race_format: str) -> None:
    await shell.show(HistoryPage(visit, await visit.client.rating_history(format=race_format)))


def _other(race_format: str) -> str:
    return RaceFormat.SPRINT if race_format == RaceFormat.CLASSIC else RaceFormat.CLASSIC


class RatingsPage(PagedPage):
    def __init__(self, visit: Visit, table: Ratings, rows: int) -> None:
        super().__init__(rows)
        self._visit, self._table = visit, table

    @property
    def total(self) -> int:
        return self._table.total

    def heading(self) -> Sequence[str]:
        return (ratings.title(self._table.format), self._visit.server_name)

    def status(self) -> Note:
        empty = f"Nobody has a place yet. {self._visit.elsewhere}"
        return Note(self.extent if self.total else empty)

    def draw(self, canvas: Canvas, body: Box) -> None:
        palette, table, box = canvas.palette, self._table, body.centred(72)
        y = canvas.paragraph(box.x, body.y + 1, box.width, ratings.own_standing(table.me)) + 1
        headings, *lines = ratings.ratings_table(table)
        if lines:
            canvas.put(box.x, y, headings, palette.quiet)
        for row, (entry, line) in enumerate(zip(table.entries, lines, strict=True), y + 1):
            canvas.put(box.x, row, line, palette.accent if entry.id == table.me.id else None)

    def keys(self) -> Iterator[Key]:
        race_format = self._table.format
        yield from self.paging_keys()
        other = _other(race_format)
        yield Key("f", partial(self.attempt, partial(self.fetch, 0, other)), other)
        history = partial(show_history, self.shell, self._visit, race_format)
        yield Key("r", partial(self.attempt, history), "my chart and rivals")
        yield Key("q escape", self.close, "back")

    async def fetch(self, offset: int, race_format: str | None = None) -> None:
        self._table = await self._visit.client.ratings(
            format=race_format or self._table.format, offset=offset, limit=self.rows
        )
        self.skipped = offset

    async def as_csv(self) -> tuple[bytes, str]:
        race_format = self._table.format
        return await sheets.ratings(self._visit.client, race_format), ratings.title(race_format)


class HistoryPage(Page):
    def __init__(self, visit: Visit, history: RatingHistory) -> None:
        super().__init__()
        self._visit, self._history = visit, history
        self._scroll = Scroll()

    def heading(self) -> Sequence[str]:
        history = self._history
        return (ratings.title(history.format), shown(history.me.name), self._visit.server_name)

    def draw(self, canvas: Canvas, body: Box) -> None:
        palette, history, box = canvas.palette, self._history, body.centred(100)
        standing = ratings.own_standing(history.me)
        y = canvas.paragraph(box.x, body.y + 1, box.width, standing, palette.strong) + 1
        if not history.races:
            return
        height = max((body.bottom - y) // 2, 4)
        chart.draw_course(canvas, Box(box.x, y, box.width, height), ratings.course(history))
        y += height
        since = words.local_time(history.races[0].at, "%d %b %Y")
        canvas.put(
            box.x + 5, y, f"{words.count(len(history.races), 'race')} since {since}", palette.quiet
        )
        headings, *lines = ratings.rivals_table(history, box.width)
        if lines:
            canvas.put(box.x, y + 2, headings, palette.quiet)
        for row, index in enumerate(
            self._scroll.from_cursor(len(lines), body.bottom - y - 3), y + 3
        ):
            canvas.put(box.x, row, lines[index])

    def keys(self) -> Iterator[Key]:
        yield from self._scroll.keys("rivals" if self._history.rivals else "")
        yield Key("f", partial(self.attempt, self._turn), _other(self._history.format))
        yield Key("q escape", self.close, "back")

    def scrolled(self, lines: int) -> None:
        self._scroll.move(lines)

    async def _turn(self) -> None:
        self._history = await self._visit.client.rating_history(format=_other(self._history.format))
