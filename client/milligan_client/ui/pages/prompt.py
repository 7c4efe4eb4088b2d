"""One question, answered with a line of text.

Textual's `Input` takes letters at once and editing keys a moment later, which garbles keys that
arrive together, as over a slow link. Here every key is taken in its turn.
"""

import re
from collections.abc import Callable
from functools import partial
from typing import Final

from rich.style import Style
from textual import events
from textual.geometry import Offset

from milligan_client.errors import MilliganError
from milligan_client.ui.canvas import Box, Canvas
from milligan_client.ui.page import Key, Page, Shell
from milligan_protocol.text import is_printable

_CONTROLS: Final = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_LAST_WORD: Final = re.compile(r"\S*\s*$")
_LONGEST: Final = 1000
_CURSOR: Final = Style(reverse=True)


async def prompt(
    shell: Shell,
    question: str,
    read: Callable[[str], object] = str,
    *,
    value: str = "",
    advice: str = "",
    secret: bool = False,
) -> str | None:
    """Ask for a line of text until `read` takes it, or the player gives up."""
    return (await shell.show(PromptPage(question, read, value, advice, secret))).answer


class PromptPage(Page):
    def __init__(
        self, question: str, read: Callable[[str], object], value: str, advice: str, secret: bool
    ) -> None:
        super().__init__()
        self.answer: str | None = None
        self._question_text, self._read, self._advice = question, read, advice
        self._secret = secret
        self._text, self._cursor = value, len(value)
        self._suggested = bool(value)
        """The text is only a suggestion so far, which typing replaces."""

    def draw(self, canvas: Canvas, body: Box) -> None:
        box = body.centred(60)
        y = max(canvas.height // 2 - 4, 2)
        y = canvas.paragraph(box.x, y, box.width, self._question_text, canvas.palette.strong) + 1
        canvas.put(box.x, y, "»", canvas.palette.accent)
        self.draw_field(canvas, Box(box.x + 2, y, box.width - 2, 1))
        canvas.paragraph(box.x, y + 2, box.width, self._advice, canvas.palette.quiet)

    def draw_field(self, canvas: Canvas, box: Box) -> None:
        palette = canvas.palette
        text = "*" * len(self._text) if self._secret else self._text
        before, after = text[: self._cursor][-box.width :], text[self._cursor :]
        while canvas.measure(before) > box.width - 4:
            before = before[1:]
        canvas.fill(box, palette.free + palette.black)
        x = canvas.put(box.x + 1, box.y, before, palette.chosen if self._suggested else None)
        canvas.put(x, box.y, after, width=box.right - x)
        canvas.put(x, box.y, after[:1] or " ", _CURSOR)
        self.app.cursor_position = Offset(x, box.y)  # Where an input method opens its window.

    def keys(self) -> list[Key]:
        text, cursor = self._text, self._cursor
        word = len(_LAST_WORD.sub("", text[:cursor], count=1))
        back = 0 if self._suggested else max(cursor - 1, 0)
        return [
            Key("enter", self.submit, "go on"),
            Key("escape", self.close, "cancel", "esc"),
            Key("backspace", partial(self._replace, back, cursor)),
            Key("delete", partial(self._replace, cursor, cursor + 1)),
            Key("ctrl+w", partial(self._replace, word, cursor)),
            Key("ctrl+u", partial(self._replace, 0, cursor)),
            Key("ctrl+k", partial(self._replace, cursor, len(text))),
            Key("left", partial(self._move_to, cursor - 1)),
            Key("right", partial(self._move_to, cursor + 1)),
            Key("home ctrl+a", partial(self._move_to, 0)),
            Key("end ctrl+e", partial(self._move_to, len(text))),
        ]

    def on_key(self, event: events.Key) -> None:
        # Textual's own test leaves out the joiners that Persian and emoji are spelled with.
        if event.character and all(map(is_printable, event.character)):
            event.prevent_default()
            self._insert(event.character)

    def on_paste(self, event: events.Paste) -> None:
        self._insert(" ".join(filter(None, event.text.splitlines())))

    @property
    def text(self) -> str:
        return self._text

    @text.setter
    def text(self, text: str) -> None:
        self._replace(0, len(self._text), text)

    def _insert(self, text: str) -> None:
        start = 0 if self._suggested else self._cursor
        self._replace(start, self._cursor, _CONTROLS.sub("", text))
        self.clear_message()
        self.redraw()

    def _replace(self, start: int, end: int, text: str = "") -> None:
        self._text = (self._text[:start] + text + self._text[end:])[:_LONGEST]
        self._move_to(start + len(text))

    def _move_to(self, place: int) -> None:
        self._cursor, self._suggested = min(max(place, 0), len(self._text)), False

    def submit(self) -> None:
        try:
            self._read(self._text)
        except (ValueError, MilliganError) as error:
            self.say(str(error), alarming=True)
        else:
            self.answer = self._text
            self.close()
