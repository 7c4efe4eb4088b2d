"""The frame that every page shares: a title line, a body, a message line and the keys."""

import asyncio
import inspect
import itertools
import time
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import ClassVar, Final, NamedTuple, Protocol, TypeVar, cast

from rich.style import Style
from textual import events
from textual.app import ComposeResult
from textual.geometry import Size
from textual.screen import Screen

from milligan_client.app.user import User
from milligan_client.app.visit import Visit
from milligan_client.errors import MilliganError
from milligan_client.ui.canvas import Box, Canvas, CanvasWidget
from milligan_client.ui.keyboard import Keyboard
from milligan_client.ui.keys import Key, Scroll
from milligan_client.ui.look import Look
from milligan_protocol.text import printable

_SMALLEST: Final = (40, 12)
_NOTE_SECONDS: Final = 6
_ALARM_SECONDS: Final = 2


class Note(NamedTuple):
    text: str
    alarming: bool = False


AnyPage = TypeVar("AnyPage", bound="Page")


class Shell(Protocol):
    """What a page may ask of the application that shows it."""

    user: User
    keyboard: Keyboard
    look: Look

    @property
    def size(self) -> Size: ...

    def show(self, page: AnyPage) -> Awaitable[AnyPage]: ...

    async def show_room(self, visit: Visit) -> None: ...

    def uncover(self, page: "Page") -> None: ...

    def print_on_exit(self, text: str) -> None: ...


