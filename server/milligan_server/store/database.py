"""The connection to Redis, and the one place where its failures become `Unavailable`."""

import asyncio
import contextlib
import hashlib
import logging
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from importlib import resources
from typing import Any, Final, TypeVar
from urllib.parse import urlsplit

from redis.asyncio import Redis, RedisCluster
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import NoScriptError, ReadOnlyError, RedisClusterException, RedisError
from redis.exceptions import TimeoutError as RedisTimeoutError

from milligan_server.store import keys

log = logging.getLogger(__name__)

_Item = TypeVar("_Item")
Argument = str | bytes | int

FAILURES: Final = (RedisError, RedisClusterException, OSError)

_REPLY_SECONDS: Final = 2.5
# A call to a cluster may first ask each node in turn where the slots are.
_CLUSTER_CALL_SECONDS: Final = 4.0
# After a timeout, calls fail at once for this long, so that a queue of them does not wait in turn.
_PAUSE_SECONDS: Final = 0.5
_CONCURRENT_CALLS: Final = 32
_COMPLAINT_SECONDS: Final = 10.0
_SILENT: Final = "Redis is not answering."


class Unavailable(Exception):
    """Redis did not confirm the call. It may or may not have taken effect."""


class _Script:
    def __init__(self, name: str) -> None:
        self.source = resources.files(__package__).joinpath("scripts", f"{name}.lua").read_bytes()
        self.sha = hashlib.sha1(self.source, usedforsecurity=False).hexdigest()


_script: Final = cache(_Script)


def describe(url: str) -> str:
    """The address without its credentials, fit for a log."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


class Database:
    """No call is ever sent twice from here: only the caller knows whether that is safe."""

    def __init__(self, url: str) -> None:
        self.address = describe(url)
        self.clustered = "+cluster" in urlsplit(url).scheme
        self.errors = 0
        self.log_failures = False
        options: dict[str, Any] = {
            "protocol": 2,
            "socket_timeout": _REPLY_SECONDS,
            "socket_connect_timeout": _REPLY_SECONDS,
            "retry": Retry(NoBackoff(), 0),
            "max_connections": _CONCURRENT_CALLS + 2 * keys.SHARDS,
        }
        self.client: Redis | RedisCluster
        if self.clustered:
            plain = url.replace("+cluster", "", 1)
            self.client = RedisCluster.from_url(plain, require_full_coverage=False, **options)
        else:
            self.client = Redis.from_url(url, **options)
        # Both are kept for each node, so that a frozen one does not hold up calls to the others.
        self._turns = defaultdict[str, asyncio.Semaphore](
            lambda: asyncio.Semaphore(_CONCURRENT_CALLS)
        )
        self._paused_until: dict[str, float] = {}
        self._complained_at = -_COMPLAINT_SECONDS

    async def close(self) -> None:
        await self.client.aclose()

    def groups(self, items: Iterable[_Item], shard: Callable[[_Item], int]) -> list[list[_Item]]:
        """Split items into as few lists as one script each may touch."""
        groups: dict[int, list[_Item]] = {}
        for item in items:
            groups.setdefault(shard(item) if self.clustered else 0, []).append(item)
        return list(groups.values())

    async def call(self, command: str, key: str, *arguments: Argument) -> Any:
        async with self._turns[self._node_of(key)]:
            return await self._send(key, command, key, *arguments)

    async def run(self, script: str, key_names: Sequence[str], *arguments: Argument) -> Any:
        async with self._turns[self._node_of(key_names[0])]:
            return await self.run_at_once(script, key_names, *arguments)

    async def run_at_once(self, script: str, key_names: Sequence[str], *arguments: Argument) -> Any:
        """Skip the queue: for moves and leases, whose callers bound their own number."""
        code, first = _script(script), key_names[0]
        tail = (len(key_names), *key_names, *arguments)
        try:
            return await self._send(first, "EVALSHA", code.sha, *tail)
        except NoScriptError:
            return await self._send(first, "EVAL", code.source, *tail)

    def _node_of(self, key: str) -> str:
        if isinstance(self.client, RedisCluster):
            with contextlib.suppress(*FAILURES):
                if node := self.client.get_node_from_key(key):
                    return node.name
        return ""

    async def _send(self, key: str, *command: Argument) -> Any:
        node = self._node_of(key)
        if self._paused_until and time.monotonic() < self._paused_until.get(node, 0):
            raise Unavailable(_SILENT)
        try:
            if not self.clustered:
                return await self.client.execute_command(*command)
            async with asyncio.timeout(_CLUSTER_CALL_SECONDS):
                return await self.client.execute_command(*command)
        except NoScriptError:
            raise
        except FAILURES as error:
            if isinstance(error, RedisTimeoutError | TimeoutError):
                self._paused_until[node] = time.monotonic() + _PAUSE_SECONDS
            elif isinstance(error, ReadOnlyError):
                await self._dial_again()
            cause = str(error) or _SILENT
            self._complain(cause)
            raise Unavailable(cause) from error

    async def _dial_again(self) -> None:
        """Our Redis has become a replica; its address may by now lead to the new primary."""
        if isinstance(self.client, Redis):
            pool: Any = self.client.connection_pool
            with contextlib.suppress(*FAILURES):
                await pool.update_active_connections_for_reconnect()
                await pool.disconnect(inuse_connections=False)

    def _complain(self, cause: str) -> None:
        self.errors += 1
        if self.log_failures and time.monotonic() - self._complained_at >= _COMPLAINT_SECONDS:
            self._complained_at = time.monotonic()
            log.warning("Redis at %s failed: %s", self.address, cause)
