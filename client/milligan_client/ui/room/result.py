"""After a race: the standings and what to do next. Also the notice to someone put out."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from milligan_client.app import reports, words
from milligan_client.ui import tableau
from milligan_client.ui.canvas import Box, Canvas
from milligan_client.ui.page import Key, Note, Scroll
from milligan_client.ui.pages.record import race_keys
from milligan_client.ui.room.view import View
from milligan_protocol.cards import CARDS_IN_PLAY
from milligan_protocol.messages import Result, Standing
from milligan_protocol.vocabulary import PlayerKind, RoomKind, Status

if TYPE_CHECKING:
    from milligan_client.ui.room.page import RoomPage


class ResultView(View):
    """None of its keys is one of the board's, which a racer may still be hammering."""

    def __init__(self, page: "RoomPage") -> None:
        super().__init__(page)
        self._scroll = Scroll()

    @property
    def _mine(self) -> Standing | None:
        standings = self.client.result.standings if self.client.result else ()
        return next((each for each in standings if each.id == self.client.welcome.player), None)

    def status(self) -> Note | None:
        if self.room.kind != RoomKind.RACE:
            return Note("Press n for a new deal, or t to try this one again.")
        waiting = f"Waiting for {self.host_name} to call a rematch."
        return self.page.fresh_news or Note("Press n for a rematch." if self.is_host else waiting)

    def draw(self, canvas: Canvas, body: Box) -> None:
        result, palette = self.client.result, canvas.palette
        if result is None:
            canvas.put(0, body.height // 2, "Counting the cards…", align="^")
            return
        (headings, _), *rows = self._rows(result)
        box = body.centred(max(canvas.measure(headings), 66))
        fit = max(body.height - 9, 1)
        spare = max(fit - len(rows), 0)
        y = body.y + spare // 3 + 1
        if spare >= 4:
            y = body.y + (spare - 4) // 3 + 1
            self._draw_foundations(canvas, Box(box.x, y, box.width, 3))
            y += 4 * bool(self.client.board)
        canvas.put(box.x, y, self._headline(result), palette.accent, width=box.width)
        canvas.put(box.x, y + 2, headings, palette.quiet)
        y += 3
        shown = [rows[index] for index in self._scroll.from_cursor(len(rows), fit)]
        mine = [row for row in rows if row[1]]
        if mine and mine[0] not in shown:
            shown[-1 if rows.index(mine[0]) > self._scroll.cursor else 0] = mine[0]
        for line, is_mine in shown:
            canvas.put(box.x, y, line, palette.accent if is_mine else None)
            y += 1
        if len(rows) > fit:
            canvas.put(box.x, y, f"{len(rows)} in all; ↕ scrolls", palette.quiet)
        canvas.put(box.x, y + 1, words.deal(self.room), palette.quiet)
        if result.seed:
            sound, verdict = self.page.audit.verdict(result.seed)
            canvas.put(box.x, y + 2, f"Seed: {result.seed}", palette.quiet)
            canvas.put(box.x, y + 3, verdict, palette.good if sound else palette.alarm)

    def _draw_foundations(self, canvas: Canvas, box: Box) -> None:
        if board := self.client.board:
            pitch = min(box.width // len(board.foundations), 6)
            tableau.draw_foundations(canvas, box._replace(width=pitch - 1), pitch, board)

    def _headline(self, result: Result) -> str:
        mine, standings = self._mine, result.standings
        if mine and mine.score == CARDS_IN_PLAY and mine.place == 1:
            return f"You won! All 104 cards, in {words.clock(mine.ms)}."
        if mine and len(standings) == 1:
            return f"You put up {words.outcome(mine.score, mine.ms)}."
        winners = [each for each in standings if each.place == 1]
        if not winners:
            return "The race is over."
        outcome = words.outcome(winners[0].score, winners[0].ms)
        if len(winners) > 1:
            return f"A tie for first place: {outcome}."
        who = "You take" if winners[0] is mine else f"{winners[0].label} takes"
        if winners[0].score == CARDS_IN_PLAY:
            outcome = f"all 104 cards in {words.clock(winners[0].ms)}"
        return f"{who} the race, with {outcome}."

    def _rows(self, result: Result) -> list[tuple[str, bool]]:
        series = {player.id: player.points for player in self.room.players}
        rows: list[tuple[object, ...]] = [
            (
                words.ordinal(each.place),
                each.label,
                each.score,
                words.clock(each.ms),
                words.status(each.status)
                + ("" if each.kind == PlayerKind.HUMAN else f", {each.kind}"),
                f"+{each.points}",
                series.get(each.id, "left"),
            )
            for each in result.standings
        ]
        rows += [
            ("", each.label, each.score, words.clock(each.ms), each.kind, "", "")
            for each in self.room.players
            if each.kind == PlayerKind.GHOST
        ]
        headings = ("Place", "Player", "Cards", "Time", "End", "Points", "Series")
        columns = 7 if len(result.standings) > 1 else 5
        lines = reports.table("><>><>>"[:columns], [row[:columns] for row in (headings, *rows)])
        mine = result.standings.index(self._mine) + 1 if self._mine else None
        return [(line, number == mine) for number, line in enumerate(lines)]

    def keys(self) -> Iterator[Key]:
        page, result, mine = self.page, self.client.result, self._mine
        if self.is_host:
            label = "rematch" if self.room.kind == RoomKind.RACE else "new"
            yield Key("n", partial(page.attempt, self._rematch, "Finding a deal…"), label)
        if result and result.seed:
            if self.room.kind == RoomKind.PRACTICE:
                yield Key("t", partial(page.attempt, partial(self._try_again, result.seed)))
            lost = mine is not None and mine.status != Status.WON
            yield from race_keys(page, page.visit, result.race, lost=lost)
        yield from self._scroll.keys()
        yield from (key for key in page.common_keys() if key.label != "help")

    def scrolled(self, lines: int) -> None:
        self._scroll.move(lines)

    async def _rematch(self) -> None:
        await self.client.rematch()
        if self.room.kind == RoomKind.PRACTICE:
            await self.client.start()

    async def _try_again(self, seed: str) -> None:
        await self.client.rematch()
        await self.client.configure(seed=seed)
        await self.client.start()


class ShutOutView(View):
    def __init__(self, page: "RoomPage", reason: str, *, can_return: bool) -> None:
        super().__init__(page)
        self._reason, self._can_return = reason, can_return

    def draw(self, canvas: Canvas, body: Box) -> None:
        for y, line in enumerate(canvas.wrap(self._reason, body.width - 4), body.height // 2):
            canvas.put(0, y, line, canvas.palette.strong, align="^")

    def keys(self) -> Iterator[Key]:
        if self._can_return:
            join = partial(self.client.join, self.room.code)
            yield Key("j", partial(self.page.attempt, join), "take the seat back")
        yield Key("q escape", self.page.close, "quit")
