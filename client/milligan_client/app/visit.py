"""A stay on one server, as the screens and commands see it."""

from dataclasses import dataclass

from milligan_client import Address, Client, Invitation
from milligan_client.app.profile import LOCAL, server_name
from milligan_protocol.names import shown
from milligan_protocol.text import printable


@dataclass(frozen=True)
class Visit:
    """An open client, and what the screens say about its server."""

    client: Client
    server: str
    """The profile's key for the server."""
    public: Address
    """The address to give to other people."""
    elsewhere: str = ""
    """Where else to look if this server has nothing to show, as a sentence."""

    @property
    def server_name(self) -> str:
        return server_name(self.server)

    @property
    def name(self) -> str:
        return printable(shown(self.client.welcome.name))

    def link(
        self, *, code: str | None = None, race: str | None = None, invite: str | None = None
    ) -> str:
        return str(Invitation(self.public, code, race, invite))

    def club_link(self, invite: str) -> str:
        return str(Invitation(self.public, club_invite=invite))

    async def calendar(self, *, renew: bool = False) -> str:
        return f"{self.public}/{(await self.client.calendar(renew=renew)).path}"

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
