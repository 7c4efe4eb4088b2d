"""Which Redis node a key is on, and how to reach it. redis-py keeps the map of a cluster."""

import asyncio
import contextlib
from collections.abc import Callable, Iterator
from typing import Any, Final

from redis.asyncio import Redis, RedisCluster
from redis.asyncio.cluster import ClusterNode
from redis.asyncio.connection import AbstractConnection
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import AskError, MovedError, ReadOnlyError, SlotNotCoveredError

from milligan_server.store import keys
from milligan_server.store.pipeline import FAILURES, REPLY_SECONDS

Node = tuple[str, Callable[[], AbstractConnection]]
"""A name, and a way to make a connection there."""

# Finding the slots may mean asking each node in turn.
_FIRST_MAP_SECONDS: Final = 4.0
_REMAP_SECONDS: Final = 0.2


def _options() -> dict[str, Any]:
    return {
        "protocol": 2,
        "socket_timeout": REPLY_SECONDS,
        "socket_connect_timeout": REPLY_SECONDS,
        "retry": Retry(NoBackoff(), 0),
        "max_connections": 2 * keys.SHARDS,
    }


def _connection(kind: type[Any], options: dict[str, Any]) -> AbstractConnection:
    """A pipeline times each batch itself, and must not be put in a cluster's read-only mode."""
    connection: AbstractConnection = kind(
        **options | {"socket_timeout": None, "redis_connect_func": None}
    )
    return connection


class OneNode:
    def __init__(self, url: str) -> None:
        self.client = Redis.from_url(url, **_options())
        pool = self.client.connection_pool
        self._node = "", lambda: _connection(pool.connection_class, pool.connection_kwargs)

    async def primaries(self) -> dict[str, dict[str, Any]]:
        """By name, the keyword arguments that aim a call of `client` at each primary."""
        return {"": {}}

    def tags_on(self, node: str) -> Iterator[str]:
        """Hash tags that the node holds. The first is for the keys that describe the node."""
        yield keys.META

    async def require_map(self) -> None:
        pass

    def node_of(self, key: str) -> Node:
        return self._node

    async def redirected(self, error: AskError) -> Node:
        raise error

    async def note_failure(self, node: str, error: Exception) -> None:
        if isinstance(error, ReadOnlyError):  # Its address may by now lead to the new primary.
            pool: Any = self.client.connection_pool
            with contextlib.suppress(*FAILURES):
                await pool.update_active_connections_for_reconnect()
                await pool.disconnect(inuse_connections=False)

    async def close(self) -> None:
        await self.client.aclose()


class Cluster:
    def __init__(self, url: str) -> None:
        self.client = RedisCluster.from_url(url, require_full_coverage=False, **_options())
        self._map = self.client.nodes_manager
        (self._named_node,) = self._map.startup_nodes.values()
        self._slots = {tag: self.client.keyslot(tag) for tag in keys.SHARD_TAGS}
        self._remapping: asyncio.Task[None] | None = None

    async def primaries(self) -> dict[str, dict[str, Any]]:
        await self.require_map()
        return {node.name: {"target_nodes": node} for node in self.client.get_primaries()}

    def tags_on(self, node: str) -> Iterator[str]:
        for tag in self._slots:
            if (holders := self._holders(tag)) and holders[0].name == node:
                yield tag

    def node_of(self, key: str) -> Node:
        if not (holders := self._holders(tag := keys.tag_of(key))):
            raise SlotNotCoveredError(f"No node of the cluster holds slot {self._slots[tag]}.")
        return _reach(holders[0])

    async def redirected(self, error: AskError) -> Node:
        """Where a command that was not run must go."""
        self._remap(None)
        if isinstance(error, MovedError) and error.host:
            await self._map.move_slot(error)
        if (node := self.client.get_node(error.host, error.port) if error.host else None) is None:
            raise error
        return _reach(node)

    async def note_failure(self, node: str, error: Exception) -> None:
        self._remap(node or None)

    async def close(self) -> None:
        if self._remapping:
            self._remapping.cancel()
            await asyncio.wait([self._remapping])
        await self.client.aclose()

    async def require_map(self) -> None:
        if not self._map.slots_cache:
            async with asyncio.timeout(_FIRST_MAP_SECONDS):
                # Left to itself, redis-py asks the first primary for this, which may be down.
                await self.client.commands_parser.initialize(self._named_node)
                await self.client.initialize()

    def _holders(self, tag: str) -> list[ClusterNode] | None:
        if tag not in self._slots:  # There are few tags, and redis-py hashes them in Python.
            self._slots[tag] = self.client.keyslot(tag)
        return self._map.slots_cache.get(self._slots[tag])

    def _remap(self, failed_node: str | None) -> None:
        async def ask_the_cluster() -> None:
            with contextlib.suppress(*FAILURES):
                await self._map.initialize(last_failed_node_name=failed_node)
            await asyncio.sleep(_REMAP_SECONDS)

        if self._remapping is None or self._remapping.done():
            self._remapping = asyncio.create_task(ask_the_cluster())


def _reach(node: ClusterNode) -> Node:
    return node.name, lambda: _connection(node.connection_class, node.connection_kwargs)
