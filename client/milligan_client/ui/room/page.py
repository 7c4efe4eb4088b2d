"""A room, from the lobby to the last rematch."""

import asyncio
import time
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Final

from textual import events

from milligan_client import Disconnected, Event, MilliganError, Reconnected
from milligan_client.app import words
from milligan_client.app.audit import DealAudit
from milligan_client.app.guest import Visit
from milligan_client.app.profile import Seat
from milligan_client.ui.canvas import Box, Canvas
from milligan_client.ui.page import Key, Note, Page
from milligan_client.ui.pages.help import HelpPage
from milligan_client.ui.room.commentary import Commentary
from milligan_client.ui.room.lobby import CountdownView, LobbyView
from milligan_client.ui.room.race import RaceView
from milligan_client.ui.room.result import ResultView, ShutOutView
from milligan_client.ui.room.view import View
from milligan_protocol import messages
from milligan_protocol.text import display_code
from milligan_protocol.vocabulary import ErrorCode, LeftReason, Phase, RoomKind

_NEWS_SECONDS: Final = 6
_LEAVING_SECONDS: Final = 3
_LOBBY_MEMORY_SECONDS: Final = 30 * 60
_PHASES: Final = (Phase.LOBBY, Phase.COUNTDOWN, Phase.RACING, Phase.FINISHED)


