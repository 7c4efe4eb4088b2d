"""A real Redis Cluster: three primaries, each with one replica."""

import asyncio
from contextlib import AsyncExitStack

from redis.exceptions import RedisError

from tests.support.processes import RedisProcess, free_port
from tests.support.waiting import until

_PRIMARIES = 3
NODES = 2 * _PRIMARIES
_SLOTS = 16384


class Cluster:
    """`make_node(directory, **options)` gives each node, for TLS or hosts of their own."""

    def __init__(self, directory, *, make_node=RedisProcess, node_timeout_ms=3000):
        self.nodes = [
            make_node(
                directory / f"node-{index}",
                cluster_enabled="yes",
                cluster_port=free_port(),
                cluster_node_timeout=node_timeout_ms,
                cluster_require_full_coverage="no",
                cluster_replica_validity_factor=0,
                repl_diskless_sync_delay=0,
            )
            for index in range(NODES)
        ]
        self.url = self.nodes[0].url.replace("://", "+cluster://")
        self._partners = dict(zip(self.nodes, self.nodes[3:] + self.nodes[:3], strict=True))
        self._stack = AsyncExitStack()

    async def __aenter__(self):
        async with AsyncExitStack() as stack:
            for node in self.nodes:
                await stack.enter_async_context(node)
            await self._form()
            self._stack = stack.pop_all()
        return self

    async def __aexit__(self, *_):
        await self._stack.aclose()

    def partner(self, node):
        """The other node that holds the same slots."""
        return self._partners[node]

    async def primary_of(self, key):
        slot = await self.nodes[0].call("CLUSTER", "KEYSLOT", key)
        node = self.nodes[next(i for i in range(_PRIMARIES) if slot <= _last_slot(i))]
        return node if await is_primary(node) else self.partner(node)

    async def settled(self):
        """Wait until each node sees every primary with a replica, and each replica is in step."""

        async def ready(node):
            try:
                ranges = await node.call("CLUSTER", "SLOTS")
                state = await node.call("CLUSTER", "INFO") + await node.call("INFO", "replication")
            except RedisError:
                return False
            return (
                [len(servers) for _, _, *servers in ranges] == [2] * _PRIMARIES
                and "cluster_state:ok" in state
                and "master_link_status:down" not in state
            )

        for node in self.nodes:
            await until(lambda node=node: ready(node), timeout=60)

    async def _form(self):
        primaries = self.nodes[:_PRIMARIES]
        for index, node in enumerate(primaries):
            await node.call("CLUSTER", "SET-CONFIG-EPOCH", index + 1)
            await node.call(
                "CLUSTER", "ADDSLOTSRANGE", _last_slot(index - 1) + 1, _last_slot(index)
            )
        for index, node in enumerate(self.nodes):
            for other in self.nodes[:index]:
                bus = other.options["cluster_port"]
                await node.call("CLUSTER", "MEET", other.host.address, other.port, bus)
        await asyncio.gather(*map(self._give_replica, primaries))
        await self.settled()

    async def _give_replica(self, primary):
        name, replica = await primary.call("CLUSTER", "MYID"), self.partner(primary)

        async def known():
            return name in await replica.call("CLUSTER", "NODES")

        await until(known)
        await replica.call("CLUSTER", "REPLICATE", name)
        await until(lambda: is_following(replica))
        await primary.call("FLUSHALL")  # A replica is listed once it has copied some write.


async def is_primary(node):
    return (await node.call("ROLE"))[0] == "master"


async def is_following(replica):
    return "master_link_status:up" in await replica.call("INFO", "replication")


async def until_copied(primary, replica):
    """Wait until a replica holds everything written so far."""

    async def offset(node):
        info = await node.call("INFO", "replication")
        return int(info.partition("master_repl_offset:")[2].split()[0])

    written = await offset(primary)

    async def caught_up():
        return await offset(replica) >= written

    await until(caught_up)


def _last_slot(index):
    return (index + 1) * _SLOTS // _PRIMARIES - 1
