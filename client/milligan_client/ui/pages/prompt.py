"""One question, answered with a line of text.

Textual's `Input` takes letters at once and editing keys a moment later, which garbles keys that
arrive together, as over a slow link. Here every key is taken in its turn.
"""

import re
from collections.abc import Callable
from functools import partial
from typing import Final, TypeVar

import regex
from rich.style import Style
from textual.geometry import Offset

from milligan_client.errors import MilliganError
from milligan_client.ui.canvas import Box, Canvas
from milligan_client.ui.keys import Key
from milligan_client.ui.page import Page, Shell
from milligan_protocol.text import is_printable

_Answer = TypeVar("_Answer")

_BREAKS: Final = re.compile(r"[\t-\r\x85\u2028\u2029]+")
_LAST_WORD: Final = re.compile(r"\S*\s*$")
_GRAPHEME: Final = regex.compile(r"\X")
_LONGEST: Final = 1000
_CURSOR: Final = Style(reverse=True)


async def prompt(
    shell: Shell,
    question: str,
    read: Callable[[str], _Answer],
    *,
    value: str = "",
    advice: str = "",
    secret: bool = False,
) -> _Answer | None:
    """Ask for a line until `read` takes it, and return what that made of it. `None` to give up."""
    page = await shell.show(PromptPage(question, read, value, advice, secret))
    return None if page.answer is None else read(page.answer)


class PromptPage(Page):
    TAKES_TEXT = True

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
        canvas.put(x, box.y, _GRAPHEME.findall(after + " ")[0], _CURSOR)
        self.app.cursor_position = Offset(x, box.y)  # Where an input method opens its window.

    def keys(self) -> list[Key]:
        text, cursor = self._text, self._cursor
        word = len(_LAST_WORD.sub("", text[:cursor], count=1))
        # A flag or an accented letter is several code points, and goes as one.
        edges = [0, *(found.end() for found in _GRAPHEME.finditer(text))]
        left = max((edge for edge in edges if edge < cursor), default=0)
        right = min((edge for edge in edges if edge > cursor), default=cursor)
        return [
            Key("enter", self.submit, "go on"),
            Key("escape", self.close, "cancel", "esc"),
            Key("backspace", partial(self._replace, 0 if self._suggested else left, cursor)),
            Key("delete", partial(self._replace, cursor, right)),
            Key("ctrl+w", partial(self._replace, word, cursor)),
            Key("ctrl+u", partial(self._replace, 0, cursor)),
            Key("ctrl+k", partial(self._replace, cursor, len(text))),
            Key("left", partial(self._move_to, left)),
            Key("right", partial(self._move_to, right)),
            Key("home ctrl+a", partial(self._move_to, 0)),
            Key("end ctrl+e", partial(self._move_to, len(text))),
        ]

    @property
    def text(self) -> str:
        return self._text

    @text.setter
    def text(self, text: str) -> None:
        self._replace(0, len(self._text), text)

    def typed(self, text: str) -> None:
        start = 0 if self._suggested else self._cursor
        self._replace(start, self._cursor, "".join(filter(is_printable, _BREAKS.sub(" ", text))))
        self.clear_message()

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
