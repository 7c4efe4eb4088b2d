"""Making a change to a player hold for the connections that are already open."""

from collections.abc import Collection

from msgspec.structs import replace

from milligan_protocol import messages
from milligan_server.features.players.accounts import Accounts
from milligan_server.features.players.door import Policy, require_access
from milligan_server.live.directory import Directory
from milligan_server.live.players import Players
from milligan_server.live.session import Session
from milligan_server.room.refusal import Refusal
from milligan_server.store.bulk import for_each


class Connections:
    def __init__(
        self, players: Players, accounts: Accounts, directory: Directory[Session], policy: Policy
    ) -> None:
        self._players = players
        self._accounts = accounts
        self._directory = directory
        self._policy = policy

    async def review(self, players: Collection[str]) -> None:
        await for_each(self._review, players)

    async def note_seen(self) -> None:
        async def note(player: str) -> None:
            await self._players.note_seen(player, await self._players.profiles.get(player))

        await for_each(note, list(self._directory.players))

    async def _review(self, player: str) -> None:
        # Sessions first, or one that was linked a moment ago could be judged by an older account.
        if not (sessions := self._directory.sessions(player)):
            return
        profile, account = (
            await self._players.profiles.get(player),
            await self._accounts.get(player),
        )
        for session in sessions:
            try:
                require_access(session.me, profile, account)
                self._policy.require_member(account, tried_a_code=False)
            except Refusal as refusal:
                notice = messages.Error(refusal.code, str(refusal), reason=refusal.reason)
                session.dismiss(notice)
            else:
                session.identity = replace(session.me, name=profile.name or session.me.name)
