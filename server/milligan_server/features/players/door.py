"""From a `hello` to a player: by token or link code, and past a ban or a members-only door."""

import asyncio
from dataclasses import dataclass
from typing import Final

from msgspec.structs import replace

from milligan_protocol import requests
from milligan_protocol.vocabulary import Barrier
from milligan_server.features.players import accounts
from milligan_server.features.players.accounts import NO_ACCOUNT, Account, Accounts
from milligan_server.features.players.codes import digest_of
from milligan_server.features.players.invitations import Invitations
from milligan_server.features.players.links import LinkCodes
from milligan_server.live.greeting import forbidden
from milligan_server.live.peer import Budget, Peer
from milligan_server.live.players import Players
from milligan_server.live.session import Identity
from milligan_server.room.model import Profile
from milligan_server.room.refusal import Refusal
from milligan_server.store.clock import Clock
from milligan_server.store.keys import digest

MOST_DEVICES: Final = 32


@dataclass(frozen=True, slots=True, kw_only=True)
class Policy:
    members_only: bool
    contact: str | None
    """Whom to ask for an invitation."""
    forget_after_ms: int | None

    def require_member(self, account: Account, *, tried_a_code: bool) -> None:
        if not self.members_only or account.member_since is not None:
            return
        ask = f"Ask {self.contact or 'whoever runs it'} for"
        if tried_a_code:
            problem = "That invitation to this server is wrong, used up or too old."
            raise forbidden(Barrier.BAD_INVITE, f"{problem} {ask} another.")
        problem = "This server is for its members only."
        raise forbidden(Barrier.MEMBERS_ONLY, f"{problem} {ask} an invitation.")


def require_access(me: Identity, profile: Profile, account: Account) -> None:
    if profile.banned:
        raise forbidden(Barrier.BANNED, "You have been banned from this server.")
    account.require_device(me.player, digest(me.token_hash))


class Door:
    def __init__(
        self,
        players: Players,
        accounts: Accounts,
        links: LinkCodes,
        invitations: Invitations,
        clock: Clock,
        policy: Policy,
    ) -> None:
        self._players = players
        self._accounts = accounts
        self._links = links
        self._invitations = invitations
        self._clock = clock
        self._policy = policy

    async def admit(self, peer: Peer, hello: requests.Hello, token: str, me: Identity) -> Identity:
        profile, account = Profile(), NO_ACCOUNT
        if hello.link is not None:
            await self._link(peer, hello.link, hello.once, token, me.token_hash)
        if hello.link is not None or hello.token:
            profile, account = await self._look_up(me.player)
            if account.sealed_player:
                me = replace(me, player=accounts.unsealed(account.sealed_player, token))
                profile, account = await self._look_up(me.player)
        require_access(me, profile, account)
        if account.member_since is None and hello.invite is not None:
            account = await self._enrol(peer, hello.invite, me.player) or account
        self._policy.require_member(account, tried_a_code=hello.invite is not None)
        await self._players.note_seen(me.player, profile)
        name = await self._settle_name(me, profile, account, hello.rename)
        if hello.link is not None and not await self._links.close(
            hello.link, digest(me.token_hash)
        ):
            raise _bad_link()
        return replace(me, name=name)

    async def _look_up(self, holder: str) -> tuple[Profile, Account]:
        return await asyncio.gather(self._players.profiles.get(holder), self._accounts.get(holder))

    async def _link(
        self, peer: Peer, code: str, once: str | None, token: str, token_hash: str
    ) -> None:
        device = digest(token_hash)
        peer.check(Budget.WRONG_SECRETS)
        if (link := await self._links.take(code, device, once)) is None:
            peer.charge(Budget.WRONG_SECRETS)
            raise _bad_link()
        if link.tries[1:]:
            peer.spend(Budget.RUNS)  # Only the first was paid for with the code.

        def add_device(account: Account) -> Account:
            if link.issuer is None:  # The operator's code is for somebody who has lost a device.
                return account.with_only(device, self._clock.now())
            others = [each for each in account.devices_of(link.player) if each not in link.tries]
            if link.issuer not in others:
                raise _bad_link()
            return account.with_devices((*others, device)[-MOST_DEVICES:])

        pointer = Account(sealed_player=accounts.sealed(link.player, token))
        await self._accounts.change(token_hash, lambda _: pointer)
        async with self._players.changing(link.player):
            await self._accounts.change(link.player, add_device)

    async def _enrol(self, peer: Peer, code: str, player: str) -> Account | None:
        """An open server enrols too, so that a club can gather its members before it closes."""
        invitation, now = digest_of(code), self._clock.now()
        peer.check(Budget.WRONG_SECRETS)
        if not await self._invitations.use(invitation, digest(player)):
            peer.charge(Budget.WRONG_SECRETS)
            return None
        await self._players.keep(player)
        return await self._accounts.change(
            player, lambda account: replace(account, member_since=now, invitation=invitation)
        )

    async def _settle_name(
        self, me: Identity, profile: Profile, account: Account, rename: bool | None
    ) -> str:
        """Every device sends a name, so only one that is new to that device is a rename."""
        device, sent = digest(me.token_hash), digest(me.name)
        if rename is None:
            known = account.names_known.get(device)
            rename = not account.one_name or (known is not None and sent not in known)
        if not rename and profile.name is None:  # A guess is not worth keeping.
            return me.name
        name = me.name if rename else profile.name or me.name
        if profile.player or account != NO_ACCOUNT:  # A stranger's is kept once others see it.
            await self._players.rename(me.player, name, profile)

        def note(old: Account) -> Account:
            known = {**old.names_known, device: (sent, digest(name))}
            return replace(old, one_name=True, names_known=known)

        if account != NO_ACCOUNT and note(account) != account:
            await self._accounts.change(me.player, note)
        return name


def _bad_link() -> Refusal:
    return forbidden(
        Barrier.BAD_LINK, "That link code is wrong, used or too old; ask for a new one."
    )
