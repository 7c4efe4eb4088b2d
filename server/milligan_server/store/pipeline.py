"""One connection to one Redis node, shared by many callers.

Whatever is asked while Redis is answering goes out together next. So a lone command waits for
nothing, and a crowd of them share one send, one write to disk and one `WAIT`.
"""

import asyncio
import contextlib
import math
from collections.abc import Awaitable, Callable, Iterator, Sequence
from time import monotonic
from typing import Any, Final, cast

import hiredis
from redis.asyncio.connection import AbstractConnection
from redis.exceptions import AskError, RedisClusterException, RedisError, ResponseError

Argument = str | bytes | int
Command = tuple[Argument, ...]
RoundTrip = Callable[[Sequence[Command]], Awaitable[list[Any]]]

FAILURES: Final = (RedisError, RedisClusterException, OSError)
REPLY_SECONDS: Final = 2.5

_WAIT_MS: Final = 1500
_SURVEY_SECONDS: Final = 0.1
_LARGEST_BATCH: Final = 256
# After a timeout, calls fail at once for this long, so that a queue of them does not wait in turn.
_PAUSE_SECONDS: Final = 0.5

# redis-py's own packer is in Python, and costs more than the rest of a call.
_pack: Final = cast(Callable[[Command], bytes], hiredis.pack_command)


class TooFewReplicas(RedisError):
    def __init__(self, found: int, wanted: int) -> None:
        super().__init__(f"{found} of the {wanted} replicas required confirmed a write")


class Pipeline:
    """No reply is passed on until the node's replicas hold all that it could have seen.

    `survey` says how many replicas that is, or raises if the node must not be used. It is taken on
    each new connection, and again before a batch whenever it is a tenth of a second old.

    `WAIT` covers only a connection's own writes. So a batch ends with one of the `fences`: a
    small write, which the replicas get after whatever the batch read.
    """

    def __init__(
        self,
        connection: AbstractConnection,
        *,
        survey: Callable[[RoundTrip], Awaitable[int]],
        fences: Callable[[], Iterator[Command]],
    ) -> None:
        self._connection = connection
        self._survey = survey
        self._surveyed_at = -math.inf
        self._replicas = 0
        self._fences = fences
        self._waiting: list[tuple[bytes, asyncio.Future[Any]]] = []
        self._task: asyncio.Task[None] | None = None
        self._paused_until = 0.0
        self._redial = False

    def send(self, command: Command) -> asyncio.Future[Any]:
        """The reply, or one of `FAILURES`. The command is never sent twice."""
        if self._paused_until and monotonic() < self._paused_until:
            raise TimeoutError
        loop = asyncio.get_running_loop()
        reply = loop.create_future()
        self._waiting.append((_pack(command), reply))
        if self._task is None:
            self._task = loop.create_task(self._work())
        return reply

    def redial(self) -> None:
        """Connect afresh before the next batch: the address may lead somewhere else by now."""
        self._redial = True

    async def close(self) -> None:
        if task := self._task:
            task.cancel()
            await asyncio.wait([task])
        await self._connection.disconnect(nowait=True)

    async def _work(self) -> None:
        waiting = self._waiting
        try:
            while waiting:
                batch = waiting[:_LARGEST_BATCH]
                try:
                    replies = await self._exchange([command for command, _ in batch])
                except Exception as error:  # Those who queued behind it would fare no better.
                    batch, replies = waiting[:], [error] * len(waiting)
                    self._redial = True
                    if isinstance(error, TimeoutError):
                        self._paused_until = monotonic() + _PAUSE_SECONDS
                del waiting[: len(batch)]
                for (_, future), reply in zip(batch, replies, strict=True):
                    _settle(future, reply)
        finally:
            self._task = None
            while waiting:
                _settle(waiting.pop()[1], ConnectionAbortedError("The store has been closed."))

    async def _exchange(self, commands: list[bytes]) -> Sequence[Any]:
        async with asyncio.timeout(REPLY_SECONDS) as limit:
            if self._redial or not await self._is_sound():
                self._redial, self._surveyed_at = False, -math.inf
                await self._connection.disconnect(nowait=True)
            if (now := monotonic()) - self._surveyed_at > _SURVEY_SECONDS:
                self._replicas = await self._survey(lambda asked: self._ask([*map(_pack, asked)]))
                self._surveyed_at = now
            if not self._replicas:
                return await self._ask(commands)
            limit.reschedule(cast(float, limit.when()) + _WAIT_MS / 1000)
            fences, wait = self._fences(), _pack(("WAIT", self._replicas, _WAIT_MS))
            replies = await self._ask([*commands, _pack(next(fences)), wait])
            if isinstance(replies[-2], AskError) and (other := next(fences, None)):
                replies[-2:] = await self._ask([_pack(other), wait])  # Its slot is moving.
            return self._confirmed(replies)

    async def _ask(self, commands: list[bytes]) -> list[Any]:
        connection, replies = self._connection, []
        await connection.send_packed_command(b"".join(commands), check_health=False)
        for _ in commands:
            try:
                replies.append(await connection.read_response())
            except ResponseError as error:
                replies.append(error)
        return replies

    async def _is_sound(self) -> bool:
        """False if Redis has closed the connection while it was idle."""
        with contextlib.suppress(*FAILURES):
            return self._connection.is_connected and not await self._connection.can_read()
        return False

    def _confirmed(self, replies: list[Any]) -> list[Any]:
        *replies, fenced, copies = replies
        if failure := next(
            (each for each in (fenced, copies) if isinstance(each, Exception)), None
        ):
            self._redial = True  # The node may have become a replica.
            # Wrapped, since a bare MOVED or NOSCRIPT would have the command sent again.
            cause = RedisError(f"Replication could not be confirmed: {failure}")
        elif copies < self._replicas:
            cause = TooFewReplicas(copies, self._replicas)
        else:
            return replies
        return [reply if isinstance(reply, Exception) else cause for reply in replies]


def _settle(future: asyncio.Future[Any], reply: object) -> None:
    if future.done():  # Its caller was cancelled.
        return
    if isinstance(reply, Exception):
        future.set_exception(reply)
    else:
        future.set_result(reply)
