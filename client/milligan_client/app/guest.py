"""The person at the keyboard: which server they mean, and how they are known there."""

import asyncio
import getpass
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, replace
from typing import Final

from milligan_client import (
    Address,
    Client,
    Disconnected,
    Event,
    Invitation,
    MilliganError,
    Refused,
    Unreachable,
)
from milligan_client.app.local_server import LocalServer, network_address
from milligan_client.app.profile import LOCAL, Credentials, Profile, Seat
from milligan_protocol.text import normalise_name
from milligan_protocol.vocabulary import ErrorCode

_PATIENCE_SECONDS: Final = 40


@dataclass(frozen=True)
class Visit:
    """An open client, and what the screens say about its server."""

    client: Client
    server: str
    """The profile's key for the server."""
    public: Address
    """The address to give to other people."""

    @property
    def server_name(self) -> str:
        return server_name(self.server)

    def link(self, *, code: str | None = None, race: str | None = None) -> str:
        return str(Invitation(self.public, code, race))

    @property
    def reach(self) -> str:
        """Who can follow this server's links."""
        if self.public.is_loopback:
            return "It works only on this machine. For friends elsewhere: milligan host --lan"
        if self.public.is_on_home_network:
            return "Anyone on your network can reach this server, and join with the link."
        if self.server == LOCAL:
            return "This server is open to your network, and to whoever can reach that address."
        return "Anyone who has the link can join."


def server_name(server: str) -> str:
    return "this machine's server" if server == LOCAL else server.partition("://")[2]


async def _no_password(question: str) -> str | None:
    return None


class Guest:
    def __init__(
        self, profile: Profile, *, server: str | None = None, password: str | None = None
    ) -> None:
        self.profile = profile
        self.report: Callable[[str], None] = lambda _: None
        self.ask_password: Callable[[str], Awaitable[str | None]] = _no_password
        self.local = LocalServer(lambda news: self.report(news))
        self.named_server = server and self.read_server(server)
        """The server given on the command line, if any."""
        self._password = password

    @property
    def name(self) -> str:
        """The chosen name, or a fair guess until there is one."""
        if self.profile.saved.name:
            return self.profile.saved.name
        with suppress(OSError, KeyError, ImportError, ValueError):
            guess = getpass.getuser() if self.profile.name == "default" else self.profile.name
            return normalise_name(guess.capitalize())
        return "Player"

    def rename(self, name: str) -> None:
        try:
            name = normalise_name(name)
        except ValueError as error:
            raise MilliganError(str(error)) from None
        with self.profile.editing() as saved:
            saved.name = name

    @property
    def server(self) -> str:
        return self.named_server or self.profile.saved.default_server

    @staticmethod
    def read_server(text: str) -> str:
        return LOCAL if text.strip().lower() == LOCAL else str(Address.parse(text))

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
        if self.profile.saved.last_server != LOCAL or invitation.race:
            return self.profile.saved.last_server
        raise MilliganError(
            "No server is running on this machine; give the whole invitation link, or --server."
        )

    def seats(self) -> list[Seat]:
        return [seat for seat in self.profile.saved.seats if seat.until > time.time()]

    def keep_seat(self, code: str, seat: Seat | None) -> None:
        """Note a room to come back to or, with `None`, that there is no call to."""
        with self.profile.editing() as saved:
            others = [old for old in saved.seats if old.code != code and old.until > time.time()]
            saved.seats = [seat, *others] if seat else others

    @asynccontextmanager
    async def visit(
        self, server: str, *, lan: bool = False, public_url: Address | None = None
    ) -> AsyncIterator[Visit]:
        if server == LOCAL:
            shared_as = str(public_url) if public_url else None
            address = await self.local.ensure(lan=lan, public_url=shared_as)
        else:
            address = Address.parse(server)
        key = self.key_for(server)
        self.report(f"Connecting to {server_name(key)}…")
        client = await self._sign_in(address, key, chosen=server == self.named_server)
        reviver = asyncio.create_task(self._revive(client)) if key == LOCAL else None
        try:
            if lan and not public_url:
                public_url = Address(network_address(), address.port)
            announced = client.welcome.public_url
            yield Visit(client, key, public_url or Address.parse(announced or str(address)))
        finally:
            if reviver:
                reviver.cancel()
            await client.close()

    async def _sign_in(self, address: Address, key: str, *, chosen: bool) -> Client:
        known = self.profile.saved.servers.get(key, Credentials())
        password, self._password = self._password or known.password, None
        while True:
            client = Client(
                address,
                self.name,
                token=known.token,
                password=password,
                legal=True,
                patience=_PATIENCE_SECONDS,
            )
            try:
                await client.open()
                break
            except Unreachable as error:
                if chosen or key == LOCAL or key != self.profile.saved.default_server:
                    raise
                way_out = "that is your remembered server, and --server names another"
                raise Unreachable(f"{str(error).removesuffix('.')} ({way_out}).") from error
            except Refused as refusal:
                if (
                    refusal.code == ErrorCode.BAD_MESSAGE
                    and known.token
                    and "token" in str(refusal)
                ):
                    raise MilliganError(
                        f"The token for {server_name(key)} in {self.profile.path} is damaged; "
                        "replace it with `milligan identity import`."
                    ) from None
                if refusal.code != ErrorCode.FORBIDDEN:
                    raise
                problem = "did not take that password" if password else "needs a password"
                password = await self.ask_password(f"The server at {address} {problem}.")
                if not password:
                    raise MilliganError(f"The server at {address} {problem}.") from None
        try:
            with self.profile.editing() as saved:
                saved.servers[key] = Credentials(client.welcome.token, password)
                saved.last_server = key
                if chosen:
                    saved.default_server = key
        except MilliganError:
            await client.close()
            raise
        return client

    async def _revive(self, client: Client) -> None:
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
