"""What the operator can do about players."""

from functools import partial

from msgspec.structs import replace

from milligan_protocol.messages import LinkCode
from milligan_server.features.identity.accounts import NO_ACCOUNT, Account, AccountLine, Accounts
from milligan_server.features.identity.codes import Invitations, LinkCodes
from milligan_server.features.identity.notices import Notices
from milligan_server.live.directory import Directory
from milligan_server.live.players import Players
from milligan_server.live.rooms import Rooms
from milligan_server.live.session import Session
from milligan_server.room import lifecycle
from milligan_server.store.clock import Clock
from milligan_server.store.database import Database


class PlayerAdmin:
    """Each change is safe to run again if it was interrupted."""

    def __init__(
        self,
        database: Database,
        clock: Clock,
        rooms: Rooms,
        players: Players,
        directory: Directory[Session],
    ) -> None:
        self.accounts = Accounts(database)
        self.links = LinkCodes(database, clock)
        self.invitations = Invitations(database, clock)
        self.notices = Notices(database, clock, self.accounts, directory, rooms)
        self._rooms = rooms
        self._players = players

    async def listed(self) -> list[AccountLine]:
        """The members in order of joining, and then the other banned players."""
        found = [record async for record in self.accounts.export() if record.player]
        return sorted(found, key=lambda each: (each.member_since is None, each.member_since or 0))

    async def has_account(self, player: str) -> bool:
        return await self.accounts.get(player) != NO_ACCOUNT

    async def link_code(self, player: str) -> LinkCode:
        return await self.links.issue(player, None)

    async def set_banned(self, player: str, banned: bool) -> None:
        def edit(account: Account) -> Account:
            listed = banned or account.member_since is not None
            return replace(account, banned=banned, player=player if listed else None)

        await self.accounts.change(player, edit)
        await self.notices.post(player)
        await self._players.set_banned(player, banned)
        if banned:
            await self._rooms.change_everywhere(partial(lifecycle.expel, player=player))

    async def rename(self, player: str, name: str) -> None:
        await self.accounts.change(player, lambda account: replace(account, name=name))
        await self.notices.post(player)
        # Rooms first, so that no race which ends meanwhile is filed under the old name.
        await self._rooms.change_everywhere(partial(lifecycle.rename, player=player, name=name))
        await self._players.rename(player, name, in_the_past=True)
