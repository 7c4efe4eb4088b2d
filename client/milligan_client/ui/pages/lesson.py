"""A guided ending, in which only the move that is asked for can be made."""

from collections.abc import Iterator, Sequence
from functools import partial

from milligan_client.app import words
from milligan_client.app.lesson import lesson
from milligan_client.ui import tableau
from milligan_client.ui.canvas import Box, Canvas
from milligan_client.ui.keys import Key
from milligan_client.ui.page import Note, Page
from milligan_client.ui.pages.replay import marks_for
from milligan_protocol.notation import PILE_LETTERS, Action

_TOOLS = {Action.UNDO: "undo", Action.RESTART: "restart"}


class LessonPage(Page):
    def __init__(self, variant: str) -> None:
        super().__init__()
        self.goes_on = False
        self._variant = variant
        self._steps = lesson(variant)
        self._done = 0
        self._pressed_so_far = ""

    @property
    def _wanted(self) -> str:
        """The keys of the move that is asked for."""
        return self._steps[self._done][0].turn[:2]

    def heading(self) -> Sequence[str]:
        return ("Learn by playing", words.game(self._variant).title)

    def corner(self) -> Note:
        return Note(f"{self._done} of {len(self._steps) - 1} done")

    def status(self) -> Note:
        step, left = self._steps[self._done][0], self._wanted.removeprefix(self._pressed_so_far)
        how = f" Press {', then '.join(left)}." if left else ""
        return Note(f"{step.task} {step.why}{how}")

    def draw(self, canvas: Canvas, body: Box) -> None:
        step, board = self._steps[self._done]
        marks = marks_for(step.turn) if step.turn else tableau.Marks()
        reserve = words.game(self._variant).shows_reserve
        tableau.draw_table(canvas, body, board, marks, reserve=reserve)

    def keys(self) -> Iterator[Key]:
        if not self._wanted:
            yield Key("enter", self._go_on, "play an easy sprint")
        else:
            yield Key("", lambda: None, "move", "1-8 r f")
            yield from (Key(letter, partial(self._take, letter)) for letter in PILE_LETTERS)
            yield from (Key(key, partial(self._take, key), label) for key, label in _TOOLS.items())
            yield Key("s", self._go_on, "skip to a game")
        yield Key("escape q", self.close, "back", "esc")

    def clicked(self, target: object, *, dropped: bool = False) -> None:
        if isinstance(target, tableau.Spot) and self._wanted:
            self._take(PILE_LETTERS[target.pile])

    def _take(self, key: str) -> None:
        pressed = self._pressed_so_far + key
        if pressed == self._wanted:
            self._done, self._pressed_so_far = self._done + 1, ""
            self.clear_message()
        elif key == self._wanted[0]:
            self._pressed_so_far = key
        else:
            self._pressed_so_far = ""
            self.say(f"Not that one. {self.status().text}")

    def _go_on(self) -> None:
        self.goes_on = True
        self.close()
