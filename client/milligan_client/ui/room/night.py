"""After a night's round: the running table and, after the last, the podium."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Final

from milligan_client.app import reports, words
from milligan_client.ui.canvas import Box, Canvas
from milligan_client.ui.keys import Key
from milligan_client.ui.page import Note
from milligan_client.ui.room.frame import RoomFrame
from milligan_client.ui.room.result import ResultView
from milligan_client.ui.table import csv_key, draw_rows
from milligan_protocol.messages import Final as FinalTable
from milligan_protocol.messages import NightTable
from milligan_protocol.vocabulary import NightState

_PODIUM_ROWS: Final = 5


class NightView(ResultView):
    """It has two sides: the night's table, and the result of the round just played."""

    def __init__(self, page: RoomFrame) -> None:
        super().__init__(page)
        self._shows_round = False

    @property
    def _table(self) -> NightTable | None:
        """The table, once it has caught up with this round."""
        table, result = self.client.night_table, self.client.result
        played = self.room.number - bool(result and result.called_off)
        return (
            table if table and (isinstance(table, FinalTable) or table.rounds >= played) else None
        )

    @property
    def _is_over(self) -> bool:
        return self.room.night == NightState.OVER

    def corner(self) -> Note | None:
        if self.room.night == NightState.HELD:
            return Note("held")
        if self.room.next_at and not self._is_over:
            return Note(f"next in {words.clock(1000 * self.seconds_until(self.room.next_at))}")
        return None

    def status(self) -> Note | None:
        if self._is_over:
            standing = "The night is over."
        elif self.room.night == NightState.HELD:
            who = "You are" if self.page.is_host else f"{self.host_name} is"
            standing = f"{who} holding the next round."
        else:
            played = self._table.rounds if self._table else self.room.number
            standing = f"Round {played + 1} starts by itself."
        return self.news_or(standing)

    def draw(self, canvas: Canvas, body: Box) -> None:
        table, result = self._table, self.client.result
        if table is None or self._shows_round:
            super().draw(canvas, body)
            return
        rows = reports.night(table, self.client.welcome.player, body.width - 2)
        lines = rows.lines(body.width - 2)
        is_final = isinstance(table, FinalTable)
        headline = _verdict(table) if is_final else self._headline(result) if result else ""
        podium = _PODIUM_ROWS + 1 if is_final and body.height >= 16 else 0
        y = body.y + 1 + max(body.height - podium - len(lines) - 4, 0) // 3
        canvas.put(0, y, headline, canvas.palette.accent, align="^")
        if podium:
            _draw_podium(canvas, body.centred(66)._replace(y=y + 2, height=_PODIUM_ROWS), table)
        box = body.centred(max(map(canvas.measure, lines))).below(y + podium + 2)
        draw_rows(canvas, box, rows, self.page.scroll)

    def _onward_keys(self) -> Iterator[Key]:
        for key in self._host_keys() if self.page.is_host else ():
            yield replace(key, label="") if self._shows_round else key
        yield Key("tab", self._turn_over, "table" if self._shows_round else "round")

    def _host_keys(self) -> Iterator[Key]:
        page = self.page
        if self._is_over:
            again = Key("y", self._rematch, "to the lobby", busy="Finding a deal…")
            question = "Back to the lobby? This table goes, for everyone."
            yield Key("n", partial(page.ask, question, again), "new night")
            return
        yield Key("n", self.client.start, "start now")
        yield self.hold_key()
        end = Key("y", self.client.end_night, "end it")
        yield Key("e", partial(page.ask, "End the night, with the table as it is?", end), "end")

    def _record_keys(self) -> Iterator[Key]:
        if self._shows_round:
            yield from super()._record_keys()
        elif self._table:
            yield csv_key(self.page, partial(self.client.sheet, "night"))

    def _turn_over(self) -> None:
        self._shows_round, self.page.scroll.cursor = not self._shows_round, 0


def _names_at(table: NightTable, place: int) -> list[str]:
    return [words.named(each.label, each.kind) for each in table.standings if each.place == place]


def _verdict(table: NightTable) -> str:
    winners = _names_at(table, 1)
    if not winners or not table.standings[0].points:
        return "Nobody scored."
    points = words.count(table.standings[0].points, "point")
    return f"{words.some(winners)} {'share' if winners[1:] else 'wins'} the night, with {points}."


def _draw_podium(canvas: Canvas, box: Box, table: NightTable) -> None:
    palette, width = canvas.palette, box.width // 3
    for column, place in enumerate((2, 1, 3)):
        if not (names := _names_at(table, place)):
            continue
        x, top = box.x + column * width, box.y + place
        canvas.put(x, top - 1, words.some(names), palette.strong, width=width - 1, align="^")
        step = Box(x, top, width - 1, box.bottom - top)
        canvas.fill(step, palette.chosen if place == 1 else palette.back)
        canvas.put(x, top, words.ordinal(place), width=step.width, align="^")
