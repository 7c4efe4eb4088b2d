"""Making a change to an account hold for the connections that are already open.

Every process asks each second whose accounts have changed. Unlike pub/sub, that cannot lose a ban.
"""

from functools import partial
from typing import Final

from msgspec.structs import replace

from milligan_protocol import messages
from milligan_server.features.identity.accounts import Accounts, digest
from milligan_server.live.directory import Directory
from milligan_server.live.rooms import Rooms
from milligan_server.live.session import Session
from milligan_server.room import lifecycle
from milligan_server.store.clock import Clock
from milligan_server.store.database import Database, Script
from milligan_server.store.keys import PREFIX
from milligan_server.tasks import Tasks

NOTICES: Final = PREFIX + "{identity}:notices"
"""Sorted set: player by when their account last changed."""

_KEPT_MS: Final = 3_600_000
# A `hello` that read the account just before the change may take this long to become a session.
_OVERLAP_MS: Final = 10_000
_POST: Final = Script(__package__, "post_notice")


class Notices:
    def __init__(
        self,
        database: Database,
        clock: Clock,
        accounts: Accounts,
        directory: Directory[Session],
        rooms: Rooms,
    ) -> None:
        self._database = database
        self._clock = clock
        self._accounts = accounts
        self._directory = directory
        self._rooms = rooms
        self._read_at = 0

    async def post(self, player: str) -> None:
        await self._database.run(_POST, [NOTICES], player, self._clock.now(), _KEPT_MS)

    async def read(self) -> None:
        now, since = self._clock.now(), self._read_at - _OVERLAP_MS
        for player in await self._database.call("ZRANGEBYSCORE", NOTICES, since, "+inf"):
            await self.enforce(player.decode())
        self._read_at = now

    async def enforce(self, player: str) -> None:
        # Sessions first, or one that was linked a moment ago could be judged by an older account.
        if not (sessions := self._directory.sessions(player)):
            return
        account = await self._accounts.get(player)
        for session in sessions:
            refusal = account.objection(player, digest(session.me.token_hash))
            if refusal is None:
                session.identity = replace(session.me, name=account.name or session.me.name)
                continue
            member = session.member
            session.peer.dismiss(messages.Error(refusal.code, str(refusal), reason=refusal.reason))
            if member and account.banned:  # They may have entered it since the ban's own sweep.
                expel = partial(lifecycle.expel, player=player)
                await Tasks.guard(self._rooms.change(member.channel.code, expel))
