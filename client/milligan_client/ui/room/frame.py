"""What a room keeps from phase to phase, and the way out of it. Views draw inside it."""

import asyncio
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Final

from milligan_client import MilliganError
from milligan_client.app import words
from milligan_client.app.audit import DealAudit
from milligan_client.app.profile import Seat
from milligan_client.app.visit import Visit
from milligan_client.ui.page import Page
from milligan_client.ui.room.talk import Talk
from milligan_protocol.text import display_code
from milligan_protocol.vocabulary import RoomKind

_LEAVING_SECONDS: Final = 3


class RoomFrame(Page):
    def __init__(self, visit: Visit, invite: str | None = None) -> None:
        super().__init__()
        if visit.client.room is None:
            raise MilliganError("The room has been closed.")
        self.visit, self.client = visit, visit.client
        self.room = visit.client.room
        """The room as last seen. It stays after the player is put out of it."""
        self.invite = invite
        """An invitation to the server, to go in the room's link."""
        self.wants_another = False
        """The page was left in order to queue for the next quick match."""
        self.talk = Talk(self, visit)
        self.audit = DealAudit(self.room)
        self._leaving = False

    def heading(self) -> Sequence[str]:
        room = self.room
        code = [f"room {display_code(room.code)}"] if room.kind == RoomKind.RACE else []
        return (words.title(room.variant, room.format, room.length), *code, words.occasion(room))

    @property
    def is_host(self) -> bool:
        return self.client.me is not None and self.room.host == self.client.welcome.player

    @property
    def link(self) -> str:
        return self.visit.link(code=self.room.code, invite=self.invite)

    @property
    def reach(self) -> str:
        """Who can follow the room's link."""
        if self.invite:
            return "It carries an invitation to the server, until that is used up."
        if self.client.offers("members_only"):
            return "Only members can follow it. For a newcomer, press i and attach an invitation."
        return self.visit.reach

    def queue_again(self) -> None:
        self.wants_another = True
        self.leave()

    def leave(self) -> None:
        async def leave() -> None:
            with suppress(MilliganError, TimeoutError):
                async with asyncio.timeout(_LEAVING_SECONDS):
                    await self.client.leave()
            self._keep_seat(None)
            self.close()

        self._leaving = True
        self.run(leave, "Leaving…")

    def _keep_seat(self, seconds: float | None, *, finished: bool = False) -> None:
        title, until = ", ".join(self.heading()), time.time() + (seconds or 0)
        seat = Seat(self.visit.server, self.room.code, title, until, finished)
        try:
            self.shell.user.keep_seat(self.room.code, seat if seconds else None)
        except MilliganError as error:
            self.say(str(error), alarming=True)