class RoomPage(Page):
    TICK_SECONDS = 0.2

    def __init__(self, visit: Visit) -> None:
        super().__init__()
        client = visit.client
        if client.room is None:
            raise MilliganError("The room has been closed.")
        self.visit = visit
        self.room = client.room
        """The room as last seen, which outlasts being put out of it."""
        self.audit = DealAudit(self.room)
        self.news: deque[str] = deque(maxlen=8)
        self.view: View = View(self)
        self._scene: tuple[str, str] | None = None
        self._commentary = Commentary(self.room, client.welcome.player, client.now)
        self._news_at = 0.0
        self._outage: Disconnected | None = None
        self._pressed: object = None
        self._leaving = False
        self._shown_second = 0

    def on_mount(self) -> None:
        self._stop_listening = self.visit.client.subscribe(self._hear)
        self._catch_up()

    def on_unmount(self) -> None:
        self._stop_listening()

    def heading(self) -> Sequence[str]:
        room = self.room
        code = [f"room {display_code(room.code)}"] if room.kind == RoomKind.RACE else []
        return (words.game(room.variant).title, *code, words.occasion(room))

    def corner(self) -> Note | None:
        return self.view.corner()

    def draw(self, canvas: Canvas, body: Box) -> None:
        self.view.draw(canvas, body)

    def keys(self) -> Iterable[Key]:
        return self.view.keys()

    def status(self) -> Note | None:
        if self._outage and self._outage.retry_in is not None:
            waiting = len(self.visit.client.pending)
            kept = f", with {words.count(waiting, 'move')} kept" if waiting else ""
            return Note(f"Reconnecting{kept}… {self._outage.reason}", alarming=True)
        return self.view.status()

    @property
    def fresh_news(self) -> Note | None:
        fresh = self.news and time.monotonic() < self._news_at + _NEWS_SECONDS
        return Note(self.news[-1]) if fresh else None

    def tick(self) -> None:
        # Clocks count from the start of the race, so that is when their seconds turn.
        second = (self.visit.client.now - (self.room.starts_at or 0)) // 1000
        if second != self._shown_second:
            self._shown_second = second
            self._catch_up()

    def clicked(self, target: object) -> None:
        self._pressed = target
        if callable(target):
            target()
        else:
            self.view.clicked(target)

    def on_mouse_up(self, event: events.MouseUp) -> None:
        pressed, self._pressed = self._pressed, None
        target = self.canvas and self.canvas.target_at(event.screen_x, event.screen_y)
        if pressed and target and not callable(pressed) and target != pressed:
            self.view.clicked(target, dropped=True)
            self.redraw()

    def scrolled(self, lines: int) -> None:
        self.view.scrolled(lines)

    def common_keys(self) -> Iterator[Key]:
        yield self.help_key()
        alone = self.room.kind != RoomKind.RACE or self.visit.client.me is None
        leave = partial(self.ask, "Leave this room?", Key("y", self.leave, "leave"), refusal="stay")
        yield Key("q", self.leave if alone else leave, "quit" if alone else "leave")

    def help_key(self) -> Key:
        def show() -> None:
            self.attempt(lambda: self.shell.show(HelpPage(self.room.variant, undo=self.room.undo)))

        return Key("? f1", show, "help")

    def leave(self) -> None:
        async def leave() -> None:
            with suppress(MilliganError, TimeoutError):
                async with asyncio.timeout(_LEAVING_SECONDS):
                    await self.visit.client.leave()
            self._keep_seat(None)
            self.close()

        self._leaving = True
        self.attempt(leave, "Leaving…")

    def _hear(self, event: Event) -> None:
        if self._leaving:
            return
        match event:
            case Disconnected(retry_in=None):
                self._shut_out(event.reason)
            case Disconnected():
                if self._outage is None:
                    self.hush()
                self._outage = event
            case Reconnected():
                self._outage = None
                self.say("Connected again.", seconds=2)
            case messages.Error(code=ErrorCode.REPLACED):
                self._shut_out("You have taken this seat from another window.", can_return=True)
            case messages.Left():
                removed = event.reason == LeftReason.REMOVED
                self._keep_seat(None)
                self._shut_out("The host removed you." if removed else "This room has closed.")
        self._catch_up()
        if board := self.visit.client.board:
            self.audit.see(board, event if isinstance(event, messages.Ack) else None)
        self.view.hear(event)

    def _catch_up(self) -> None:
        client = self.visit.client
        self.redraw()
        if client.room is None or self._leaving:
            return
        room = self.room = client.room
        if room.race != self.audit.race:
            self.audit = DealAudit(room)
        if client.board:
            self.audit.see(client.board)
        if news := self._commentary.update(room, client.now):
            self.news += news
            self._news_at = time.monotonic()
        phase = Phase.FINISHED if client.result else room.phase
        if self._scene != (room.race, phase):
            went_back = self._scene in [(room.race, later) for later in _phases_after(phase)]
            self._scene = (room.race, phase)
            self._begin(phase)
            if went_back:
                setback = "The server lost its latest changes, so the race has gone back a step."
                self.say(setback, alarming=True, seconds=10)

    def _begin(self, phase: str) -> None:
        room = self.room
        if phase == Phase.LOBBY and isinstance(self.view, LobbyView):
            return  # A new deal in the same lobby.
        self.hush()
        self.news.clear()
        if phase in (Phase.COUNTDOWN, Phase.RACING):
            self.shell.return_to(self)
        if phase == Phase.COUNTDOWN and room.kind == RoomKind.RACE:
            self.app.bell()
        views: dict[str, type[View]] = {
            Phase.LOBBY: LobbyView,
            Phase.COUNTDOWN: CountdownView,
            Phase.FINISHED: ResultView,
        }
        self.view = views.get(phase, RaceView)(self)
        if self.visit.client.me is None:
            return
        if phase == Phase.FINISHED and room.kind != RoomKind.RACE:
            self._keep_seat(None)
            if room.kind == RoomKind.DAILY:
                self.close()  # The daily's own page tells the outcome.
        elif room.ends_at and phase != Phase.FINISHED:
            self._keep_seat((room.ends_at - self.visit.client.now) / 1000)
        else:
            self._keep_seat(_LOBBY_MEMORY_SECONDS)

    def _shut_out(self, reason: str, *, can_return: bool = False) -> None:
        self.shell.return_to(self)
        self.hush()
        self._outage = None
        self.view = ShutOutView(self, reason, can_return=can_return)
        if self.visit.client.room is None:
            self._scene = None

    def _keep_seat(self, seconds: float | None) -> None:
        title = ", ".join(self.heading())
        seat = Seat(self.visit.server, self.room.code, title, time.time() + (seconds or 0))
        try:
            self.shell.guest.keep_seat(self.room.code, seat if seconds else None)
        except MilliganError as error:
            self.say(str(error), alarming=True)


def _phases_after(phase: str) -> Sequence[str]:
    return _PHASES[_PHASES.index(phase) + 1 :] if phase in _PHASES else ()
