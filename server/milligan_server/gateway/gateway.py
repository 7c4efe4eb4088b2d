"""The listening socket and everybody connected to it."""

import asyncio
import contextlib
import socket
import sys
from collections.abc import Callable, Sequence
from typing import Final

from websockets.frames import CloseCode

from milligan_server.gateway import metrics
from milligan_server.gateway.connection import Connection, Site
from milligan_server.gateway.limits import Allowances, Network
from milligan_server.gateway.origins import Origins
from milligan_server.gateway.routes import Routes
from milligan_server.live.kernel import Kernel

_ACCEPT_BACKLOG: Final = 4096
# uvloop takes one connection from a listener in each turn of the loop, however long the turns are.
_ACCEPTS_IN_A_TURN: Final = 1 if sys.platform == "win32" else 16
_CHECK_SECONDS: Final = 10.0
# A ping after 20-30 quiet seconds also keeps proxies from dropping an idle connection.
_CHECKS_BEFORE_PING: Final = 3
_CHECKS_BEFORE_DROP: Final = 6
_DRAIN_SECONDS: Final = 3.0
_GOODBYE_SECONDS: Final = 1.0


class Gateway:
    def __init__(
        self,
        kernel: Kernel,
        *,
        rate_limit: bool,
        trusted_proxies: Sequence[Network],
        metrics_readers: Sequence[Network],
        origins: Origins | None,
        public_url: str | None,
    ) -> None:
        routes = Routes(
            obstacle=kernel.store.health.obstacle,
            measure=self._measure,
            metrics_readers=metrics_readers,
            server_id=lambda: kernel.store.server_id,
            public_url=public_url,
            folders={name: read for each in kernel.features for name, read in each.files.items()},
        )
        self._site = Site(
            kernel=kernel,
            routes=routes,
            allowances=Allowances() if rate_limit else None,
            trusted_proxies=trusted_proxies,
            origins=origins,
        )
        self.connections = self._site.connections
        self._listeners: list[asyncio.Server] = []

    @property
    def players(self) -> int:
        """How many WebSockets are open."""
        return sum(connection.is_open for connection in self.connections)

    async def listen(self, sockets: Sequence[socket.socket]) -> None:
        twins = [bound.dup() for bound in sockets for _ in range(_ACCEPTS_IN_A_TURN - 1)]
        for bound in (*sockets, *twins):
            listener = await asyncio.get_running_loop().create_server(
                lambda: Connection(self._site), sock=bound, backlog=_ACCEPT_BACKLOG
            )
            self._listeners.append(listener)
        self._site.kernel.tasks.repeat(self._check_on_clients, every=_CHECK_SECONDS)

    async def drain(self) -> None:
        """Finish what was asked, then send every client off to another process."""
        for listener in self._listeners:
            listener.close()
        held = list(self.connections)
        for connection in held:
            connection.hold_input()
        await _wait_until(lambda: not any(c.session.inbox.backlog for c in held), _DRAIN_SECONDS)
        for connection in list(self.connections):
            connection.close(CloseCode.SERVICE_RESTART, "The server is restarting.")
        for connection in held:
            connection.release_input()
        await _wait_until(lambda: not self.connections, _GOODBYE_SECONDS)
        for connection in list(self.connections):
            connection.abort()

    async def _measure(self) -> bytes:
        return await metrics.measure(self._site.kernel, connections=self.players)

    async def _check_on_clients(self) -> None:
        for connection in list(self.connections):
            connection.quiet_checks += 1
            if connection.quiet_checks >= _CHECKS_BEFORE_DROP:
                connection.abort()
            elif connection.quiet_checks == _CHECKS_BEFORE_PING:
                connection.ping()
        if allowances := self._site.allowances:
            allowances.forget_unused()


async def _wait_until(condition: Callable[[], bool], seconds: float) -> None:
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            while not condition():
                await asyncio.sleep(0.01)
