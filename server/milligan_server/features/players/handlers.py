"""What a player can do about their own devices and data."""

from msgspec.structs import replace

from milligan_protocol import requests
from milligan_protocol.vocabulary import ErrorCode
from milligan_server.features.players.accounts import Account, Accounts
from milligan_server.features.players.door import MOST_DEVICES
from milligan_server.features.players.links import LinkCodes
from milligan_server.live.peer import Budget
from milligan_server.live.players import PROFILE_IN_RUNS, Players
from milligan_server.live.session import Session
from milligan_server.room.refusal import Refusal
from milligan_server.store.keys import digest


class Handlers:
    """A connection that has just been signed out must not answer in kind, so each checks that."""

    def __init__(self, players: Players, accounts: Accounts, links: LinkCodes) -> None:
        self._players = players
        self._accounts = accounts
        self._links = links

    async def link(self, session: Session, request: requests.Link) -> None:
        me, device = session.me, digest(session.me.token_hash)
        session.peer.spend(Budget.RUNS)  # A device is kept for ever, as a result is.

        def note_name(account: Account) -> Account:
            account.require_device(me.player, device)
            if len(account.devices_of(me.player)) >= MOST_DEVICES:
                raise Refusal(
                    ErrorCode.FORBIDDEN,
                    f"A player has {MOST_DEVICES} devices at most; sign the others out first.",
                )
            known = {device: (digest(me.name), digest(me.name)), **account.names_known}
            return replace(account, one_name=True, names_known=known)

        await session.introduce()
        await self._players.keep(me.player)
        await self._accounts.change(me.player, note_name)
        session.answer(request, await self._links.issue(me.player, device))

    async def sign_out(self, session: Session, request: requests.SignOut) -> None:
        me, device = session.me, digest(session.me.token_hash)
        now = await self._players.exact_time(me.player)

        def keep_this_device(account: Account) -> Account:
            account.require_device(me.player, device)
            return account.with_only(device, now) if account.devices else account

        async with self._players.changing(me.player):
            await self._accounts.change(me.player, keep_this_device)
        session.confirm(request)

    async def forget(self, session: Session, request: requests.Forget) -> None:
        me = session.me
        session.peer.spend(
            Budget.RUNS, PROFILE_IN_RUNS
        )  # An empty profile records that they asked.
        (await self._accounts.get(me.player)).require_device(me.player, digest(me.token_hash))
        await self._players.forget(me.player)
        session.confirm(request)
