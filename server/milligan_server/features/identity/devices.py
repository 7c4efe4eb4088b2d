"""What a player can do about their own devices."""

from msgspec.structs import replace

from milligan_protocol import requests
from milligan_protocol.vocabulary import ErrorCode
from milligan_server.features.identity.accounts import Account, Accounts, digest
from milligan_server.features.identity.codes import LinkCodes
from milligan_server.features.identity.door import MOST_DEVICES
from milligan_server.features.identity.notices import Notices
from milligan_server.live.peer import Budget
from milligan_server.live.session import Identity, Session
from milligan_server.room.refusal import Refusal


class Devices:
    def __init__(self, accounts: Accounts, links: LinkCodes, notices: Notices) -> None:
        self._accounts = accounts
        self._links = links
        self._notices = notices

    async def link(self, session: Session, request: requests.Link) -> None:
        me = session.me

        session.peer.spend(Budget.RUNS)  # A device is kept for ever, as a result is.

        def note_name(account: Account) -> Account:
            device = _own_device(account, me)
            if len(account.devices_of(me.player)) >= MOST_DEVICES:
                raise Refusal(
                    ErrorCode.FORBIDDEN,
                    f"A player has {MOST_DEVICES} devices at most; sign the others out first.",
                )
            known = {device: (me.name, me.name), **account.names_known}
            return replace(account, name=account.name or me.name, names_known=known)

        await self._accounts.change(me.player, note_name)
        session.answer(request, await self._links.issue(me.player, digest(me.token_hash)))

    async def sign_out(self, session: Session, request: requests.SignOut) -> None:
        me = session.me

        def keep_this_device(account: Account) -> Account:
            device = _own_device(account, me)
            return account.with_devices((device,)) if account.devices else account

        await self._accounts.change(me.player, keep_this_device)
        await self._notices.post(me.player)
        await self._notices.enforce(me.player)
        session.confirm(request)

    async def forget(self, player: str) -> None:
        await self._accounts.change(
            player,
            lambda account: Account(
                sealed_player=account.sealed_player, devices=account.devices, banned=account.banned
            ),
        )


def _own_device(account: Account, me: Identity) -> str:
    """A connection that has just been signed out must not answer in kind."""
    device = digest(me.token_hash)
    if refusal := account.objection(me.player, device):
        raise refusal
    return device
