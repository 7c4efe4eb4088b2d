"""The listening socket and everybody connected to it."""

import asyncio
import contextlib
from collections.abc import Callable, Sequence
from typing import Final

from websockets.frames import CloseCode

from milligan_server.gateway import metrics
from milligan_server.gateway.batching import Inbox, Outbox
from milligan_server.gateway.connection import Connection
from milligan_server.gateway.limits import Allowances, Network
from milligan_server.gateway.routes import Routes
from milligan_server.service.services import Services

_ACCEPT_BACKLOG: Final = 4096
_CHECK_SECONDS: Final = 10.0
# A ping after 20-30 quiet seconds also keeps proxies from dropping an idle connection.
_CHECKS_BEFORE_PING: Final = 3
_CHECKS_BEFORE_DROP: Final = 6
_DRAIN_SECONDS: Final = 3.0
_GOODBYE_SECONDS: Final = 1.0


class Gateway:
    def __init__(
        self, services: Services, *, rate_limit: bool, trusted_proxies: Sequence[Network]
    ) -> None:
        self.services = services
        self.allowances = Allowances() if rate_limit else None
        self.trusted_proxies = trusted_proxies
        self.connections: set[Connection] = set()
        self.inbox = Inbox()
        self.outbox = Outbox()
        self.routes = Routes(can_write=services.store.can_write, measure=self._measure)
        self._listener: asyncio.Server | None = None

    @property
    def players(self) -> int:
        """How many WebSockets are open."""
        return sum(connection.is_open for connection in self.connections)

    async def listen(self, host: str, port: int) -> int:
        """Start serving, and return the port."""
        self._listener = await asyncio.get_running_loop().create_server(
            lambda: Connection(self), host, port, backlog=_ACCEPT_BACKLOG
        )
        self.services.tasks.repeat(self._check_on_clients, every=_CHECK_SECONDS)
        return int(self._listener.sockets[0].getsockname()[1])

    async def drain(self) -> None:
        """Finish what was asked, then send every client off to another process."""
        if self._listener:
            self._listener.close()
        held = list(self.connections)
        for connection in held:
            connection.hold_input()
        await _wait_until(lambda: not any(c.session.backlog for c in held), _DRAIN_SECONDS)
        for connection in list(self.connections):
            connection.close(CloseCode.SERVICE_RESTART, "The server is restarting.")
        for connection in held:
            connection.release_input()
        await _wait_until(lambda: not self.connections, _GOODBYE_SECONDS)
        for connection in list(self.connections):
            connection.abort()

    async def _measure(self) -> bytes:
        return await metrics.measure(self.services, connections=self.players)

    async def _check_on_clients(self) -> None:
        for connection in list(self.connections):
            connection.quiet_checks += 1
            if connection.quiet_checks >= _CHECKS_BEFORE_DROP:
                connection.abort()
            elif connection.quiet_checks == _CHECKS_BEFORE_PING:
                connection.ping()
        if self.allowances:
            self.allowances.forget_unused()


async def _wait_until(condition: Callable[[], bool], seconds: float) -> None:
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            while not condition():
                await asyncio.sleep(0.01)
