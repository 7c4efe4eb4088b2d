"""The chats that the operator has tied to clubs. No player ever gives or sees such a URL."""

import asyncio
import logging
from collections.abc import AsyncIterator
from typing import Annotated, Final

from msgspec import Meta

from milligan_server.features.announce.destination import Destination
from milligan_server.features.announce.outbox import Outbox
from milligan_server.store.clock import Clock
from milligan_server.store.database import Database
from milligan_server.store.keys import PREFIX
from milligan_server.store.lasting import BackupLine

log = logging.getLogger(__name__)

_URLS: Final = PREFIX + "{chats}:urls"
"""Hash: club to URL."""
_POSTS_IN_AN_HOUR: Final = 60  # An organiser could start a league of five-second rounds.


class ChatLine(BackupLine, frozen=True, kw_only=True, tag="chat"):
    club: Annotated[str, Meta(pattern=r"\A[0-9a-f]{16}\Z")]
    url: str


class Chats:
    def __init__(self, database: Database, clock: Clock, address: str) -> None:
        self._database = database
        self._clock = clock
        self._address = address
        self._outboxes: dict[bytes, Outbox | None] = {}

    async def tie(self, club: str, url: str | None) -> None:
        if url is None:
            await self._database.call("HDEL", _URLS, club)
        else:
            await self._database.call("HSET", _URLS, club, url)

    async def has(self, club: str) -> bool:
        return bool(await self._database.call("HEXISTS", _URLS, club))

    async def post(self, club: str, subject: str, title: str, body: str, *, path: str) -> None:
        """Once for each `subject`. A link to `path` follows the body."""
        url = await self._database.call("HGET", _URLS, club)
        if url and (outbox := await self._outbox(url)):
            body = f"{body}\n{self._address}/{path}"
            await outbox.add(subject, title, body, most_in_an_hour=_POSTS_IN_AN_HOUR)

    async def send_to_chats(self) -> None:
        outboxes = [
            await self._outbox(url) for url in set(await self._database.call("HVALS", _URLS))
        ]
        await asyncio.gather(*(outbox.send_next() for outbox in outboxes if outbox))

    async def export(self) -> AsyncIterator[ChatLine]:
        for club, url in sorted((await self._database.call("HGETALL", _URLS)).items()):
            yield ChatLine(club=club.decode(), url=url.decode())

    async def restore(self, line: ChatLine) -> None:
        await self.tie(line.club, line.url)

    async def _outbox(self, url: bytes) -> Outbox | None:
        if url not in self._outboxes:
            try:
                destination = await asyncio.to_thread(Destination, url.decode(), "a club's chat")
                self._outboxes[url] = Outbox(self._database, self._clock, destination)
            except (ImportError, ValueError):
                log.warning("A club's chat gets no posts: install this server's announce extra.")
                self._outboxes[url] = None
        return self._outboxes[url]
