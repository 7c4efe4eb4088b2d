"""Stepping and playing through recorded games."""

import time
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Final, NamedTuple

from milligan_client import MilliganError, boards
from milligan_client.app import words
from milligan_client.app.audit import contradictions
from milligan_client.app.replays import Run, play_through
from milligan_client.ui import cards, chart, tableau
from milligan_client.ui.canvas import Box, Canvas
from milligan_client.ui.keys import Key
from milligan_client.ui.page import Note, Page
from milligan_protocol.messages import Analysis, Board, Slip
from milligan_protocol.notation import FOUNDATION, RESERVE, Action, Transfer, parse_move
from milligan_protocol.racefile import RaceFile
from milligan_protocol.vocabulary import Length, RaceFormat, Status

_MOVES_A_SECOND: Final = (0.5, 1, 2, 4, 10)
_ACTIONS: Final[dict[object, str]] = {
    Action.DEAL: "deal a row",
    Action.UNDO: "undo",
    Action.RESTART: "back to the start",
}

PlayOn = Callable[[Page, int], Awaitable[None]]
"""Starts practice from the player's position after so many moves."""


class OwnRun(NamedTuple):
    player: str
    analyse: Callable[[], Awaitable[Analysis]]
    play_on: PlayOn


def describe(board: Board, turn: str) -> str:
    """A turn that is about to be played on `board`, in words."""
    move = parse_move(turn.split(" ")[0])
    if not isinstance(move, Transfer):
        return _ACTIONS[move]

    def place(pile: int) -> str:
        return {RESERVE: "the reserve", FOUNDATION: "a foundation"}.get(pile, f"column {pile + 1}")

    head = cards.name(boards.pile(board, move.source)[-move.count])
    more = f" and {move.count - 1} more" if move.count > 1 else ""
    return f"{head}{more} from {place(move.source)} to {place(move.target)}"


def marks_for(turn: str) -> tableau.Marks:
    move = parse_move(turn.split(" ")[0])
    if isinstance(move, Transfer):
        return tableau.Marks(tableau.Spot(move.source, move.count), {move.target})
    return tableau.Marks(targets={tableau.STOCK} if move is Action.DEAL else ())


class _GamePage(Page):
    """A game on the table, with the next move marked."""

    TICK_SECONDS = 0.05

    def __init__(self, variant: str) -> None:
        super().__init__()
        self.variant = variant
        self.turns: list[str] = []
        self.boards: list[Board] = []
        self.step = 0
        self.slip: Slip | None = None
        self._speed = 2
        self._next_step_at: float | None = None

    @property
    def slip_here(self) -> Slip | None:
        return self.slip if self.slip and self.slip.seq == self.step + 1 else None

    def corner(self) -> Note:
        return Note(f"move {self.step} of {len(self.turns)}")

    def status(self) -> Note:
        if slip := self.slip_here:
            yours, better = (describe(slip.board, turn) for turn in (slip.move, slip.instead))
            doubt = "" if slip.proved else " A win may still have been there."
            return Note(f"The slip: {yours}. {slip.why}{doubt} Better: {better}.")
        if self.step == len(self.turns):
            return Note(
                f"The end, with {words.count(sum(self.boards[-1].foundations), 'card')} up."
            )
        return Note(f"Next: {describe(self.boards[self.step], self.turns[self.step])}")

    def draw_game(self, canvas: Canvas, body: Box) -> Box:
        """Returns the panel's inside."""
        board = self.boards[self.step]
        table, panel = tableau.split(body, board, canvas.look)
        marks = marks_for(self.turns[self.step]) if self.step < len(self.turns) else tableau.Marks()
        if slip := self.slip_here:
            marks = replace(marks_for(slip.instead), slip=marks_for(slip.move))
        reserve = words.game(self.variant).shows_reserve
        tableau.draw_table(canvas, table, board, marks, reserve=reserve)
        return tableau.draw_panel(canvas, panel)

    def player_keys(self) -> Iterator[Key]:
        yield Key("right", partial(self._skip, 1), "step", "↔")
        yield Key("left", partial(self._skip, -1))
        yield Key("down pagedown", partial(self._skip, 10))
        yield Key("up pageup", partial(self._skip, -10))
        yield Key("home", partial(self._skip, -len(self.turns)))
        yield Key("end", partial(self._skip, len(self.turns)))
        yield Key("space", self._toggle, "pause" if self._next_step_at else "play")
        speed = f"{_MOVES_A_SECOND[self._speed]}/s"
        yield Key(
            "+ = >", partial(self._change_speed, 1), speed if self._next_step_at else "", "-+"
        )
        yield Key("- <", partial(self._change_speed, -1))

    def tick(self) -> None:
        if self._next_step_at and time.monotonic() >= self._next_step_at:
            self._skip(1)
            if self.step < len(self.turns):
                self._next_step_at = time.monotonic() + 1 / _MOVES_A_SECOND[self._speed]
            self.redraw()

    def scrolled(self, lines: int) -> None:
        self._skip(lines)

    def _skip(self, steps: int) -> None:
        self._next_step_at = None
        self.step = min(max(self.step + steps, 0), len(self.turns))

    def _toggle(self) -> None:
        if self.step == len(self.turns):
            self.step = 0
        self._next_step_at = None if self._next_step_at else time.monotonic()

    def _change_speed(self, notches: int) -> None:
        self._speed = min(max(self._speed + notches, 0), len(_MOVES_A_SECOND) - 1)


