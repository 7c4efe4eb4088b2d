"""The Textual application: it runs one activity, which shows pages until it is done."""

from collections.abc import Awaitable, Callable
from typing import ClassVar, TypeVar

from textual.app import App
from textual.binding import Binding, BindingType

from milligan_client.app.guest import Guest
from milligan_client.errors import MilliganError
from milligan_client.ui.canvas import Box, Canvas
from milligan_client.ui.look import Look
from milligan_client.ui.page import Key, Page
from milligan_client.ui.pages.prompt import PromptPage

Activity = Callable[["MilliganApp"], Awaitable[None]]

_Page = TypeVar("_Page", bound=Page)


class WaitingPage(Page):
    def __init__(self) -> None:
        super().__init__()
        self.news = ""

    def draw(self, canvas: Canvas, body: Box) -> None:
        for y, line in enumerate(canvas.wrap(self.news, body.width - 4), body.height // 2):
            canvas.put(0, y, line, align="^")

    def keys(self) -> list[Key]:
        return [Key("q escape", self.app.exit, "quit")]


class MilliganApp(App[None], inherit_bindings=False):
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c,ctrl+q", "quit", priority=True)]

    def __init__(
        self, guest: Guest, look: Look, activity: Activity, *, has_terminal: bool = True
    ) -> None:
        # Pages choose their own colours, and some of those are the terminal's.
        super().__init__(ansi_color=True)
        self.guest = guest
        self.look = look
        self.has_terminal = has_terminal
        self.failure: MilliganError | None = None
        self.parting_words: list[str] = []
        self._activity = activity
        self._waiting = WaitingPage()
        guest.report = self.report
        if has_terminal:
            guest.ask_password = self._ask_password

    async def on_mount(self) -> None:
        await self.push_screen(self._waiting)
        self.run_worker(self._run_activity())

    async def show(self, page: _Page) -> _Page:
        """Show a page until it closes."""
        if not self.has_terminal:
            raise MilliganError("This command needs a terminal to draw on.")
        self.report("")
        self.push_screen(page)
        await page.closed.wait()
        self.return_to(page)
        if self.screen_stack[-1:] == [page]:
            self.pop_screen()
        return page

    def return_to(self, page: Page) -> None:
        """Close whatever covers a page."""
        while (
            page in self.screen_stack and isinstance(top := self.screen, Page) and top is not page
        ):
            top.close()
            self.pop_screen()

    async def prompt(
        self,
        question: str,
        read: Callable[[str], object] = str,
        *,
        value: str = "",
        advice: str = "",
        secret: bool = False,
    ) -> str | None:
        """Ask for a line of text until `read` takes it, or the player gives up."""
        return (await self.show(PromptPage(question, read, value, advice, secret))).answer

    def report(self, news: str) -> None:
        self._waiting.news = news
        if self._waiting.is_running:
            self._waiting.redraw()

    def print_on_exit(self, text: str) -> None:
        if text not in self.parting_words:
            self.parting_words.append(text)

    async def _run_activity(self) -> None:
        try:
            await self._activity(self)
        except MilliganError as error:
            self.failure = error
        self.exit()

    async def _ask_password(self, question: str) -> str | None:
        return await self.prompt(question, advice="It is asked once, and remembered.", secret=True)
