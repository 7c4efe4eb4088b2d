"""The Textual application: it runs one activity, which shows pages until it is done."""

import asyncio
import signal
import sys
from collections.abc import Awaitable, Callable

from textual import constants, events
from textual.app import App
from textual.driver import Driver

from milligan_client.app.prompter import Prompter
from milligan_client.app.user import User
from milligan_client.app.visit import Visit
from milligan_client.errors import MilliganError
from milligan_client.ui.canvas import Box, Canvas
from milligan_client.ui.keyboard import Keyboard
from milligan_client.ui.keys import Key
from milligan_client.ui.look import Look
from milligan_client.ui.page import AnyPage, Page
from milligan_client.ui.pages.choice import Choice, choose
from milligan_client.ui.pages.prompt import prompt
from milligan_client.ui.room.page import RoomPage

Activity = Callable[["MilliganApp"], Awaitable[object]]


class WaitingPage(Page):
    def __init__(self) -> None:
        super().__init__()
        self.news = ""

    def draw(self, canvas: Canvas, body: Box) -> None:
        canvas.notice(body, self.news)

    def keys(self) -> list[Key]:
        return [Key("q escape", self.app.exit, "quit")]


class MilliganApp(App[None], inherit_bindings=False):
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False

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

    async def run_in_terminal(self) -> None:
        """Run, and leave the terminal as it was found even if a signal ends the program."""
        loop = asyncio.get_running_loop()

        def stop(number: int, _: object) -> None:
            loop.call_soon_threadsafe(self.exit, None, 128 + number)

        for number in signal.Signals:
            if number.name in ("SIGTERM", "SIGINT", "SIGQUIT"):
                signal.signal(number, stop)
        await self.run_async(headless=not self.has_terminal)

    async def on_mount(self) -> None:
        await self.push_screen(self._waiting)
        self.run_worker(self._run_activity())

    async def on_event(self, event: events.Event) -> None:
        # Textual queues input for each screen, so keys typed just behind one that opens a page
        # would reach the page beneath. Here each is handled in its turn, by the page on top.
        if not isinstance(event, events.InputEvent | events.Paste):
            await super().on_event(event)
        elif isinstance(event, events.Key) and event.key in ("ctrl+c", "ctrl+q"):
            self.exit()
        elif self.screen_stack and isinstance(page := self.screen, Page):
            page.receive(event)

    def show(self, page: AnyPage) -> Awaitable[AnyPage]:
        """Show a page at once. Await the result for it to close."""
        if not self.has_terminal:
            raise MilliganError("This command needs a terminal to draw on.")
        self.report("")
        self.push_screen(page)
        return self._remove_when_closed(page)

    async def show_room(self, visit: Visit) -> None:
        """Show the room that the client has entered. An open room's page follows it there."""
        if not any(isinstance(page, RoomPage) for page in self.screen_stack):
            await self.show(RoomPage(visit))

    async def _remove_when_closed(self, page: AnyPage) -> AnyPage:
        await page.closed.wait()
        while page in self.screen_stack and isinstance(top := self.screen, Page):
            top.close()
            self.pop_screen()
        return page

    def uncover(self, page: Page) -> None:
        """Close what covers a page, but never a line being typed: its keys would become moves."""
        while page in self.screen_stack and isinstance(top := self.screen, Page):
            if top is page or top.TAKES_TEXT:
                return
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
        return await prompt(self._app, question, str, advice=advice, secret=True)

    async def confirm(self, question: str) -> bool | None:
        choices = [Choice("y", "Yes"), Choice("n", "No")]
        chosen = await choose(self._app, ["Milligan"], question, choices, "n")
        return None if chosen is None else chosen == "y"
