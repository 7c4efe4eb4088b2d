"""Wiring a server together, and taking it apart again in the right order."""

import errno
import os
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass

from milligan_server.app.errors import OperatorError
from milligan_server.app.features import assemble
from milligan_server.app.settings import Settings
from milligan_server.app.storage import open_store
from milligan_server.app.upkeep import Upkeep
from milligan_server.gateway.gateway import Gateway
from milligan_server.gateway.listening import bind
from milligan_server.gateway.origins import Origins
from milligan_server.live.kernel import Kernel


@dataclass(frozen=True, slots=True)
class Server:
    kernel: Kernel
    gateway: Gateway
    port: int


@asynccontextmanager
async def running_server(settings: Settings) -> AsyncIterator[Server]:
    async with open_store(settings.store) as store:
        kernel = assemble(store, settings).kernel
        upkeep = Upkeep(store, settings)
        kernel.install([upkeep.feature()])
        origins = settings.allowed_origins()
        gateway = Gateway(
            kernel,
            rate_limit=settings.rate_limit,
            trusted_proxies=settings.proxy_networks(),
            metrics_readers=settings.metrics_networks(),
            origins=None if origins is None else Origins(origins),
            public_url=settings.invitation_base(),
        )
        try:
            with explaining_listening(settings):
                sockets = bind(settings.host, settings.port)
                port = sockets[0].getsockname()[1]
                await gateway.listen(sockets)
            kernel.start()
            yield Server(kernel, gateway, port)
        finally:
            await gateway.drain()
            await kernel.stop()
            await upkeep.finish()


@contextmanager
def explaining_listening(settings: Settings) -> Iterator[None]:
    try:
        yield
    except UnicodeError:
        raise OperatorError(f"--host (MILLIGAN_HOST) is not a host: {settings.host!r}.") from None
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            problem = f"Port {settings.port} is already in use; choose another with --port."
        else:
            known = error.errno is not None and error.errno > 0
            cause = os.strerror(error.errno or 0) if known else error.strerror
            problem = f"Cannot listen on --host {settings.host} --port {settings.port}: {cause}."
        raise OperatorError(problem) from None
