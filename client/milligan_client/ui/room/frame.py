"""What a room has in every phase: its title, its news, and the way out. Views draw inside it."""

import asyncio
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Final

from milligan_client import MilliganError
from milligan_client.app import words
from milligan_client.app.audit import DealAudit
from milligan_client.app.profile import Seat
from milligan_client.app.user import Visit
from milligan_client.ui.page import Key, Note, Page
from milligan_client.ui.pages.help import HelpPage
from milligan_client.ui.room.ratings import RatingsInRoom
from milligan_client.ui.room.talk import Talk
from milligan_protocol.text import display_code
from milligan_protocol.vocabulary import RoomKind

_NEWS_SECONDS: Final = 6
_LEAVING_SECONDS: Final = 3


class RoomFrame(Page):
    def __init__(self, visit: Visit, invite: str | None = None) -> None:
        super().__init__()
        if visit.client.room is None:
            raise MilliganError("The room has been closed.")
        self.visit = visit
        self.room = visit.client.room
        """The room as last seen. It stays after the player is put out of it."""
        self.invite = invite
        """An invitation to the server, to go in the room's link."""
        self.wants_another = False
        """The page was left in order to queue for the next quick match."""
        self.ratings = RatingsInRoom(visit.client)
        self.talk = Talk(self, visit)
        self.audit = DealAudit(self.room)
        self.news: deque[str] = deque(maxlen=8)
        self._news_at = 0.0
        self._leaving = False

    def heading(self) -> Sequence[str]:
        room = self.room
        code = [f"room {display_code(room.code)}"] if room.kind == RoomKind.RACE else []
        return (words.title(room.variant, room.format, room.length), *code, words.occasion(room))

    @property
    def link(self) -> str:
        return self.visit.link(code=self.room.code, invite=self.invite)

    @property
    def reach(self) -> str:
        """Who can follow the room's link."""
        if self.invite:
            return "It carries an invitation to the server, until that is used up."
        if self.visit.client.offers("members_only"):
            return "Only members can follow it. For a newcomer, press i and attach an invitation."
        return self.visit.reach

    @property
    def fresh_news(self) -> Note | None:
        fresh = self.news and time.monotonic() < self._news_at + _NEWS_SECONDS
        return Note(self.news[-1]) if fresh else None

    def common_keys(self) -> Iterator[Key]:
        yield self.help_key()
        alone = self.room.kind != RoomKind.RACE or self.visit.client.me is None
        leave = partial(self.ask, "Leave this room?", Key("y", self.leave, "leave"), refusal="stay")
        yield Key("q", self.leave if alone else leave, "quit" if alone else "leave")

    def help_key(self) -> Key:
        def show() -> None:
            room = self.room
            self.attempt(
                lambda: self.shell.show(HelpPage(room.variant, room.format, undo=room.undo))
            )

        return Key("? f1", show, "help")

    def queue_again(self) -> None:
        self.wants_another = True
        self.leave()

    def leave(self) -> None:
        async def leave() -> None:
            with suppress(MilliganError, TimeoutError):
                async with asyncio.timeout(_LEAVING_SECONDS):
                    await self.visit.client.leave()
            self._keep_seat(None)
            self.close()

        self._leaving = True
        self.attempt(leave, "Leaving…")

    def _add_news(self, news: Sequence[str]) -> None:
        self.news += news
        self._news_at = time.monotonic()

    def _keep_seat(self, seconds: float | None, *, finished: bool = False) -> None:
        title = ", ".join(self.heading())
        seat = Seat(
            self.visit.server, self.room.code, title, time.time() + (seconds or 0), finished
        )
        try:
            self.shell.user.keep_seat(self.room.code, seat if seconds else None)
        except MilliganError as error:
            self.say(str(error), alarming=True)
