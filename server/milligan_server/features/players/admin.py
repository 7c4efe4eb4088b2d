"""What the operator can do about players."""

from typing import NamedTuple

from msgspec.structs import replace

from milligan_protocol.messages import LinkCode
from milligan_server.features.players.accounts import Account, Accounts
from milligan_server.features.players.invitations import Invitations
from milligan_server.features.players.links import LinkCodes
from milligan_server.live.players import Players
from milligan_server.room.model import Profile
from milligan_server.store.clock import Clock
from milligan_server.store.database import Database
from milligan_server.store.keys import digest


class Known(NamedTuple):
    player: str
    profile: Profile
    member_since: int | None


class PlayerAdmin:
    def __init__(self, database: Database, clock: Clock, players: Players) -> None:
        self.players = players
        self.accounts = Accounts(database)
        self.links = LinkCodes(database, clock)
        self.invitations = Invitations(database, clock)

    async def everyone(self) -> list[Known]:
        """The members in order of joining, and then the others."""
        since = {line.digest: line.member_since async for line in self.accounts.export()}
        found = [
            Known(profile.player, profile, since.get(player_digest))
            async for player_digest, profile in self.players.profiles.everyone()
            if profile.player
        ]
        return sorted(found, key=lambda each: (each.member_since is None, each.member_since or 0))

    async def link_code(self, player: str) -> LinkCode:
        await self.players.keep(player)
        await self.accounts.change(player, lambda account: replace(account, one_name=True))
        return await self.links.issue(player, None)

    async def rename(self, player: str, name: str) -> None:
        await self.accounts.change(player, lambda account: replace(account, one_name=True))
        await self.players.keep(player)
        await self.players.rename(player, name, await self.players.profiles.get(player))

    async def end_invitation(self, player: str, banned: bool) -> None:
        """A banned member could come back on it as somebody new."""
        if banned and (invitation := (await self.accounts.get(player)).invitation):
            await self.invitations.end(invitation)

    async def forget(self, player: str) -> None:
        def keep_devices(old: Account) -> Account:
            return Account(
                sealed_player=old.sealed_player,
                devices=old.devices,
                signed_out_at=old.signed_out_at,
            )

        if invitation := (await self.accounts.get(player)).invitation:
            await self.invitations.forget(invitation, digest(player))
        async with self.players.changing(player):
            await self.accounts.change(player, keep_devices)
