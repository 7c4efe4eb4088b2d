"""A server's lasting record: leaderboards, a player's stats, and the way into old races."""

import asyncio
import datetime
import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Final, TypeVar

from milligan_client.app import recording, reports
from milligan_client.app.guest import Visit
from milligan_client.errors import MilliganError
from milligan_client.ui.canvas import Box, Canvas
from milligan_client.ui.page import Key, Note, Page, Scroll
from milligan_client.ui.pages.replay import ReplayPage, SlipPage
from milligan_protocol import limits
from milligan_protocol.cards import CARDS_IN_PLAY
from milligan_protocol.messages import Leaderboard, Stats
from milligan_protocol.racefile import RaceFile
from milligan_protocol.vocabulary import Period, RoomKind, Status

if TYPE_CHECKING:
    from milligan_client.ui.app import MilliganApp

_ROWS_AROUND_A_TABLE: Final = 9

_Option = TypeVar("_Option")


def following(options: Sequence[_Option], current: _Option) -> _Option:
    """The next option, round and round."""
    return options[(options.index(current) + 1) % len(options) if current in options else 0]


async def replay_page(race: RaceFile, first: str | None = None) -> ReplayPage:
    runs = await asyncio.to_thread(lambda: [recording.Run.of(race, each) for each in race.players])
    return ReplayPage(race, runs, first)


def race_keys(page: Page, visit: Visit, race: str, *, lost: bool) -> Iterator[Key]:
    """What can be done with a finished race whose seed is open."""
    client = visit.client

    async def replay() -> None:
        file = recording.parse_race((await client.record(race)).encode())
        await page.shell.show(await replay_page(file, client.welcome.player))

    async def save() -> None:
        page.say(f"Saved as {recording.save_race(await client.record(race))}", seconds=20)

    async def analyse() -> None:
        analysis = await client.analyse(race)
        if analysis.line is None:
            raise MilliganError("The solver found no win in time, though there may be one.")
        await page.shell.show(SlipPage(analysis))

    def challenge() -> None:
        page.copy(f"Can you beat this? milligan join {visit.link(race=race)}")
        where = " (it works only on this machine)" if visit.public.is_loopback else ""
        page.say(f"Copied a challenge{where}: {visit.link(race=race)}", seconds=60)

    yield Key("v", partial(page.attempt, replay, "Fetching the race…"), "replay")
    if lost:
        busy = "Looking for the last position that could still be won; this takes a few seconds…"
        yield Key("w", partial(page.attempt, analyse, busy), "where it slipped")
    yield Key("c", challenge, "challenge")
    yield Key("s", partial(page.attempt, save), "save")


async def show_leaderboard(
    app: "MilliganApp", visit: Visit, variant: str | None = None, date: datetime.date | None = None
) -> None:
    rows = _page_size(app.size.height)
    board = await visit.client.leaderboard(variant, date, limit=rows)
    await app.show(LeaderboardPage(visit, board, rows))


def _page_size(height: int) -> int:
    return min(max(height - _ROWS_AROUND_A_TABLE, 1), limits.LEADERBOARD_PAGE)


