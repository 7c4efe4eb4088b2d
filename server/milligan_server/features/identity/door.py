"""From a `hello` to a player: by token or link code, and past a ban or a members-only door."""

from dataclasses import dataclass
from typing import Final

from msgspec.structs import replace

from milligan_protocol import requests
from milligan_protocol.vocabulary import Barrier
from milligan_server.features.identity import accounts
from milligan_server.features.identity.accounts import NO_ACCOUNT, Account, Accounts, digest
from milligan_server.features.identity.codes import Invitations, LinkCodes
from milligan_server.features.identity.notices import Notices
from milligan_server.live.greeting import forbidden
from milligan_server.live.peer import Budget, Peer
from milligan_server.live.session import Identity
from milligan_server.room.refusal import Refusal
from milligan_server.store.clock import Clock

MOST_DEVICES: Final = 32


@dataclass(frozen=True, slots=True, kw_only=True)
class Policy:
    members_only: bool
    contact: str | None
    """Whom to ask for an invitation."""


class Door:
    def __init__(
        self,
        accounts: Accounts,
        links: LinkCodes,
        invitations: Invitations,
        notices: Notices,
        clock: Clock,
        policy: Policy,
    ) -> None:
        self._accounts = accounts
        self._links = links
        self._invitations = invitations
        self._notices = notices
        self._clock = clock
        self._policy = policy

    async def admit(self, peer: Peer, hello: requests.Hello, token: str, me: Identity) -> Identity:
        player, account = me.player, NO_ACCOUNT
        if hello.link is not None:
            player, account = await self._link(peer, hello.link, token, me.token_hash)
        elif hello.token:
            player, account = await self._look_up(token, me.token_hash)
        device = digest(me.token_hash)
        if refusal := account.objection(player, device):
            raise refusal
        if account.member_since is None:
            account = await self._enrol(peer, hello.invite, player) or account
        if account != NO_ACCOUNT:
            account = await self._settle_name(player, account, device, me.name, hello.rename)
        return replace(me, player=player, name=account.name or me.name)

    async def _look_up(self, token: str, token_hash: str) -> tuple[str, Account]:
        account = await self._accounts.get(token_hash)
        if account.sealed_player is None:
            return token_hash, account
        player = accounts.unsealed(account.sealed_player, token)
        return player, await self._accounts.get(player)

    async def _link(
        self, peer: Peer, code: str, token: str, token_hash: str
    ) -> tuple[str, Account]:
        wrong = forbidden(
            Barrier.BAD_LINK, "That link code is wrong, used or too old; ask for a new one."
        )
        peer.check(Budget.WRONG_SECRETS)
        if (link := await self._links.take(code)) is None:
            peer.charge(Budget.WRONG_SECRETS)
            raise wrong

        def add_device(account: Account) -> Account:
            devices = account.devices_of(link.player)
            if link.issuer not in (None, *devices):
                raise wrong
            # The oldest makes way, since the operator's code is for somebody who has lost them all.
            return account.with_devices((*devices, digest(token_hash))[-MOST_DEVICES:])

        account = await self._accounts.change(link.player, add_device)
        pointer = Account(sealed_player=accounts.sealed(link.player, token))
        await self._accounts.change(token_hash, lambda _: pointer)
        return link.player, account

    async def _enrol(self, peer: Peer, code: str | None, player: str) -> Account | None:
        """An open server enrols too, so that a club can gather its members before it closes."""
        if code is not None:
            peer.check(Budget.WRONG_SECRETS)
            if await self._invitations.use(code, digest(player)):
                now = self._clock.now()
                return await self._accounts.change(
                    player, lambda account: replace(account, player=player, member_since=now)
                )
            peer.charge(Budget.WRONG_SECRETS)
        if self._policy.members_only:
            raise self._not_a_member(tried_a_code=code is not None)
        return None

    def _not_a_member(self, *, tried_a_code: bool) -> Refusal:
        ask = f"Ask {self._policy.contact or 'whoever runs it'} for"
        if tried_a_code:
            problem = "That invitation to this server is wrong, used up or too old."
            return forbidden(Barrier.BAD_INVITE, f"{problem} {ask} another.")
        problem = "This server is for its members only."
        return forbidden(Barrier.MEMBERS_ONLY, f"{problem} {ask} an invitation.")

    async def _settle_name(
        self, player: str, before: Account, device: str, sent: str, rename: bool | None
    ) -> Account:
        """Every device sends a name, so only one that is new to that device is a rename."""

        def edit(account: Account) -> Account:
            known = account.names_known.get(device)
            is_new = (known is not None and sent not in known) if rename is None else rename
            name = sent if is_new else account.name or sent
            if account.name is None and rename is False:  # A guess is not worth keeping.
                return account
            names_known = {**account.names_known, device: (sent, name)}
            return replace(account, name=name, names_known=names_known)

        if edit(before) == before:
            return before
        after = await self._accounts.change(player, edit)
        if before.name not in (None, after.name):
            await self._notices.post(player)
        return after
