"""What a primary is asked before it is trusted: whose data it holds, and which replicas it has.

Both answers are kept on the primary itself, so a process that has just started knows as much as
one that saw a replica leave.
"""

import logging
import math
from collections.abc import Callable
from time import monotonic
from typing import Any, Final

from redis.exceptions import RedisError

from milligan_server.store import keys
from milligan_server.store.nodes import Cluster, OneNode
from milligan_server.store.script import Script
from milligan_server.store.wire import Command

log = logging.getLogger(__name__)

COUNT_REPLICAS: Final = Script(__package__, "count_replicas")
REPLICA_PATIENCE_MS: Final = 30_000

_COMPLAINT_SECONDS: Final = 60
_MARKED: Final = {keys.META, *keys.SHARD_TAGS}


class StoreGone(RedisError):
    """The node no longer holds the data that this server started on."""


class Survey:
    def __init__(self, nodes: OneNode | Cluster, replicas: int | None) -> None:
        self._nodes = nodes
        self._replicas = replicas
        self._wanted: dict[str, int] = {}
        self._complained_at = -math.inf
        self._store_id: bytes | None = None
        self._advice: Callable[[str], str] = str

    def expect(self, store_id: str, *, advice: Callable[[str], str]) -> None:
        """From now on, refuse any node that lacks this mark. `advice` says what to do then."""
        self._store_id, self._advice = store_id.encode(), advice

    def home_of(self, node: str) -> str:
        return next(self._nodes.tags_on(node), keys.META)

    def questions(self, node: str, *, replicated: bool) -> list[Command]:
        home = self.home_of(node)
        mark = [keys.store_id(home)] if self._store_id and home in _MARKED else []
        asked: list[Command] = [("GET", key) for key in mark]
        if replicated and self._replicas is None:
            names = keys.replicas(home), *mark
            asked.append(
                ("EVAL", COUNT_REPLICAS.source, len(names), *names, REPLICA_PATIENCE_MS, 0)
            )
        return asked

    def conclude(self, node: str, replies: list[Any], *, replicated: bool) -> int:
        """How many replicas a batch must wait for. A node that will not say keeps its count."""
        for reply in replies:
            if isinstance(reply, list):
                self._note(node, wanted=reply[0])
            elif reply != self._store_id and not isinstance(reply, Exception):
                self._complain()
                raise StoreGone("This server's data is gone from it.")
        if not replicated:
            return 0
        return self._wanted.get(node, 0) if self._replicas is None else self._replicas

    def _complain(self) -> None:
        if self._store_id and monotonic() - self._complained_at > _COMPLAINT_SECONDS:
            self._complained_at = monotonic()
            advice = self._advice(self._store_id.decode())
            log.error("The data is gone from Redis, so nobody is served. %s", advice)

    def _note(self, node: str, wanted: int) -> None:
        before, self._wanted[node] = self._wanted.get(node, 0), wanted
        primary = f"Redis at {node}" if node else "Redis"
        if wanted > before:
            log.info("Writes to %s now wait for its replicas: %d.", primary, wanted)
        elif wanted < before:
            log.warning(
                "A replica of %s has been gone for %d s, or has been promoted. "
                "Writes no longer wait for it; they wait for %d.",
                primary,
                REPLICA_PATIENCE_MS // 1000,
                wanted,
            )
