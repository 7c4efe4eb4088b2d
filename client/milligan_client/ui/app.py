"""The Textual application: it runs one activity, which shows pages until it is done."""

import sys
from collections.abc import Awaitable, Callable
from typing import ClassVar

from textual import constants
from textual.app import App
from textual.binding import Binding, BindingType
from textual.driver import Driver

from milligan_client.app.prompter import Prompter
from milligan_client.app.user import User
from milligan_client.errors import MilliganError
from milligan_client.ui.canvas import Box, Canvas
from milligan_client.ui.keyboard import Keyboard
from milligan_client.ui.look import Look
from milligan_client.ui.page import AnyPage, Key, Page
from milligan_client.ui.pages.choice import Choice, ChoicePage
from milligan_client.ui.pages.prompt import prompt

Activity = Callable[["MilliganApp"], Awaitable[object]]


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
        self, user: User, look: Look, activity: Activity, *, has_terminal: bool = True
    ) -> None:
        # Pages choose their own colours, and some of those are the terminal's.
        super().__init__(ansi_color=True)
        self.user = user
        self.keyboard = Keyboard()
        self.look = look
        self.has_terminal = has_terminal
        self.failure: MilliganError | None = None
        self.parting_words: list[str] = []
        self._activity = activity
        self._waiting = WaitingPage()
        user.prompter = _ScreenPrompter(self) if has_terminal else Prompter()

    def get_driver_class(self) -> type[Driver]:
        if sys.platform == "win32" or constants.DISABLE_KITTY_KEY:
            return super().get_driver_class()
        from milligan_client.ui.kitty import KittyDriver

        return KittyDriver

    async def on_mount(self) -> None:
        await self.push_screen(self._waiting)
        self.run_worker(self._run_activity())

    async def show(self, page: AnyPage) -> AnyPage:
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


class _ScreenPrompter(Prompter):
    def __init__(self, app: MilliganApp) -> None:
        self._app = app

    def report(self, news: str) -> None:
        self._app.report(news)

    def warn(self, warning: str) -> None:
        self._app.print_on_exit(warning)

    async def ask_password(self, question: str) -> str | None:
        advice = "It is asked once, and remembered."
        return await prompt(self._app, question, advice=advice, secret=True)

    async def confirm(self, question: str) -> bool | None:
        page = ChoicePage(["Milligan"], question, [Choice("y", "Yes"), Choice("n", "No")], cursor=1)
        chosen = (await self._app.show(page)).chosen
        return None if chosen is None else chosen == "y"
