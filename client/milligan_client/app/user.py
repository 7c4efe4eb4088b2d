"""The person at the keyboard: which server they mean, and how they are known there."""

import asyncio
import getpass
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import replace

from milligan_client import (
    Address,
    BadAddress,
    Client,
    Disconnected,
    Event,
    Invitation,
    MilliganError,
    Unreachable,
)
from milligan_client.app.local_server import LocalServer, network_address
from milligan_client.app.profile import LOCAL, Credentials, Profile, Seat, server_name
from milligan_client.app.prompter import Prompter
from milligan_client.app.sign_in import SignIn
from milligan_client.app.visit import Visit
from milligan_client.invitation import invite_in, server_in
from milligan_protocol.names import choose_name, is_visible


class User:
    def __init__(
        self, profile: Profile, *, server: str | None = None, password: str | None = None
    ) -> None:
        self.profile = profile
        self.prompter = Prompter()
        self.local = LocalServer(lambda news: self.prompter.report(news))
        self.named_server = server and self.read_server(server)
        """The server given on the command line, if any."""
        self.just_named = False
        self._password = password
        self._invite: str | None = None
        with suppress(BadAddress):
            self._invite = invite_in(server) if server and "/" in server else None

    @property
    def has_name(self) -> bool:
        return is_visible(self.profile.saved.name or "")

    @property
    def known(self) -> Credentials:
        """What is remembered of the server in use."""
        return self.profile.saved.servers.get(self.key_for(self.server), Credentials())

    @property
    def name(self) -> str:
        return self.known.name or self._own_name

    @property
    def _own_name(self) -> str:
        """The chosen name, or a fair guess until there is one."""
        if self.profile.saved.name and self.has_name:
            return self.profile.saved.name
        with suppress(OSError, KeyError, ImportError, ValueError):
            guess = getpass.getuser() if self.profile.name == "default" else self.profile.name
            return choose_name(guess.capitalize())
        return "Player"

    def rename(self, name: str) -> None:
        try:
            name = choose_name(name)
        except ValueError as error:
            raise MilliganError(str(error)) from None
        with self.profile.editing() as saved:
            saved.name = name
            for known in saved.servers.values():
                known.name, known.rename = None, True
        self.just_named = True

    @property
    def server(self) -> str:
        return self.named_server or self.profile.saved.default_server

    def make_default(self, server: str) -> None:
        with self.profile.editing() as saved:
            saved.default_server = self.key_for(server)

    async def offer_as_default(self, key: str) -> None:
        """Ask once for each server, and only while the default is this machine's."""
        known = self.profile.saved.servers.get(key)
        if key == LOCAL or self.server != LOCAL or known is None or known.offered_as_default:
            return
        answer = await self.prompter.confirm(
            f"Make {server_name(key)} your server? Quick matches, the daily, your record and the "
            "rooms that you host would then be there, rather than on this machine."
        )
        with self.profile.editing() as saved:
            saved.servers[key].offered_as_default = answer is not None
            if answer:
                saved.default_server, self.named_server = key, None

    @staticmethod
    def read_server(text: str) -> str:
        return LOCAL if text.strip().lower() == LOCAL else str(server_in(text))

    def key_for(self, server: str) -> str:
        """One key for the spellings that are sure to mean the same server."""
        if server == LOCAL or self.local.is_at(address := Address.parse(server)):
            return LOCAL
        if address.host == "localhost" and not address.tls:  # A certificate is for one spelling.
            address = replace(address, host="127.0.0.1")
        return str(address)

    async def server_for(self, invitation: Invitation) -> str:
        """A bare code or race is looked for where the player is most likely to mean it."""
        if invitation.server:
            return str(invitation.server)
        if self.named_server:
            return self.named_server
        for seat in self.seats():
            if seat.code == invitation.code:
                return seat.server
        if self.server != LOCAL or await self.local.find():
            return self.server
        if self.profile.saved.last_server != LOCAL or not invitation.code:
            return self.profile.saved.last_server
        raise MilliganError(
            "No server is running on this machine; give the whole invitation link, or --server."
        )

    def seats(self) -> list[Seat]:
        return [seat for seat in self.profile.saved.seats if seat.until > time.time()]

    def unfinished_seat(self) -> Seat | None:
        return next((seat for seat in self.seats() if not seat.finished), None)

    def keep_seat(self, code: str, seat: Seat | None) -> None:
        """Note a room to come back to or, with `None`, forget it."""
        with self.profile.editing() as saved:
            others = [old for old in saved.seats if old.code != code and old.until > time.time()]
            saved.seats = [seat, *others] if seat else others

    @asynccontextmanager
    async def visit(
        self,
        server: str,
        *,
        lan: bool = False,
        public_url: Address | None = None,
        invite: str | None = None,
        link: Invitation | None = None,
    ) -> AsyncIterator[Visit]:
        if server == LOCAL:
            shared_as = str(public_url) if public_url else None
            address = await self.local.ensure(lan=lan, public_url=shared_as)
        else:
            address = Address.parse(server)
        key = self.key_for(server)
        self.prompter.report(f"Connecting to {server_name(key)}…")
        client = await self._sign_in(address, server, invite, link)
        restarter = asyncio.create_task(self._restart_when_down(client)) if key == LOCAL else None
        try:
            if server == self.named_server:
                self.make_default(key)
            if lan and not public_url:
                public_url = Address(network_address(), address.port)
            public = public_url or Address.parse(client.welcome.public_url or str(address))
            yield Visit(client, key, public, self._elsewhere() if key == LOCAL else "")
        finally:
            if restarter:
                restarter.cancel()
            await client.close()

    async def quiet_client(self) -> Client | None:
        """One for a look at the player's server, which starts, asks and saves nothing."""
        known = self.known
        if not known.token:
            return None
        address = await self.local.find() if self.server == LOCAL else Address.parse(self.server)
        if address is None:
            return None
        return Client(address, self.name, token=known.token, password=known.password, rename=False)

    async def _sign_in(
        self, address: Address, server: str, invite: str | None, link: Invitation | None
    ) -> Client:
        key, chosen = self.key_for(server), server == self.named_server
        password, self._password = self._password, None
        sign_in = SignIn(
            profile=self.profile,
            prompter=self.prompter,
            address=address,
            key=key,
            name=self._own_name,
            guessed=not self.has_name,
            just_named=self.just_named,
            password=password,
            invite=invite or (self._invite if chosen else None),
            link=link,
        )
        try:
            return await sign_in.enter()
        except Unreachable as error:
            if chosen or key == LOCAL or key != self.profile.saved.default_server:
                raise
            way_out = "that is your remembered server, and --server names another"
            raise Unreachable(f"{str(error).removesuffix('.')} ({way_out}).") from error

    def _elsewhere(self) -> str:
        """Names the player's other server, when this machine's is in use only by default."""
        servers = self.profile.saved.servers
        clubs = [key for key, known in servers.items() if key != LOCAL and known.token]
        if self.named_server or not clubs:
            return ""
        return f"This is this machine's server. For your other one, add --server {clubs[-1]}"

    async def _restart_when_down(self, client: Client) -> None:
        """Nobody else would restart a server that a client started."""
        started = self.local.started()
        if started is None or started.port != client.address.port:
            return
        broken = asyncio.Event()

        def listen(event: Event) -> None:
            if isinstance(event, Disconnected):
                broken.set()

        client.subscribe(listen)
        while await broken.wait():
            with suppress(MilliganError):
                await self.local.revive()
            broken.clear()
