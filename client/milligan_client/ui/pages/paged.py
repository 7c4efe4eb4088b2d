"""A server's table that is too long to hold, read a windowful at a time."""

from collections.abc import Iterator
from functools import partial
from typing import Final

from milligan_client.app import files
from milligan_client.ui.page import Key, Page
from milligan_protocol import limits

_ROWS_AROUND_A_TABLE: Final = 9


def page_size(height: int) -> int:
    return min(max(height - _ROWS_AROUND_A_TABLE, 1), limits.LEADERBOARD_PAGE)


class PagedPage(Page):
    """Subclasses give `total`, `fetch` and `as_csv`."""

    def __init__(self, rows: int) -> None:
        super().__init__()
        self.skipped, self.rows = 0, rows

    @property
    def total(self) -> int:
        raise NotImplementedError

    async def fetch(self, offset: int) -> None:
        """Read `rows` rows, and set `skipped`."""
        raise NotImplementedError

    async def as_csv(self) -> tuple[bytes, str]:
        """The whole table, and a title for its file."""
        raise NotImplementedError

    @property
    def extent(self) -> str:
        last = min(self.skipped + self.rows, self.total)
        return f"{self.skipped + 1:,} to {last:,} of {self.total:,}"

    def tick(self) -> None:
        if self.rows != page_size(self.app.size.height):
            self.rows = page_size(self.app.size.height)
            self.attempt(partial(self.fetch, self.skipped))
        self.redraw()

    def paging_keys(self) -> Iterator[Key]:
        yield Key("down pagedown", partial(self._turn, 1), "page", "↕")
        yield Key("up pageup", partial(self._turn, -1))
        yield Key("s", partial(self.attempt, self._save, "Reading the whole table…"), "CSV")

    async def _save(self) -> None:
        self.say(f"Saved as {files.save_here(*await self.as_csv(), '.csv')}", seconds=20)

    def _turn(self, pages: int) -> None:
        offset = max(self.skipped + pages * self.rows, 0)
        if offset != self.skipped and offset < self.total:
            self.attempt(partial(self.fetch, offset))