class Page(Screen[None], inherit_bindings=False):
    """Subclasses give `heading`, `draw` and `keys`, and call `redraw` when something changes."""

    TICK_SECONDS: ClassVar[float] = 0.5
    TAKES_TEXT: ClassVar[bool] = False

    def __init__(self) -> None:
        super().__init__()
        self.closed = asyncio.Event()
        self.widget = CanvasWidget()
        self.canvas: Canvas | None = None
        self.scroll = Scroll()
        self.input_time = 0.0
        """When the key or click being handled was read, on the monotonic clock."""
        self._note: Note | None = None
        self._note_since = self._note_until = 0.0
        self._question: tuple[str, Sequence[Key]] | None = None
        self._stale = False
        self._pressed: object = None

    @property
    def shell(self) -> Shell:
        return cast(Shell, self.app)

    # For subclasses to fill in

    def heading(self) -> Sequence[str]:
        return ("Milligan",)

    def corner(self) -> Note | None:
        """The right end of the title line."""
        return None

    def draw(self, canvas: Canvas, body: Box) -> None:
        pass

    def keys(self) -> Iterable[Key]:
        return ()

    def status(self) -> Note | None:
        """The message line, when there is nothing more pressing."""
        return None

    def tick(self) -> None:
        self.redraw()

    def clicked(self, target: object, *, dropped: bool = False) -> None:
        """A click on a target that is not a function, or the end of a drag from one."""

    def typed(self, text: str) -> None:
        """Text, if the page `TAKES_TEXT`."""

    def scrolled(self, lines: int) -> None:
        self.scroll.move(lines)

    def holds_still(self) -> bool:
        """Whether a long message covers the keys, rather than take rows from the body."""
        return False

    # For subclasses to call

    def say(self, text: str, *, alarming: bool = False, seconds: float = _NOTE_SECONDS) -> None:
        """Show a message for a while, or until the next key."""
        self._note, self._note_since = Note(text, alarming), time.monotonic()
        self._note_until = self._note_since + seconds
        self.redraw()

    def clear_message(self) -> None:
        self._note = self._question = None

    def ask(self, question: str, *answers: Key, refusal: str = "no") -> None:
        """Put a question on the message line. Any key but an answer dismisses it."""
        self._question = (question, [*answers, Key("n", lambda: None, refusal)])

    def ask_with(
        self,
        detail: Callable[[], Awaitable[str]],
        question: str,
        *answers: Key,
        refusal: str = "no",
    ) -> None:
        """Ask at once, so that a quick answer counts, and add `detail` when it has come."""

        async def add_detail() -> None:
            with suppress(MilliganError):  # The answer's own request will report it.
                text = await detail()
                if self._question is asked:
                    self.ask(f"{question} {text}", *answers, refusal=refusal)

        self.ask(question, *answers, refusal=refusal)
        asked = self._question
        self.run(add_detail)

    def run(self, action: Callable[[], object], busy: str = "") -> None:
        """Call an action. One that takes time goes on in the background, and says if it fails."""

        async def finish(work: Awaitable[object]) -> None:
            try:
                await work
            except MilliganError as error:
                self.say(str(error), alarming=True, seconds=2 * _NOTE_SECONDS)
            if self._note == Note(busy):
                self._note = None
            self.redraw()

        if inspect.isawaitable(work := action()):
            if busy:
                self.say(busy, seconds=float("inf"))
            self.run_worker(finish(work))

    def copy(self, text: str) -> None:
        # Not every terminal lets a program set the clipboard, and none says whether it did.
        self.app.copy_to_clipboard(text)
        self.shell.print_on_exit(text)
        self.say("Copied, if your terminal allows it. It is also printed when you quit.")

    def close(self) -> None:
        self.closed.set()

    def redraw(self) -> None:
        if not self._stale:
            self._stale = self.call_later(self._paint)

    # For Textual and the application to call

    def compose(self) -> ComposeResult:
        yield self.widget

    def on_mount(self) -> None:
        self.set_interval(self.TICK_SECONDS, self.tick)

    def on_resize(self) -> None:
        self.redraw()

    def on_screen_resume(self) -> None:
        self.redraw()

    def receive(self, event: events.Event) -> None:
        self.input_time = event.time
        match event:
            case events.Paste():
                self.typed(event.text.strip("\r\n"))
            # Textual's own test leaves out the joiners that Persian and emoji are spelled with.
            case events.Key(character=str(text)) if self.TAKES_TEXT and printable(text) == text:
                self.typed(text)
            case events.Key():
                for names in self.shell.keyboard.read(event):
                    self._press(names)
            case events.MouseScrollDown() | events.MouseScrollUp():
                self.scrolled(1 if isinstance(event, events.MouseScrollDown) else -1)
            case events.MouseDown() | events.MouseUp():
                self._click(event)
            case _:
                return
        self.redraw()

    def _press(self, names: Sequence[str]) -> None:
        keys = list(self._open_keys())
        for name, key in itertools.product(names, keys):
            if name in key.names.split():
                self._dismiss_message()
                self.run(key.action, key.busy)
                return
        self._question = None

    def _click(self, event: events.MouseEvent) -> None:
        target = self.canvas and self.canvas.target_at(event.screen_x, event.screen_y)
        pressed, self._pressed = self._pressed, None
        if isinstance(event, events.MouseUp):
            if pressed and target and target != pressed:
                self.clicked(target, dropped=True)
            return
        self._dismiss_message()
        if event.button == 1 and callable(target):
            self.run(target)
        else:
            self._pressed = target if event.button == 1 else None
            self.clicked(self._pressed)

    def _dismiss_message(self) -> None:
        # A quick typist's next key must not wipe an error before it can be read.
        self._question = None
        linger = _ALARM_SECONDS if self._note and self._note.alarming else 0
        self._note_until = min(self._note_until, self._note_since + linger)

    def _open_keys(self) -> Iterable[Key]:
        return self._question[1] if self._question else self.keys()

    def _paint(self) -> None:
        self._stale = False
        if not self.is_active or self.closed.is_set():
            return
        width, height = self.app.size
        self.canvas = canvas = Canvas(width, height, self.shell.look)
        if width < _SMALLEST[0] or height < _SMALLEST[1]:
            canvas.paragraph(0, 0, width, "This window is too small. Milligan likes 80x24.")
        else:
            message, style = self._message(canvas)
            still = self.holds_still()
            self.draw(canvas, Box(0, 1, width, height - 2 - (1 if still else len(message))))
            self._draw_title(canvas)
            has_keys = not still or len(message) == 1 or self._question is not None
            if has_keys:
                self._draw_keys(canvas)
            self._draw_message(canvas, height - has_keys - len(message), message, style)
        self.widget.show(canvas)

    def _draw_title(self, canvas: Canvas) -> None:
        palette, end = canvas.palette, canvas.width - 1
        canvas.fill(Box(0, 0, canvas.width, 1), palette.band)
        if corner := self.corner():
            end -= canvas.measure(corner.text) + 1
            style = palette.alarm if corner.alarming else palette.accent
            canvas.put(end, 0, f" {corner.text} ", style)
        first, *rest = self.heading()
        x = canvas.put(1, 0, first, palette.strong, width=end - 1)
        canvas.put(x, 0, "".join(f" · {part}" for part in rest), palette.quiet, width=end - x)

    def _message(self, canvas: Canvas) -> tuple[list[str], Style]:
        palette = canvas.palette
        note = self._note if self._note and time.monotonic() < self._note_until else self.status()
        style = palette.alarm if note and note.alarming else Style()
        if self._question:
            note, style = Note(self._question[0]), palette.chosen
        return canvas.wrap(note.text, canvas.width - 2)[:4] if note else [""], style

    def _draw_message(self, canvas: Canvas, top: int, lines: list[str], style: Style) -> None:
        canvas.fill(Box(0, top, canvas.width, len(lines)), canvas.palette.band + style)
        for y, line in enumerate(lines, top):
            canvas.put(1, y, line)

    def _draw_keys(self, canvas: Canvas) -> None:
        palette, y, x = canvas.palette, canvas.height - 1, 1
        canvas.fill(Box(0, y, canvas.width, 1), palette.band)
        listed = [key for key in self._open_keys() if key.label]

        def needed(gap: int) -> int:
            return sum(canvas.measure(f"{key.name} {key.label}") + gap for key in listed)

        while needed(2) > canvas.width and len(listed) > 1:
            del listed[-2]  # The last is the way out, which always shows.
        gap = 3 if needed(3) <= canvas.width else 2
        for key in listed:
            end = canvas.put(x, y, key.name, palette.accent)
            end = canvas.put(end + 1, y, key.label, palette.quiet)
            canvas.clickable(Box(x, y, end - x, 1), partial(self.run, key.action, key.busy))
            x = end + gap
