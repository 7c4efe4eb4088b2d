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
from milligan_protocol.messages import Player, Result, Standing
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

    @property
    def _ghosts(self) -> list[Player]:
        return [each for each in self.room.players if each.kind == PlayerKind.GHOST]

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
        tall = 0 if spare < 4 or not self.client.board else 5 if spare >= 12 else 3
        y = body.y + max(spare - tall - 1, 0) // 3 + 1
        if tall:
            self._draw_foundations(canvas, Box(box.x, y, box.width, tall))
            y += tall + 1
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
        elif any(each.kind == PlayerKind.BOT for each in result.standings):
            pace = "A bot's whole game counts, even if the people finish first."
            y += 1
            canvas.put(box.x, y, pace, palette.quiet)
        canvas.put(box.x, y + 1, words.deal(self.room), palette.quiet)
        if result.seed:
            sound, verdict = self.page.audit.verdict(result.seed)
            canvas.put(box.x, y + 2, f"Seed: {result.seed}", palette.quiet)
            canvas.put(box.x, y + 3, verdict, palette.good if sound else palette.alarm)

    def _draw_foundations(self, canvas: Canvas, box: Box) -> None:
        if board := self.client.board:
            pitch = min(box.width // len(board.foundations), box.height + 3)
            tableau.draw_foundations(canvas, box._replace(width=pitch - 1), pitch, board)

    def _headline(self, result: Result) -> str:
        mine, standings = self._mine, result.standings
        if mine and len(standings) == 1 and (ghosts := self._ghosts):
            beaten = sum(_rank(mine) < _rank(ghost) for ghost in ghosts)
            tally = f"{beaten} of {words.count(len(ghosts), 'ghost')}"
            return f"You put up {_tally(mine)}, and beat {tally}."
        if mine and mine.score == CARDS_IN_PLAY and mine.place == 1:
            return f"You won! All 104 cards, in {words.clock(mine.ms)}."
        if mine and len(standings) == 1:
            return f"You put up {_tally(mine)}."
        winners = [each for each in standings if each.place == 1]
        if not winners:
            return "The race is over."
        if len(winners) > 1:
            return f"A tie for first place: {_tally(winners[0])}."
        who = "You take" if winners[0] is mine else f"{reports.clipped(winners[0].label)} takes"
        return f"{who} the race, with {_tally(winners[0])}."

    def _rows(self, result: Result) -> list[tuple[str, bool]]:
        """The headings and the table's lines, each with whether it is the player's own."""
        series = {player.id: player.points for player in self.room.players}
        runs: list[Standing | Player] = sorted([*result.standings, *self._ghosts], key=_rank)

        def row(run: Standing | Player) -> tuple[object, ...]:
            marked = run.kind == PlayerKind.HUMAN or run.kind in run.label
            name = run.label if marked else f"{reports.clipped(run.label, 20)} {run.kind}"
            score = (name, run.score, words.clock(run.ms))
            if not isinstance(run, Standing):
                return ("", *score, "", "", "")
            points = (f"+{run.points}", series.get(run.id, "left"))
            return (words.ordinal(run.place), *score, words.status(run.status), *points)

        headings = ("Place", "Player", "Cards", "Time", "End", "Points", "Series")
        columns = 7 if len(result.standings) > 1 else 5
        rows = [each[:columns] for each in (headings, *map(row, runs))]
        mine = [False, *(run is self._mine for run in runs)]
        return list(zip(reports.table("><>><>>"[:columns], rows), mine, strict=True))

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


def _rank(run: Standing | Player) -> tuple[int, int]:
    return -run.score, run.ms


def _tally(run: Standing) -> str:
    cards = "all 104 cards" if run.score == CARDS_IN_PLAY else words.count(run.score, "card")
    return f"{cards} in {words.clock(run.ms)}"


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
