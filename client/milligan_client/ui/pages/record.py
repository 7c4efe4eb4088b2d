"""A server's lasting record: leaderboards, a player's stats, and the way into old races."""

import asyncio
import datetime
import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, TypeVar

from milligan_client.app import replays, reports, sheets
from milligan_client.app.user import Visit
from milligan_client.errors import MilliganError
from milligan_client.ui.canvas import Box, Canvas
from milligan_client.ui.page import Key, Note, Page, Scroll, Shell
from milligan_client.ui.pages.paged import PagedPage, page_size
from milligan_client.ui.pages.ratings import show_history
from milligan_client.ui.pages.replay import ReplayPage, SlipPage
from milligan_protocol.cards import CARDS_IN_PLAY
from milligan_protocol.messages import Leaderboard, Stats
from milligan_protocol.names import shown
from milligan_protocol.racefile import RaceFile
from milligan_protocol.vocabulary import Period, RaceFormat, RoomKind, Status

_Option = TypeVar("_Option")


def following(options: Sequence[_Option], current: _Option) -> _Option:
    """The next option, round and round."""
    return options[(options.index(current) + 1) % len(options) if current in options else 0]


async def replay_page(race: RaceFile, first: str | None = None) -> ReplayPage:
    runs = await asyncio.to_thread(replays.runs_of, race)
    return ReplayPage(race, runs, first)


def race_keys(page: Page, visit: Visit, race: str, *, lost: bool) -> Iterator[Key]:
    """What can be done with a finished race whose seed is open."""
    client = visit.client

    async def replay() -> None:
        file = replays.parse_race((await client.record(race)).encode())
        await page.shell.show(await replay_page(file, client.welcome.player))

    async def save() -> None:
        page.say(f"Saved as {replays.save_race(await client.record(race))}", seconds=20)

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
    shell: Shell,
    visit: Visit,
    race_format: str,
    variant: str | None = None,
    date: datetime.date | None = None,
) -> None:
    rows = page_size(shell.size.height)
    board = await visit.client.leaderboard(variant, date, limit=rows, format=race_format)
    await shell.show(LeaderboardPage(visit, board, rows))


class LeaderboardPage(PagedPage):
    def __init__(self, visit: Visit, board: Leaderboard, rows: int) -> None:
        super().__init__(rows)
        self._visit, self._board = visit, board

    @property
    def total(self) -> int:
        return self._board.total

    def heading(self) -> Sequence[str]:
        return ("Leaderboard", self._visit.server_name)

    def status(self) -> Note:
        board = self._board
        if not board.entries:
            return Note(f"Nobody has finished this one. {self._visit.elsewhere}")
        summed = "" if board.period == Period.DAY else "; cards and times are sums over the days"
        return Note(self.extent + summed)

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
        yield from self.paging_keys()
        yield Key("left", partial(self._load, date=before), "date", "↔")
        yield Key("right", partial(self._load, date=after))
        period = following(list(map(str, Period)), board.period)
        yield Key("p", partial(self._load, period=period), period)
        variant = following(self._visit.client.welcome.variants, board.variant)
        yield Key("g v", partial(self._load, variant=variant), "game")
        race_format = following(list(map(str, RaceFormat)), board.format)
        yield Key("f", partial(self._load, race_format=race_format), race_format)
        yield Key("q escape", self.close, "back")

    async def fetch(
        self,
        offset: int = 0,
        *,
        variant: str | None = None,
        date: datetime.date | None = None,
        period: str | None = None,
        race_format: str | None = None,
    ) -> None:
        self._board = await self._visit.client.leaderboard(
            variant or self._board.variant,
            date or datetime.date.fromisoformat(self._board.date),
            period=period or self._board.period,
            offset=offset,
            limit=self.rows,
            format=race_format or self._board.format,
        )
        self.skipped = offset

    async def as_csv(self) -> tuple[bytes, str]:
        title = reports.leaderboard_title(self._board)
        return await sheets.leaderboard(self._visit.client, self._board), title

    def _load(self, **changes: Any) -> None:
        self.attempt(partial(self.fetch, **changes))


class StatsPage(Page):
    def __init__(self, visit: Visit, stats: Stats) -> None:
        super().__init__()
        self._visit, self._stats = visit, stats
        self._scroll = Scroll()

    def heading(self) -> Sequence[str]:
        return ("Stats", shown(self._visit.client.welcome.name), self._visit.server_name)

    def status(self) -> Note | None:
        return Note(reports.TOTALS_KEY if reports.has_games(self._stats) else self._visit.elsewhere)

    def draw(self, canvas: Canvas, body: Box) -> None:
        palette, stats, box = canvas.palette, self._stats, body.centred(78)
        if not reports.has_games(stats):
            canvas.put(0, body.height // 2, "You have finished no games here yet.", align="^")
            return
        y = body.y + 1
        for line, is_heading in reports.totals_table(stats):
            canvas.put(box.x, y, line, palette.quiet if is_heading else None)
            y += 1
        canvas.put(box.x, y + 1, reports.daily_streak(stats.daily_streak, stats.best_daily_streak))
        headings, *lines = reports.recent_table(stats)
        canvas.put(box.x, y + 3, headings, palette.quiet)
        in_view = self._scroll.around_cursor(len(lines), body.bottom - y - 4)
        for row, index in enumerate(in_view, y + 4):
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
        if self._visit.client.offers("ratings"):
            latest = recent[0].format if recent else RaceFormat.SPRINT
            show = partial(show_history, self.shell, self._visit, latest)
            yield Key("r", partial(self.attempt, show), "rating")
        yield Key("q escape", self.close, "back")

    def scrolled(self, lines: int) -> None:
        self._scroll.move(lines)
