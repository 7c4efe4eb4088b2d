"""Wiring a server together, and taking it apart again in the right order."""

import errno
import logging
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from milligan_server.app.errors import OperatorError
from milligan_server.app.settings import Settings
from milligan_server.app.storage import open_store
from milligan_server.gateway.gateway import Gateway
from milligan_server.race.days import Calendar
from milligan_server.service.policy import Policy
from milligan_server.service.services import Services

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Server:
    services: Services
    gateway: Gateway
    port: int


def policy_of(settings: Settings) -> Policy:
    return Policy(
        password=settings.password,
        public_url=settings.invitation_base(),
        calendar=Calendar(settings.zone()),
        daily_variant=settings.daily_variant,
        deal_pool=settings.deal_pool,
        room_idle_ms=settings.room_idle * 1000,
        keep_races_ms=settings.keep_races_days * 86_400_000,
        keep_races_bytes=settings.keep_races_mib * 2**20,
    )


@asynccontextmanager
async def running_server(settings: Settings) -> AsyncIterator[Server]:
    async with open_store(settings.store) as store:
        services = Services(store, policy_of(settings))
        gateway = Gateway(
            services, rate_limit=settings.rate_limit, trusted_proxies=settings.proxy_networks()
        )
        try:
            port = await _listen(gateway, settings)
            for risk in await store.risks():
                log.warning("%s", risk)
            services.start()
            yield Server(services, gateway, port)
        finally:
            await gateway.drain()
            await services.stop()


async def _listen(gateway: Gateway, settings: Settings) -> int:
    try:
        return await gateway.listen(settings.host, settings.port)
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
