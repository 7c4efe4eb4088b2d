"""The connection to Redis, and the one place where its failures become `Unavailable`."""

import asyncio
import logging
import time
from collections.abc import Callable, Coroutine, Iterable, Iterator, Sequence
from enum import Enum, auto
from functools import partial
from itertools import chain
from typing import Any, Final, TypeVar
from urllib.parse import urlsplit

from redis.exceptions import AskError, MovedError, NoScriptError, ReadOnlyError

from milligan_server.store import keys
from milligan_server.store.nodes import Cluster, Node, OneNode
from milligan_server.store.pipeline import FAILURES, Answer, Pipeline
from milligan_server.store.script import Script
from milligan_server.store.survey import Survey
from milligan_server.store.wire import Argument, Command

__all__ = ["FAILURES", "Argument", "Database", "Lane", "Script", "Unavailable", "describe"]

log = logging.getLogger(__name__)

_Item = TypeVar("_Item")

_COMPLAINT_SECONDS: Final = 10.0
_FENCE_MS: Final = 10_000


class Lane(Enum):
    """Each has a connection of its own to each node, so that none queues behind another."""

    MOVES = auto()
    UPKEEP = auto()
    """A process's own housekeeping, which no player is shown and no replica is awaited for."""
    OTHER = auto()


class Unavailable(Exception):
    """Redis did not confirm the call. It may or may not have taken effect."""


_DESPITE_FULL_MEMORY: Final = Script(__package__, "despite_full_memory")
# Without these marks, no server could start on a full Redis and no restore could empty it.
_MARKS: Final = (
    keys.FORMAT,
    keys.SERVER_ID,
    keys.RESTORING,
    keys.KEPT_THROUGH_RESTORE,
    keys.MIGRATION,
    keys.BANNED,
    keys.FORGOTTEN_LATELY,
)


def describe(url: str) -> str:
    """The address without its credentials, fit for a log."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


class Database:
    """No call that may have run is sent twice from here: only the caller knows if that is safe."""

    def __init__(self, url: str, *, replicas: int | None = 0) -> None:
        """With `replicas=None`, each primary's own are waited for, as they come and go."""
        self.url = url
        self.address = describe(url)
        self.clustered = "+cluster" in urlsplit(url).scheme
        self.errors = 0
        self.log_failures = False
        self.replicas = replicas
        self._nodes = Cluster(url.replace("+cluster", "", 1)) if self.clustered else OneNode(url)
        self.client = self._nodes.client
        """For what is not about one key: subscribing, scanning, asking a node about itself."""
        self.primaries = self._nodes.primaries
        self.survey = Survey(self._nodes, replicas)
        self._pipelines: dict[tuple[str, Lane], Pipeline] = {}
        self._recoveries: set[asyncio.Task[Any]] = set()
        self._complained_at = -_COMPLAINT_SECONDS

    async def close(self) -> None:
        for pipeline in list(self._pipelines.values()):
            await pipeline.close()
        for task in self._recoveries:
            task.cancel()
        await self._nodes.close()

    def groups(self, items: Iterable[_Item], shard: Callable[[_Item], int]) -> list[list[_Item]]:
        """Split items into as few lists as one script each may touch."""
        groups: dict[int, list[_Item]] = {}
        for item in items:
            groups.setdefault(shard(item) if self.clustered else 0, []).append(item)
        return list(groups.values())

    async def call(
        self, command: str, key: str, *arguments: Argument, lane: Lane = Lane.OTHER
    ) -> Any:
        if command in ("SET", "SADD") and key in _MARKS:
            return await self.run(_DESPITE_FULL_MEMORY, [key], command, *arguments, lane=lane)
        reply = await self._send(lane, key, (command, key, *arguments))
        shape: Any = self.client.response_callbacks.get(command)
        return shape(reply) if shape else reply

    async def run(
        self,
        script: Script,
        key_names: Sequence[str],
        *arguments: Argument,
        lane: Lane = Lane.OTHER,
    ) -> Any:
        first, tail = key_names[0], (len(key_names), *key_names, *arguments)
        try:
            return await self._send(lane, first, ("EVALSHA", script.sha, *tail))
        except NoScriptError:
            return await self._send(lane, first, ("EVAL", script.source, *tail))

    def run_then(
        self,
        then: Answer,
        script: Script,
        key_names: Sequence[str],
        *arguments: Argument,
        lane: Lane,
    ) -> None:
        """`run` for the path of a move: it takes no task unless something goes wrong."""
        name = ""

        def answer(reply: Any) -> None:
            if not isinstance(reply, FAILURES):
                then(reply)
            elif isinstance(reply, NoScriptError | AskError):  # Nothing was run.
                self._answer_later(then, self.run(script, key_names, *arguments, lane=lane))
            else:
                self._answer_later(then, self._failed(name, reply))

        try:
            name, _ = node = self._nodes.node_of(key_names[0])
            command = ("EVALSHA", script.sha, len(key_names), *key_names, *arguments)
            self._pipeline(node, lane).send_now(command, answer)
        except FAILURES as error:
            answer(error)

    def _answer_later(self, then: Answer, work: Coroutine[Any, Any, Any]) -> None:
        def answer(task: asyncio.Task[Any]) -> None:
            self._recoveries.discard(task)
            if not task.cancelled():
                then(task.exception() or task.result())

        self._recoveries.add(task := asyncio.create_task(work))
        task.add_done_callback(answer)

    async def _send(self, lane: Lane, key: str, command: Command) -> Any:
        name = ""
        try:
            await self._nodes.require_map()
            name, _ = node = self._nodes.node_of(key)
            try:
                return await self._pipeline(node, lane).send(command)
            except AskError as redirection:  # The slot has moved, or is moving. Nothing was run.
                pipeline = self._pipeline(await self._nodes.redirected(redirection), lane)
                if not isinstance(redirection, MovedError):
                    pipeline.send(("ASKING",)).cancel()
                return await pipeline.send(command)
        except NoScriptError:
            raise
        except FAILURES as error:
            raise await self._failed(name, error) from error

    async def _failed(self, node: str, error: Exception) -> Unavailable:
        if isinstance(error, ReadOnlyError):
            for pipeline in self._pipelines.values():
                pipeline.redial()
        await self._nodes.note_failure(node, error)
        cause = str(error) or "Redis is not answering."
        self._complain(cause)
        return Unavailable(cause)

    def _pipeline(self, node: Node, lane: Lane) -> Pipeline:
        name, new_connection = node
        if (pipeline := self._pipelines.get((name, lane))) is None:
            replicated = lane is not Lane.UPKEEP
            pipeline = self._pipelines[name, lane] = Pipeline(
                new_connection(),
                questions=partial(self.survey.questions, name, replicated=replicated),
                conclude=partial(self.survey.conclude, name, replicated=replicated),
                fences=partial(self._fences, name),
            )
        return pipeline

    def _fences(self, node: str) -> Iterator[Command]:
        for tag in chain(self._nodes.tags_on(node), [keys.META]):
            yield "EVAL", _DESPITE_FULL_MEMORY.source, 1, f"{tag}:probe", "SET", 1, "PX", _FENCE_MS

    def _complain(self, cause: str) -> None:
        self.errors += 1
        if self.log_failures and time.monotonic() - self._complained_at >= _COMPLAINT_SECONDS:
            self._complained_at = time.monotonic()
            log.warning("Redis at %s failed: %s", self.address, cause)
