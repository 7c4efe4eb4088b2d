"""The posts that one destination is owed. Any process may send one, after claiming it."""

import logging
import secrets
from typing import Final

from msgspec import Struct
from msgspec.structs import replace

from milligan_server.features.announce.destination import Destination
from milligan_server.store.clock import Clock
from milligan_server.store.database import Database
from milligan_server.store.documents import Documents
from milligan_server.store.keys import PREFIX

log = logging.getLogger(__name__)

EVERY_OUTBOX: Final = PREFIX + "{announce}:*"

_RETRY_MS: Final = (5_000, 15_000, 60_000, 300_000, 900_000, 2_400_000)
_CLAIM_MS: Final = 120_000  # Far longer than a send may take.
_REMEMBERED_MS: Final = 3 * 86_400_000
_HOUR_MS: Final = 3_600_000


class _Letter(Struct, frozen=True):
    title: str
    body: str
    due_at: int = 0
    failures: int = 0
    claim: str = ""


class _Contents(Struct, frozen=True):
    waiting: dict[str, _Letter] = {}
    done: dict[str, int] = {}
    """When each was sent or given up on, so that it is not posted again."""


class Outbox:
    def __init__(self, database: Database, clock: Clock, destination: Destination) -> None:
        self._documents = Documents(database, _Contents(), lambda _: _REMEMBERED_MS)
        self._key = f"{PREFIX}{{announce}}:{destination.id}"
        self._clock = clock
        self._destination = destination

    async def add(self, subject: str, title: str, body: str, *, most_in_an_hour: float) -> None:
        """Once for each `subject`, however many processes call this."""
        an_hour_ago = self._clock.now() - _HOUR_MS

        def edit(old: _Contents) -> _Contents:
            lately = len(old.waiting) + sum(at > an_hour_ago for at in old.done.values())
            if subject in old.waiting or subject in old.done or lately >= most_in_an_hour:
                return old
            return replace(old, waiting={**old.waiting, subject: _Letter(title, body)})

        await self._documents.change(self._key, edit)

    async def send_next(self) -> None:
        claim, now = secrets.token_hex(8), self._clock.now()

        def take(old: _Contents) -> _Contents:
            for subject, letter in old.waiting.items():
                if letter.due_at <= now:
                    ours = replace(letter, due_at=now + _CLAIM_MS, claim=claim)
                    return replace(old, waiting={**old.waiting, subject: ours})
            return old

        for subject, letter in (await self._documents.change(self._key, take)).waiting.items():
            if letter.claim == claim:
                await self._settle(subject, letter, await self._send(letter))

    async def _send(self, letter: _Letter) -> bool:
        """True if there is no more to be done about it."""
        if await self._destination.send(letter.title, letter.body):
            return True
        gives_up = letter.failures >= len(_RETRY_MS)
        then = "giving up" if gives_up else "it will be tried again"
        log.warning("Could not post to %s; %s.", self._destination.name, then)
        return gives_up

    async def _settle(self, subject: str, letter: _Letter, done: bool) -> None:
        now = self._clock.now()

        def edit(old: _Contents) -> _Contents:
            if not done:
                due_at, failures = now + _RETRY_MS[letter.failures], letter.failures + 1
                again = replace(letter, due_at=due_at, failures=failures)
                return replace(old, waiting={**old.waiting, subject: again})
            waiting = {other: each for other, each in old.waiting.items() if other != subject}
            recent = {other: at for other, at in old.done.items() if now < at + _REMEMBERED_MS}
            return _Contents(waiting, {**recent, subject: now})

        await self._documents.change(self._key, edit)
