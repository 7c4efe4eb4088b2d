"""Link codes, with which a further device becomes a player.

A code is good once, but a try whose answer was lost must not spend it. So it is held by one try at
a time, which a later one replaces if it carries the same `once`, or if the first never answered.
"""

import asyncio
from typing import Final

from msgspec import Struct
from msgspec.structs import replace

from milligan_protocol import limits
from milligan_protocol.messages import LinkCode
from milligan_server.features.players.codes import digest_of, key_of, new_code
from milligan_server.store.clock import Clock
from milligan_server.store.database import Database
from milligan_server.store.documents import Documents
from milligan_server.store.keys import PREFIX

EVERY_LINK: Final = PREFIX + "{*}:link:*"
OPERATOR_SECONDS: Final = 86_400

_LENGTH: Final = 8
_PATIENCE_MS: Final = 3000
_POLL_SECONDS: Final = 0.05


class PendingLink(Struct, frozen=True):
    player: str = ""
    issuer: str | None = None
    """The device that asked for it, or `None` for the operator."""
    expires_at: int = 0
    tries: tuple[str, ...] = ()
    """The new device of each try. Only the last may stay."""
    once: str | None = None
    taken_at: int = 0
    answered: bool = False


class LinkCodes:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._clock = clock
        self._documents = Documents(
            database, PendingLink(), lambda link: max(link.expires_at - clock.now(), 1)
        )

    async def issue(self, player: str, issuer: str | None) -> LinkCode:
        seconds = limits.LINK_SECONDS if issuer else OPERATOR_SECONDS
        link = PendingLink(player, issuer, self._clock.now() + 1000 * seconds)
        while True:
            code = new_code(_LENGTH)
            if (
                await self._documents.change(_key(code), lambda old: old if old.player else link)
                == link
            ):
                return LinkCode(code, link.expires_at)

    async def take(self, typed: str, device: str, once: str | None) -> PendingLink | None:
        def edit(link: PendingLink) -> PendingLink:
            now = self._clock.now()
            is_retry = once is not None and link.once == once
            is_free = not link.answered and now >= link.taken_at + _PATIENCE_MS
            if now >= link.expires_at or not (is_retry or is_free):
                return link
            return replace(link, tries=(*link.tries, device), once=once, taken_at=now)

        while True:
            link = await self._documents.change(_key(typed), edit)
            if device in link.tries:
                return link
            if link.answered or self._clock.now() >= link.expires_at:
                return None
            await asyncio.sleep(_POLL_SECONDS)

    async def close(self, typed: str, device: str) -> bool:
        """Call it just before the answer. False if a later try has taken the code."""
        retries_end_at = self._clock.now() + 1000 * limits.ONCE_SECONDS

        def edit(link: PendingLink) -> PendingLink:
            if link.tries[-1:] != (device,):
                return link
            return replace(link, answered=True, expires_at=min(link.expires_at, retries_end_at))

        return (await self._documents.change(_key(typed), edit)).tries[-1:] == (device,)


def _key(typed: str) -> str:
    return key_of("link", digest_of(typed))
