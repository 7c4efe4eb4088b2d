"""What the chaos run strikes: servers behind a balancer, on a private Redis or on a cluster."""

import asyncio
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

import redis.asyncio as redis

from milligan_server.app.redis.private import PrivateRedis
from tests.faults.balancer import Balancer
from tests.faults.cluster import NODES, Cluster
from tests.faults.network import Network
from tests.support.processes import LOOPBACK, RedisProcess, ServerProcess
from tests.support.proxy import TcpProxy

_NODE_TIMEOUT_MS = 1500
_POLL_SECONDS = 0.25


async def eventually(condition):
    """Like `until`, for a question that costs the servers something, and with no time limit."""
    while not await condition():
        await asyncio.sleep(_POLL_SECONDS)


@dataclass
class _Site:
    redis_url: str
    servers: list
    front: Balancer

    async def revive(self):
        """Start everything that is down, and wait until every server can store a move."""
        await self._revive_redis()
        await asyncio.gather(*(server.start() for server in self.servers if not server.running))
        for server in self.servers:
            await eventually(server.is_ready)


@dataclass
class PrivateSite(_Site):
    """The first server runs the private Redis, which the other two reach through a proxy each."""

    data_dir: Path
    proxies: list

    @property
    def keeper(self):
        return self.servers[0]

    async def tell_redis(self, *command):
        async with redis.from_url(self.redis_url, protocol=2, socket_timeout=30) as client:
            await client.execute_command(*command)

    async def _revive_redis(self):
        if not self.keeper.running:
            await self.keeper.start()
        await eventually(self.keeper.is_ready)


@dataclass
class ClusterSite(_Site):
    """Two servers and a cluster. With a network, each of the eight has a host of its own."""

    cluster: Cluster
    network: Network | None

    async def tell_redis(self, *command):
        for node in self.cluster.nodes:
            await node.call(*command)

    async def _revive_redis(self):
        await asyncio.gather(*(node.start() for node in self.cluster.nodes if not node.running))
        await self.cluster.settled()


@asynccontextmanager
async def private_site(data_dir, _network, *, module="milligan_server"):
    async with AsyncExitStack() as stack:
        enter = stack.enter_async_context

        async def serve(*flags):
            return await enter(ServerProcess("--no-rate-limit", *flags, module=module))

        url = PrivateRedis(data_dir).url
        socket = redis.connection.parse_url(url)["path"]
        proxies = [await enter(TcpProxy(socket)) for _ in range(2)]
        servers = [await serve("--data-dir", data_dir)]
        servers += [await serve("--redis", f"redis://127.0.0.1:{proxy.port}") for proxy in proxies]
        yield PrivateSite(url, servers, await enter(Balancer(servers)), data_dir, proxies)


@asynccontextmanager
async def cluster_site(directory, network, *, flags=()):
    hosts = [await network.add_host() if network else LOOPBACK for _ in range(NODES + 2)]

    def make_node(path, **options):
        return RedisProcess(path, host=hosts.pop(), protected_mode="no", **options)

    async with AsyncExitStack() as stack:
        enter = stack.enter_async_context
        cluster = Cluster(directory, make_node=make_node, node_timeout_ms=_NODE_TIMEOUT_MS)
        await enter(cluster)
        flags = ("--no-rate-limit", "--redis", cluster.url, *flags)
        servers = [await enter(ServerProcess(*flags, host=host)) for host in hosts]
        yield ClusterSite(cluster.url, servers, await enter(Balancer(servers)), cluster, network)
