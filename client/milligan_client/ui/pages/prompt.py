"""One question, answered with a line of text."""

from collections.abc import Callable

from textual.app import ComposeResult
from textual.widgets import Input

from milligan_client.errors import MilliganError
from milligan_client.ui.canvas import Box, Canvas
from milligan_client.ui.page import Key, Page


class PromptPage(Page):
    DEFAULT_CSS = """
    PromptPage Input, PromptPage Input:focus {
        position: absolute; height: 1; border: none; padding: 0 1; background-tint: transparent;
        color: ansi_black; background: ansi_bright_white;
    }
    PromptPage Input > .input--cursor, PromptPage Input > .input--selection {
        color: ansi_black; background: ansi_bright_white; text-style: reverse;
    }
    """

    def __init__(
        self, question: str, read: Callable[[str], object], value: str, advice: str, secret: bool
    ) -> None:
        super().__init__()
        self.answer: str | None = None
        self._question_text, self._read, self._advice = question, read, advice
        self._input = Input(value, password=secret, restrict=r"[^\x00-\x1f\x7f-\x9f]*")

    def compose(self) -> ComposeResult:
        yield self.sheet
        yield self._input

    def draw(self, canvas: Canvas, body: Box) -> None:
        box = body.centred(60)
        y = max(body.height // 2 - 2, 2)
        y = canvas.paragraph(box.x, y, box.width, self._question_text, canvas.palette.strong) + 1
        canvas.put(box.x, y, "»", canvas.palette.accent)
        self._input.styles.offset = (box.x + 2, y)
        self._input.styles.width = box.width - 2
        canvas.paragraph(box.x, y + 2, box.width, self._advice, canvas.palette.quiet)

    def keys(self) -> list[Key]:
        return [Key("enter", self._submit, "go on"), Key("escape", self.close, "cancel", "esc")]

    def _submit(self) -> None:
        try:
            self._read(self._input.value)
        except (ValueError, MilliganError) as error:
            self.say(str(error), alarming=True)
        else:
            self.answer = self._input.value
            self.close()
