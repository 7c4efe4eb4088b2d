"""What the chaos run strikes: three servers behind a balancer.

The first, the keeper, runs the private Redis. The other two reach that Redis through a proxy each.
"""

import asyncio
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

import redis.asyncio as redis

from milligan_server.app.private_redis import PrivateRedis
from tests.faults.balancer import Balancer
from tests.support.processes import ServerProcess
from tests.support.proxy import TcpProxy
from tests.support.waiting import until


@dataclass
class Site:
    data_dir: Path
    redis_url: str
    servers: list
    proxies: list
    front: Balancer

    @property
    def keeper(self):
        return self.servers[0]

    async def tell_redis(self, *command):
        async with redis.from_url(self.redis_url, protocol=2, socket_timeout=30) as client:
            return await client.execute_command(*command)

    async def revive(self):
        """Start every server that is down, and wait until all can store a move."""
        if not self.keeper.running:
            await self.keeper.start()
        await until(self.keeper.is_ready)
        await asyncio.gather(*(server.start() for server in self.servers if not server.running))
        for server in self.servers:
            await until(server.is_ready)


@asynccontextmanager
async def open_site(data_dir, module):
    async with AsyncExitStack() as stack:
        enter = stack.enter_async_context

        async def serve(*flags):
            return await enter(ServerProcess("--no-rate-limit", *flags, module=module))

        url = PrivateRedis(data_dir).url
        socket = redis.connection.parse_url(url)["path"]
        proxies = [await enter(TcpProxy(socket)) for _ in range(2)]
        servers = [await serve("--data-dir", data_dir)]
        servers += [await serve("--redis", f"redis://127.0.0.1:{proxy.port}") for proxy in proxies]
        yield Site(data_dir, url, servers, proxies, await enter(Balancer(servers)))