class ReplayPage(_GamePage):
    def __init__(
        self, race: RaceFile, runs: Sequence[Run], first: str | None, own: OwnRun | None
    ) -> None:
        super().__init__(race.variant)
        self._race, self._own = race, own
        self._own_slip: Slip | None = None
        self._runs = sorted(runs, key=lambda run: run.player.place)
        first_fault = next(contradictions(race, runs), None)
        self._warning = first_fault and f"Warning: this file contradicts itself. {first_fault}"
        self._chart_only = False
        ids = [run.player.id for run in self._runs]
        self._choose(ids.index(first) if first in ids else 0)
        self.step = 0

    @property
    def _run(self) -> Run:
        return self._runs[self.scroll.cursor]

    @property
    def _now(self) -> int:
        return self._run.times[self.step]

    def heading(self) -> Sequence[str]:
        day = words.local_time(self._race.starts_at, "%d %b %Y")
        race_format = RaceFormat.SPRINT if self._race.length else RaceFormat.CLASSIC
        game = words.title(self.variant, race_format, self._race.length or Length.STANDARD)
        return ("Unsound replay" if self._warning else "Replay", self._run.player.name, game, day)

    def on_mount(self) -> None:
        if self._warning:
            self.shell.print_on_exit(self._warning)
        self.run(self._find_slip)

    async def _find_slip(self) -> None:
        losers = [run.player.id for run in self._runs if run.player.status != Status.WON]
        if self._own and self._own.player in losers:
            with suppress(MilliganError):  # The replay is whole without it.
                self._own_slip = (await self._own.analyse()).slip
                self.slip = self._own_slip if self._is_own else None

    @property
    def _is_own(self) -> bool:
        return self._own is not None and self._own.player == self._run.player.id

    def status(self) -> Note:
        if self._warning and self.step in (0, len(self.turns)):
            return Note(self._warning, alarming=True)
        note = super().status()
        if self.slip and not self.slip_here:
            return Note(f"{note.text} · w: the slip, move {self.slip.seq}")
        return note

    def corner(self) -> Note:
        return Note(f"{words.clock(self._now)} · {super().corner().text}")

    def draw(self, canvas: Canvas, body: Box) -> None:
        chosen = self.scroll.cursor
        if self._chart_only:
            canvas.put(2, body.y + 1, "Cards on the foundations", canvas.palette.strong)
            box = Box(1, body.y + 3, body.width - 2, body.height - 3)
            chart.draw_chart(canvas, box, self._runs, chosen, self._now)
            return
        if body.height >= 40:
            box = Box(1, body.bottom - 11, body.width - 2, 11)
            canvas.fill(Box(0, box.y - 1, body.width, 12), canvas.palette.panel)
            chart.draw_chart(canvas, box, self._runs, chosen, self._now)
            body = body._replace(height=body.height - 12)
        panel = self.draw_game(canvas, body)
        if panel.width > 0:
            self._draw_players(canvas, panel)

    def _draw_players(self, canvas: Canvas, box: Box) -> None:
        palette, chosen = canvas.palette, self.scroll.cursor
        canvas.put(box.x, box.y, f"Cards at {words.clock(self._now)}", palette.strong)
        lines = chart.sparklines(canvas, self._runs, box.width - 3)
        shown = self.scroll.around_cursor(len(self._runs), (box.height - 1) // 3)
        for row, index in enumerate(shown):
            run, y = self._runs[index], box.y + 2 + 3 * row
            count = run.counts[self.step] if index == chosen else run.count_at(self._now)
            style = palette.chosen if index == chosen else palette.strong
            canvas.put(box.x, y, str(run.player.place), palette.quiet, width=2, align=">")
            canvas.put(box.x + 3, y, run.player.name, style, width=box.width - 7)
            canvas.put(box.x, y, str(count), palette.strong, width=box.width, align=">")
            canvas.put(box.x + 3, y + 1, lines[index], chart.line_style(canvas, index, chosen))
            canvas.clickable(Box(box.x, y, box.width, 2), partial(self._choose, index))

    def keys(self) -> Iterator[Key]:
        yield from self.player_keys()
        if self._own and self._is_own:
            yield Key("o", partial(self._own.play_on, self, self.step), "play from here")
        if self.slip:
            yield Key("w", partial(self._skip, self.slip.seq - 1 - self.step))
        if len(self._runs) > 1:
            yield Key("tab", lambda: self._choose(self.scroll.cursor + 1), "player")
            yield Key("shift+tab", lambda: self._choose(self.scroll.cursor - 1))
        yield Key("c", self._switch_view, "board" if self._chart_only else "chart")
        yield Key("q escape", self.close, "back")

    def _switch_view(self) -> None:
        self._chart_only = not self._chart_only

    def _choose(self, index: int) -> None:
        """Turn to another player's game at the same moment of the race."""
        now = self._now if self.step else -1
        self.scroll.cursor = index % len(self._runs)
        self.turns, self.slip = self._run.turns, self._own_slip if self._is_own else None
        race = self._race
        self.boards = play_through(race.seed, self.turns, self._run.player.name, race.opening)
        self.step = max(self._run.step_at(now), 0)


class SlipPage(_GamePage):
    """The last position of a lost game from which the solver won, and that win."""

    def __init__(self, analysis: Analysis, play_on: PlayOn) -> None:
        super().__init__(analysis.variant)
        self._analysis, self._play_on, self.slip = analysis, play_on, analysis.slip
        self.turns = [*analysis.played, *(analysis.line or ())]
        self.boards = play_through(analysis.seed, self.turns, "the solver's line", analysis.opening)
        self.step = len(analysis.played)
        self._knew_stock = self.boards[self.step].rows_left > 0

    def heading(self) -> Sequence[str]:
        found = "a win found with the stock known" if self._knew_stock else "the solver's win"
        return ("Where did it slip?", found)

    def status(self) -> Note:
        if not self.slip and self.step == len(self._analysis.played):
            return Note(f"{self._finding()} {super().status().text}")
        return super().status()

    def _finding(self) -> str:
        played, total = len(self._analysis.played), self._analysis.total
        if self.slip and self.slip.proved:
            return f"Your move {self.slip.seq} of {total} lost the game."
        if played == total:
            return "There was still a win from where you stopped."
        return f"There was still a win after your move {played} of {total}."

    def draw(self, canvas: Canvas, body: Box) -> None:
        box, palette = self.draw_game(canvas, body), canvas.palette
        if box.width <= 0:
            return
        whose = "Your own moves" if self.step < len(self._analysis.played) else "The solver's moves"
        parts = [(self._finding(), palette.strong), (whose, palette.accent)]
        if slip := self.slip_here:
            parts[1:] = [(f"Yours, marked x: {_keys(slip.move)}", palette.alarm)]
            parts.append((f"Better: {_keys(slip.instead)}", palette.chosen))
        if self._knew_stock:
            parts.append(("The solver knew the stock, which you could not.", palette.quiet))
        y = box.y
        for text, style in parts:
            y = canvas.paragraph(box.x, y, box.width, text, style) + 1

    def keys(self) -> Iterator[Key]:
        played = len(self._analysis.played)
        yield Key(
            "o enter",
            partial(self._play_on, self, min(self.step, played)),
            "play on" if self.step > played else "play from here",
        )
        yield from self.player_keys()
        yield Key("w", lambda: self._skip(played - self.step), "to the slip")
        yield Key("q escape", self.close, "back")


def _keys(turn: str) -> str:
    return " ".join(turn.split(" ")[0][:2])
