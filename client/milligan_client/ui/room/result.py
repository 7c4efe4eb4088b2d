"""After a race: the standings and what to do next. Also the notice to someone put out."""

from collections.abc import Iterator
from functools import partial

from milligan_client.app import reports, words
from milligan_client.app.table import Row, Table, clipped
from milligan_client.ui import tableau
from milligan_client.ui.canvas import Box, Canvas
from milligan_client.ui.keys import Key
from milligan_client.ui.page import Note
from milligan_client.ui.pages.record import race_keys
from milligan_client.ui.room import remarks
from milligan_client.ui.room.frame import RoomFrame
from milligan_client.ui.room.view import View
from milligan_client.ui.table import draw_rows
from milligan_protocol.cards import CARDS_IN_PLAY
from milligan_protocol.messages import Player, Result, Standing
from milligan_protocol.vocabulary import PlayerKind, RoomKind, Status


class ResultView(View):
    """None of its keys is one of the board's, which a racer may still be hammering."""

    @property
    def _mine(self) -> Standing | None:
        standings = self.client.result.standings if self.client.result else ()
        return next((each for each in standings if each.id == self.client.welcome.player), None)

    @property
    def _ghosts(self) -> list[Player]:
        return [each for each in self.room.players if each.kind == PlayerKind.GHOST]

    def status(self) -> Note | None:
        if self.room.kind == RoomKind.QUICK:
            return self.news_or("Press n for another race.")
        if self.room.kind != RoomKind.RACE:
            return Note("Press n for a new deal, or t to try this one again.")
        waiting = f"Waiting for {self.host_name} to call a rematch."
        return self.news_or("Press n for a rematch." if self.page.is_host else waiting)

    def draw(self, canvas: Canvas, body: Box) -> None:
        result, palette = self.client.result, canvas.palette
        if result is None:
            canvas.notice(body, "Counting the cards…")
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

    def _remarks(self, result: Result) -> Iterator[str]:
        """Accounts for endings and scores that the player did not see coming."""
        if self._mine and self._mine.status == Status.STUCK:
            yield remarks.DEAD_END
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
        rows = [
            Row([row(place, run).get(name, "") for name in columns], mine=run is self._mine)
            for place, run in placed
        ]
        return Table(columns, rows)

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
        page, result, mine = self.page, self.client.result, self._mine
        if result and result.seed:
            if self.room.kind == RoomKind.PRACTICE:
                yield Key("t", partial(self._try_again, result))
            lost = mine is not None and mine.status != Status.WON
            yield from race_keys(page, page.visit, result.race, lost=lost)

    async def _rematch(self) -> None:
        await self.client.rematch()
        if self.room.kind == RoomKind.PRACTICE:
            await self.client.start()

    async def _try_again(self, result: Result) -> None:
        await self.client.rematch()
        await self.client.configure(seed=result.seed, opening=result.opening)
        await self.client.start()


def _name(run: Standing | Player) -> str:
    return clipped(words.named(run.label, run.kind))


def _rank(run: Standing | Player) -> tuple[int, int]:
    return -run.score, run.ms


def _tally(run: Standing | Player) -> str:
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
