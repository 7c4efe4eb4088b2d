"""Getting into a server: which secrets may be sent there, and what to do when it says no."""

import secrets
from contextlib import suppress
from dataclasses import dataclass
from typing import Final

from msgspec.structs import replace

from milligan_client import Address, Client, Invitation, MilliganError, Refused
from milligan_client.app.profile import Credentials, Profile, Saved, server_name
from milligan_client.app.prompter import Prompter
from milligan_client.dial import server_id_at
from milligan_protocol.names import choose_name
from milligan_protocol.vocabulary import Barrier, ErrorCode, RaceFormat

_PATIENCE_SECONDS: Final = 40
_WAYS_IN: Final[dict[str | None, str]] = {
    Barrier.MEMBERS_ONLY: "Give it to `milligan join`, or link a member's device.",
    Barrier.BAD_LINK: "`milligan identity link` shows one, on a device that is signed in.",
    Barrier.SIGNED_OUT: (
        "To do so: `milligan identity link CODE --server {server}`. To be a new player: "
        "`milligan identity new --server {server}`."
    ),
}


@dataclass(frozen=True, kw_only=True)
class SignIn:
    """One attempt to get in. The profile's identities change only if it succeeds."""

    profile: Profile
    prompter: Prompter
    address: Address
    key: str
    name: str
    """The profile's name, or a guess."""
    guessed: bool
    just_named: bool
    password: str | None
    invite: str | None
    link: Invitation | None
    """A device's code or a recovery link, to become that player."""

    async def enter(self) -> Client:
        known = self.profile.saved.servers.get(self.key, Credentials())
        old_key = None if known.token or self.link else await self._same_server_elsewhere()
        moved = await self._ask_about_move(old_key) if old_key else False
        if old_key and moved:
            known = self.profile.saved.servers[old_key]
        if self.link:
            with self.profile.editing() as saved:
                saved.link_once = saved.link_once or secrets.token_hex(16)
            known = replace(known, token=self.link.token, name=None, rename=self.just_named)
        client, password = await self._greet(known)
        if moved is None:  # Nobody answered. Saving this token would stop us asking next time.
            return client
        try:
            with self.profile.editing() as saved:
                saved.servers[self.key] = replace(
                    known,
                    token=client.welcome.token,
                    password=password,
                    rename=False,
                    server_id=client.server_id,
                    features=client.welcome.features,
                )
                saved.last_server = self.key
                self._adopt_name(saved, client.welcome.name)
                if moved and saved.default_server == old_key:
                    saved.default_server = self.key
        except MilliganError:
            await client.close()
            raise
        return client

    async def _same_server_elsewhere(self) -> str | None:
        servers = self.profile.saved.servers
        if self.key in servers:
            return None
        keys = {each.server_id: key for key, each in servers.items() if each.token}
        keys.pop(None, None)
        return keys.get(await server_id_at(self.address)) if keys else None

    async def _ask_about_move(self, old_key: str) -> bool | None:
        claim = f"{self.address} says that it is the server you know as {server_name(old_key)}."
        answer = await self.prompter.confirm(
            f"{claim} Any server can say so, and whoever gets your token can play as you. "
            "Has it moved, so that your identity should go to the new address?"
        )
        if answer is None:
            command = f"milligan identity import --server {self.key} --from {old_key}"
            if self.invite:  # It would be used up by a token that is not saved.
                raise MilliganError(f"{claim} If it has moved: {command}")
            self.prompter.warn(
                f"{claim} You are a stranger there for now. If it has moved: {command}"
            )
        return answer

    async def _greet(self, known: Credentials) -> tuple[Client, str | None]:
        password = self.password or known.password
        is_guess = self.guessed or self.link is not None
        while True:
            client = Client(
                self.address,
                known.name or self.name,
                token=known.token,
                password=password,
                link=self.link.link if self.link else None,
                link_once=self.profile.saved.link_once,
                invite=self.invite,
                rename=known.rename or (False if is_guess else None),
                legal=True,
                formats=[RaceFormat.SPRINT],
                patience=_PATIENCE_SECONDS,
            )
            try:
                return await client.open(), password
            except Refused as refusal:
                if refusal.reason != Barrier.PASSWORD:
                    raise self._explained(refusal, known) from None
            problem = "did not take that password" if password else "needs a password"
            password = await self.prompter.ask_password(f"The server at {self.address} {problem}.")
            if not password:
                raise MilliganError(f"The server at {self.address} {problem}.")

    def _explained(self, refusal: Refused, known: Credentials) -> MilliganError:
        if refusal.code == ErrorCode.BAD_MESSAGE and known.token and "token" in str(refusal):
            return MilliganError(
                f"The token for {server_name(self.key)} in {self.profile.path} is damaged; "
                "replace it with `milligan identity import`."
            )
        if refusal.reason is None:
            return refusal
        way_in = _WAYS_IN.get(refusal.reason, "").format(server=self.key)
        message = f"Not let into {server_name(self.key)}. {refusal} {way_in}".strip()
        return Refused(refusal.code, message, reason=refusal.reason)

    def _adopt_name(self, saved: Saved, told: str) -> None:
        """Keep the server's name for the player: for that server only, if they have chosen one."""
        saved.servers[self.key].name = None
        with suppress(ValueError):
            told = choose_name(told)
            if self.guessed and (told != self.name or self.link):
                saved.name = told
            elif told != self.name:
                saved.servers[self.key].name = told