class LeaderboardPage(Page):
    def __init__(self, visit: Visit, board: Leaderboard, rows: int) -> None:
        super().__init__()
        self._visit, self._board = visit, board
        self._offset, self._rows = 0, rows

    def tick(self) -> None:
        if self._rows != _page_size(self.app.size.height):
            self._rows = _page_size(self.app.size.height)
            self._load(offset=self._offset)
        self.redraw()

    def heading(self) -> Sequence[str]:
        return ("Leaderboard", self._visit.server_name)

    def status(self) -> Note:
        board = self._board
        if not board.entries:
            return Note("Nobody has finished this one.")
        shown = f"{self._offset + 1:,} to {self._offset + len(board.entries):,} of {board.total:,}"
        summed = "" if board.period == Period.DAY else "; cards and times are sums over the days"
        return Note(shown + summed)

    def draw(self, canvas: Canvas, body: Box) -> None:
        palette, board, box = canvas.palette, self._board, body.centred(72)
        canvas.put(box.x, body.y + 1, reports.leaderboard_title(board), palette.strong)
        headings, *lines = reports.leaderboard_table(board)
        if not lines:
            return
        left = box.x + max(map(canvas.measure, [headings, *lines])) + 2
        best = max(CARDS_IN_PLAY, *(each.score for each in reports.leaderboard_entries(board)))
        canvas.put(box.x, body.y + 3, headings, palette.quiet)
        rows = zip(reports.leaderboard_entries(board), lines, strict=True)
        for y, (entry, line) in enumerate(rows, body.y + 4):
            mine = board.me and entry.id == board.me.id
            canvas.put(box.x, y, line, palette.accent if mine else None)
            bar = "━" * math.ceil(entry.score / best * (box.right - left))
            canvas.put(left, y, bar, palette.accent if mine else palette.good)

    def keys(self) -> Iterator[Key]:
        board = self._board
        day = datetime.timedelta(days=1)
        before = datetime.date.fromisoformat(board.first_date) - day
        after = datetime.date.fromisoformat(board.last_date) + day
        yield Key("down pagedown", partial(self._turn, 1), "page", "↕")
        yield Key("up pageup", partial(self._turn, -1))
        yield Key("left", partial(self._load, date=before), "date", "↔")
        yield Key("right", partial(self._load, date=after))
        period = following(list(map(str, Period)), board.period)
        yield Key("p", partial(self._load, period=period), period)
        variant = following(self._visit.client.welcome.variants, board.variant)
        yield Key("g v", partial(self._load, variant=variant), "game")
        yield Key("q escape", self.close, "back")

    def _turn(self, pages: int) -> None:
        offset = max(self._offset + pages * self._rows, 0)
        if offset != self._offset and offset < self._board.total:
            self._load(offset=offset)

    def _load(
        self,
        variant: str | None = None,
        date: datetime.date | None = None,
        period: str | None = None,
        offset: int = 0,
    ) -> None:
        async def load() -> None:
            self._board = await self._visit.client.leaderboard(
                variant or self._board.variant,
                date or datetime.date.fromisoformat(self._board.date),
                period=period or self._board.period,
                offset=offset,
                limit=self._rows,
            )
            self._offset = offset

        self.attempt(load)


class StatsPage(Page):
    def __init__(self, visit: Visit, stats: Stats) -> None:
        super().__init__()
        self._visit, self._stats = visit, stats
        self._scroll = Scroll()

    def heading(self) -> Sequence[str]:
        return ("Stats", self._visit.client.welcome.name, self._visit.server_name)

    def draw(self, canvas: Canvas, body: Box) -> None:
        palette, stats, box = canvas.palette, self._stats, body.centred(78)
        if not stats.recent and not any(totals.games for totals in stats.variants):
            canvas.put(0, body.height // 2, "You have finished no games here yet.", align="^")
            return
        y = body.y + 1
        for number, line in enumerate(reports.totals_table(stats)):
            canvas.put(box.x, y, line, None if number else palette.quiet)
            y += 1
        canvas.put(box.x, y + 1, reports.daily_streak(stats.daily_streak, stats.best_daily_streak))
        headings, *lines = reports.recent_table(stats)
        canvas.put(box.x, y + 3, headings, palette.quiet)
        shown = self._scroll.around_cursor(len(lines), body.bottom - y - 4)
        for row, index in enumerate(shown, y + 4):
            area = Box(box.x, row, box.width, 1)
            if index == self._scroll.cursor:
                canvas.fill(area, palette.chosen)
            canvas.put(box.x, row, lines[index])
            canvas.clickable(area, partial(self._scroll.move, index - self._scroll.cursor))

    def keys(self) -> Iterator[Key]:
        if recent := self._stats.recent:
            race = recent[self._scroll.index(len(recent))]
            yield from self._scroll.keys("race")
            for key in race_keys(self, self._visit, race.race, lost=race.status != Status.WON):
                # Whether a day's deal is still secret, only the server can say.
                if not (key.names == "c" and race.kind == RoomKind.DAILY):
                    yield key
        yield Key("q escape", self.close, "back")

    def scrolled(self, lines: int) -> None:
        self._scroll.move(lines)
