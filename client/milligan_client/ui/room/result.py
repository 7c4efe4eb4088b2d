"""After a race: the standings and what to do next. Also the notice to someone put out."""

from collections.abc import Iterator
from functools import partial
from itertools import starmap

from milligan_client.app import reports, words
from milligan_client.ui import tableau
from milligan_client.ui.canvas import Box, Canvas
from milligan_client.ui.page import Key, Note, Scroll
from milligan_client.ui.pages.record import race_keys
from milligan_client.ui.room.frame import RoomFrame
from milligan_client.ui.room.view import View
from milligan_protocol.cards import CARDS_IN_PLAY
from milligan_protocol.messages import Player, Result, Standing
from milligan_protocol.vocabulary import PlayerKind, RoomKind, Status


class ResultView(View):
    """None of its keys is one of the board's, which a racer may still be hammering."""

    def __init__(self, page: RoomFrame) -> None:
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
        if self.room.kind == RoomKind.QUICK:
            return self.page.fresh_news or Note("Press n for another race.")
        if self.room.kind != RoomKind.RACE:
            return Note("Press n for a new deal, or t to try this one again.")
        waiting = f"Waiting for {self.host_name} to call a rematch."
        return self.page.fresh_news or Note("Press n for a rematch." if self.is_host else waiting)

    def draw(self, canvas: Canvas, body: Box) -> None:
        result, palette = self.client.result, canvas.palette
        if result is None:
            canvas.put(0, body.height // 2, "Counting the cards…", align="^")
            return
        table = self._rows(result, body.width - 2)
        widest = (canvas.measure(line) for line in (self._headline(result), *dict(table)))
        box = body.centred(max(66, *widest))
        remark = canvas.wrap(self._played_on(result), box.width)
        fit = max(body.height - 8 - len(remark), 1)
        spare = max(fit + 1 - len(table), 0)
        tall = 0 if spare < 4 or not self.client.board else 5 if spare >= 12 else 3
        y = body.y + max(spare - tall - 1, 0) // 3 + 1
        if tall:
            self._draw_foundations(canvas, Box(box.x, y, box.width, tall))
            y += tall + 1
        canvas.put(box.x, y, self._headline(result), palette.accent, width=box.width)
        for line in filter(None, remark):
            y += 1
            canvas.put(box.x, y, line)
        y = self._draw_table(canvas, Box(box.x, y + 2, box.width, fit), table)
        canvas.put(box.x, y + 1, words.deal(self.room), palette.quiet)
        if result.seed:
            sound, verdict = self.page.audit.verdict(result.seed, result.opening)
            canvas.put(box.x, y + 2, f"Seed: {result.seed}", palette.quiet)
            canvas.put(box.x, y + 3, verdict, palette.good if sound else palette.alarm)

    def _draw_table(self, canvas: Canvas, box: Box, table: list[tuple[str, bool]]) -> int:
        """The headings and `box.height` rows, always with the player's. Returns the row below."""
        (headings, _), *rows = table
        palette, y = canvas.palette, box.y + 1
        canvas.put(box.x, box.y, headings, palette.quiet)
        shown = [rows[index] for index in self._scroll.from_cursor(len(rows), box.height)]
        mine = [row for row in rows if row[1]]
        if mine and mine[0] not in shown:
            shown[-1 if rows.index(mine[0]) > self._scroll.cursor else 0] = mine[0]
        for line, is_mine in shown:
            canvas.put(box.x, y, line, palette.accent if is_mine else None)
            y += 1
        if len(rows) > box.height:
            canvas.put(box.x, y, f"{len(rows)} in all; ↕ scrolls", palette.quiet)
        return y

    def _draw_foundations(self, canvas: Canvas, box: Box) -> None:
        if board := self.client.board:
            pitch = min(box.width // len(board.foundations), box.height + 3)
            tableau.draw_foundations(canvas, box._replace(width=pitch - 1), pitch, board)

    def _placed(self, result: Result) -> list[tuple[int, Standing | Player]]:
        """Ghosts take places here as they did beside the board, though they earn no points."""
        runs: list[Standing | Player] = sorted([*result.standings, *self._ghosts], key=_rank)
        ranks = list(map(_rank, runs))
        return [(ranks.index(_rank(run)) + 1, run) for run in runs]

    def _headline(self, result: Result) -> str:
        mine, placed = self._mine, self._placed(result)
        winners = [run for place, run in placed if place == 1]
        best = [(run.score, run.ms) for _, run in placed[:2]]
        is_close = len(best) == 2 and reports.is_close(*best)
        margin = f", by {(best[1][1] - best[0][1]) / 1000:.3f} s" if is_close else ""
        if mine and len(result.standings) == 1 and (ghosts := self._ghosts):
            beaten = sum(_rank(mine) < _rank(ghost) for ghost in ghosts)
            tally = f"{beaten} of {words.count(len(ghosts), 'ghost')}"
            return f"You put up {_tally(mine)}, and beat {tally}."
        if mine and mine.score == CARDS_IN_PLAY and winners == [mine]:
            return f"You won! All 104 cards, in {words.clock(mine.ms)}{margin}."
        if mine and len(placed) == 1:
            return f"You put up {_tally(mine)}."
        if not winners:
            return "The race is over."
        if len(winners) > 1:
            return f"A tie for first place: {_tally(winners[0])}."
        who = "You take" if winners[0] is mine else f"{_name(winners[0])} takes"
        return f"{who} the race, with {_tally(winners[0])}{margin}."

    def _played_on(self, result: Result) -> str:
        """Accounts for the scores that nobody saw being made."""
        bots = [
            f"{_name(each)} from {each.played_on_from}"
            for each in result.standings
            if each.played_on_from is not None
        ]
        if not bots:
            return ""
        people = sum(each.kind == PlayerKind.HUMAN for each in result.standings)
        who = "you" if self._mine and people == 1 else "the people"
        return f"After {who} had finished, the bots played on: {words.some(bots)}."

    def _rows(self, result: Result, width: int) -> list[tuple[str, bool]]:
        """The headings and the table's lines, each with whether it is the player's own."""
        series = {player.id: player.points for player in self.room.players}
        placed = self._placed(result)

        clocks = reports.times([(run.score, run.ms) for _, run in placed])
        clock_of = {run.id: clock for (_, run), clock in zip(placed, clocks, strict=True)}

        def row(place: int, run: Standing | Player) -> dict[str, object]:
            cells: dict[str, object] = {
                "Place": words.ordinal(place),
                "Player": _name(run),
                "Cards": run.score,
                "Time": clock_of[run.id],
                "Rating": self.page.ratings.of(run.id),
            }
            if isinstance(run, Standing):
                cells["End"] = words.status(run.status, stopped=run.stopped)
                cells["Points"] = f"+{run.points}"
                cells["Series"] = series.get(run.id, "") if run.total is None else run.total
            return cells

        columns = {"Place": ">", "Player": "<", "Cards": ">", "Time": ">", "End": "<"}
        if len(result.standings) > 1 and self.room.kind != RoomKind.QUICK:
            columns |= {"Points": ">", "Series": ">"}
        if self.page.ratings.changed:
            columns["Rating"] = "<"
        rows = [[cells.get(name, "") for name in columns] for cells in starmap(row, placed)]
        lines = reports.table("".join(columns.values()), [list(columns), *rows], width)
        return list(zip(lines, [False, *(run is self._mine for _, run in placed)], strict=True))

    def keys(self) -> Iterator[Key]:
        yield from self._onward_keys()
        yield from self._record_keys()
        yield from self.readmit_keys()
        yield from self.page.talk.opening_keys()
        yield from self._scroll.keys()
        yield from (key for key in self.page.common_keys() if key.label != "help")

    def _onward_keys(self) -> Iterator[Key]:
        if self.is_host:
            label = "rematch" if self.room.kind == RoomKind.RACE else "new"
            yield Key("n", partial(self.page.attempt, self._rematch, "Finding a deal…"), label)
        yield from self.queue_keys()

    def _record_keys(self) -> Iterator[Key]:
        page, result, mine = self.page, self.client.result, self._mine
        if result and result.seed:
            if self.room.kind == RoomKind.PRACTICE:
                yield Key("t", partial(page.attempt, partial(self._try_again, result)))
            lost = mine is not None and mine.status != Status.WON
            yield from race_keys(page, page.visit, result.race, lost=lost)

    def scrolled(self, lines: int) -> None:
        self._scroll.move(lines)

    async def _rematch(self) -> None:
        await self.client.rematch()
        if self.room.kind == RoomKind.PRACTICE:
            await self.client.start()

    async def _try_again(self, result: Result) -> None:
        await self.client.rematch()
        await self.client.configure(seed=result.seed, opening=result.opening)
        await self.client.start()


def _name(run: Standing | Player) -> str:
    return reports.clipped(words.named(run.label, run.kind))


def _rank(run: Standing | Player) -> tuple[int, int]:
    return -run.score, run.ms


def _tally(run: Standing | Player) -> str:
    cards = "all 104 cards" if run.score == CARDS_IN_PLAY else words.count(run.score, "card")
    return f"{cards} in {words.clock(run.ms)}"


class ShutOutView(View):
    def __init__(self, page: RoomFrame, reason: str, *, can_return: bool) -> None:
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
