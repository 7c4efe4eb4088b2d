"""After a race: the standings and what to do next. Also the notice to someone put out."""

from collections.abc import Iterator
from functools import partial

from milligan_client.app import reports, words
from milligan_client.app.table import Row, Table, clipped
from milligan_client.ui import tableau
from milligan_client.ui.canvas import Box, Canvas
from milligan_client.ui.keys import Key
from milligan_client.ui.page import Note
from milligan_client.ui.pages.contests import show_challenge
from milligan_client.ui.pages.record import play_on, race_keys
from milligan_client.ui.room.frame import RoomFrame
from milligan_client.ui.room.view import View
from milligan_client.ui.table import draw_rows
from milligan_protocol.cards import CARDS_IN_PLAY
from milligan_protocol.messages import NightStanding, Result, Standing
from milligan_protocol.vocabulary import PlayerKind, RoomKind, Status


class ResultView(View):
    """None of its keys is one of the board's, which a racer may still be hammering."""

    @property
    def _runs(self) -> list[Standing]:
        result = self.client.result
        return result.with_ghosts or result.standings if result else []

    @property
    def _mine(self) -> Standing | None:
        return next((each for each in self._runs if each.id == self.client.welcome.player), None)

    @property
    def _lost(self) -> bool:
        return self._mine is not None and self._mine.status != Status.WON

    def status(self) -> Note | None:
        if self.room.kind == RoomKind.QUICK:
            return self.news_or("Press n for another race.")
        if self.room.kind != RoomKind.RACE:
            slip = "w to see where it slipped, " * self._lost
            return Note(f"Press {slip}n for a new deal, or t to try this one again.")
        waiting = f"Waiting for {self.host_name} to call a rematch."
        return self.news_or("Press n for a rematch." if self.page.is_host else waiting)

    def draw(self, canvas: Canvas, body: Box) -> None:
        result, palette = self.client.result, canvas.palette
        if result is None or result.called_off:
            canvas.notice(body, self._headline(result) if result else "Counting the cards…")
            return
        table, headline = self._standings(result), self._headline(result)
        box = body.centred(max(66, *map(canvas.measure, [headline, *table.lines(body.width - 2)])))
        notes = [line for text in self._remarks(result) for line in canvas.wrap(text, box.width)]
        spare = max(body.height - 8 - len(notes) - len(table.rows), 0)
        tall = 0 if spare < 4 or not self.client.board else 5 if spare >= 12 else 3
        y = body.y + max(spare - tall - 1, 0) // 3 + 1
        if tall:
            self._draw_foundations(canvas, Box(box.x, y, box.width, tall))
            y += tall + 1
        canvas.put(box.x, y, headline, palette.accent, width=box.width)
        for line in notes:
            canvas.put(box.x, y := y + 1, line)
        rows = Box(box.x, y + 2, box.width, body.bottom - y - 5)
        y = draw_rows(canvas, rows, table, self.page.scroll)
        y -= y == rows.bottom  # With no row to spare, the deal follows at once.
        canvas.put(box.x, y + 1, words.deal(self.room), palette.quiet)
        if result.seed:
            sound, verdict = self.page.audit.verdict(result.seed, result.opening)
            canvas.put(box.x, y + 2, f"Seed: {result.seed}", palette.quiet)
            canvas.put(box.x, y + 3, verdict, palette.good if sound else palette.alarm)

    def _draw_foundations(self, canvas: Canvas, box: Box) -> None:
        if board := self.client.board:
            pitch = min(box.width // len(board.foundations), box.height + 3)
            tableau.draw_foundations(canvas, box._replace(width=pitch - 1), pitch, board)

    def _headline(self, result: Result) -> str:
        mine, runs = self._mine, self._runs
        if not runs:
            return "The race was called off, and counts for nothing."
        winners = [run for run in runs if run.place == 1]
        best = [(run.score, run.ms) for run in runs[:2]]
        is_close = len(best) == 2 and reports.is_close(*best)
        margin = f", by {(best[1][1] - best[0][1]) / 1000:.3f} s" if is_close else ""
        if mine and len(result.standings) == 1 and result.with_ghosts:
            beaten = sum(mine.place < run.place for run in runs)
            ghosts = words.count(len(runs) - 1, "ghost")
            return f"You put up {_tally(mine)}, and beat {beaten} of {ghosts}."
        if mine and mine.score == CARDS_IN_PLAY and winners == [mine]:
            return f"You won! All 104 cards, in {words.clock(mine.ms)}{margin}."
        if mine and len(runs) == 1:
            return f"You put up {_tally(mine)}."
        if len(winners) > 1:
            return f"A tie for first place: {_tally(runs[0])}."
        who = "You take" if runs[0] is mine else f"{_name(runs[0])} takes"
        return f"{who} the race, with {_tally(runs[0])}{margin}."

    def _remarks(self, result: Result) -> Iterator[str]:
        """Accounts for endings and scores that the player did not see coming."""
        if self._mine and self._mine.status == Status.STUCK:
            yield words.DEAD_END
        for note in dict.fromkeys(each.note for each in result.standings if each.note):
            names = [_name(each) for each in result.standings if each.note == note]
            yield f"{words.some(names)}: {note}."
        bots = [
            f"{_name(each)} from {each.played_on_from}"
            for each in result.standings
            if each.played_on_from is not None
        ]
        people = sum(each.kind == PlayerKind.HUMAN for each in result.standings)
        who = "you" if self._mine and people == 1 else "the people"
        if bots:
            yield f"After {who} had finished, the bots played on: {words.some(bots)}."

    def _standings(self, result: Result) -> Table:
        """The race's runs, then whoever has points in the series but sat this race out."""
        runs, ratings, me = self._runs, self.client.ratings_here, self.client.welcome.player
        is_series = len(result.series or result.standings) > 1 and self.room.kind != RoomKind.QUICK
        was_rated = any(each.change is not None for each in ratings.values())
        rows = []
        for run, clock in zip(runs, reports.times([(r.score, r.ms) for r in runs]), strict=True):
            raced = run.kind != PlayerKind.GHOST
            cells = [words.ordinal(run.place), _name(run), run.score, clock]
            cells += [words.status(run.status, stopped=run.stopped) if raced else ""]
            cells += [f"+{run.points}", run.total] if raced and is_series else ["", ""]
            cells += [words.rating(ratings.get(run.id)) if was_rated else ""]
            rows.append(Row(cells, run.id, run.id == me))
        for each in result.series:
            if all(run.id != each.id for run in runs):
                cells = ["", _name(each), "", "", "sat out", "", each.points, ""]
                rows.append(Row(cells, each.id, each.id == me))
        columns = {"Place": ">", "Player": "<", "Cards": ">", "Time": ">", "End": "<"}
        return Table(columns | {"Points": ">", "Series": ">", "Rating": "<"}, rows)

    def keys(self) -> Iterator[Key]:
        yield from self._onward_keys()
        yield from self._record_keys()
        yield from self.page.scroll.keys()
        yield from self.common_keys()

    def _onward_keys(self) -> Iterator[Key]:
        if self.page.is_host:
            label = "rematch" if self.room.kind == RoomKind.RACE else "new"
            yield Key("n", self._rematch, label, busy="Finding a deal…")
        yield from self.queue_keys()

    def _record_keys(self) -> Iterator[Key]:
        page, result = self.page, self.client.result
        if challenge := self.room.challenge:
            yield Key("l", partial(show_challenge, page.shell, page.visit, challenge), "table")
        if result and result.seed and not result.called_off:
            if self.room.kind == RoomKind.PRACTICE:
                yield Key("t", partial(self._try_again, result))
            yield from race_keys(page, page.visit, result.race, lost=self._lost)

    async def _rematch(self) -> None:
        await self.client.rematch()
        if self.room.kind == RoomKind.PRACTICE:
            await self.client.start()

    async def _try_again(self, result: Result) -> None:
        if self.room.retry:
            await play_on(self.page.visit, result.race, self.page, 0)
            return
        await self.client.rematch()
        await self.client.configure(seed=result.seed, opening=result.opening)
        await self.client.start()


def _name(run: Standing | NightStanding) -> str:
    return clipped(words.named(run.label, run.kind))


def _tally(run: Standing) -> str:
    cards = "all 104 cards" if run.score == CARDS_IN_PLAY else words.count(run.score, "card")
    return f"{cards} in {words.clock(run.ms)}"


class ShutOutView(View):
    def __init__(self, page: RoomFrame, reason: str, way_back: str) -> None:
        super().__init__(page)
        self._reason, self._way_back = reason, way_back

    def draw(self, canvas: Canvas, body: Box) -> None:
        canvas.notice(body, self._reason, canvas.palette.strong)

    def keys(self) -> Iterator[Key]:
        if self._way_back:
            yield Key("j", partial(self.client.join, self.room.code), self._way_back)
        yield Key("q escape", self.page.close, "quit")
