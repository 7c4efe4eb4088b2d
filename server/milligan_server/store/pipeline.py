"""One connection to one Redis node, shared by many callers.

Whatever is asked while Redis is answering goes out together next. So a lone command waits for
nothing, and a crowd of them share one send, one write to disk and one `WAIT`.
"""

import asyncio
import contextlib
from collections.abc import Callable, Sequence
from time import monotonic
from typing import Any, Final, cast

import hiredis
from redis.asyncio.connection import AbstractConnection
from redis.exceptions import RedisClusterException, RedisError, ResponseError

Argument = str | bytes | int
Command = tuple[Argument, ...]

FAILURES: Final = (RedisError, RedisClusterException, OSError)
REPLY_SECONDS: Final = 2.5

_WAIT_MS: Final = 1500
_LARGEST_BATCH: Final = 256
# After a timeout, calls fail at once for this long, so that a queue of them does not wait in turn.
_PAUSE_SECONDS: Final = 0.5

# redis-py's own packer is in Python, and costs more than the rest of a call.
_pack: Final = cast(Callable[[Command], bytes], hiredis.pack_command)


class TooFewReplicas(RedisError):
    def __init__(self, found: int, wanted: int) -> None:
        super().__init__(f"{found} of the {wanted} replicas required confirmed a write")


class Pipeline:
    """With `replicas`, no reply is passed on until that many hold all that it could have seen.

    `WAIT` covers only a connection's own writes. So a batch ends with a `fence`, a small write in
    the slot of its first key, which the replicas get after whatever the batch read.
    """

    def __init__(
        self, connection: AbstractConnection, *, replicas: int, fence: Callable[[str], Command]
    ) -> None:
        self._connection = connection
        self._replicas = replicas
        self._fence = fence
        self._waiting: list[tuple[str, bytes, asyncio.Future[Any]]] = []
        self._task: asyncio.Task[None] | None = None
        self._paused_until = 0.0
        self._redial = False

    def send(self, key: str, command: Command) -> asyncio.Future[Any]:
        """The reply, or one of `FAILURES`. The command is never sent twice."""
        if self._paused_until and monotonic() < self._paused_until:
            raise TimeoutError
        loop = asyncio.get_running_loop()
        reply = loop.create_future()
        self._waiting.append((key, _pack(command), reply))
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
                    replies = await self._exchange(batch[0][0], [each[1] for each in batch])
                except Exception as error:  # Those who queued behind it would fare no better.
                    batch, replies = waiting[:], [error] * len(waiting)
                    self._redial = True
                    if isinstance(error, TimeoutError):
                        self._paused_until = monotonic() + _PAUSE_SECONDS
                del waiting[: len(batch)]
                for (_, _, future), reply in zip(batch, replies, strict=True):
                    _settle(future, reply)
        finally:
            self._task = None
            while waiting:
                _settle(waiting.pop()[2], ConnectionAbortedError("The store has been closed."))

    async def _exchange(self, first_key: str, commands: list[bytes]) -> Sequence[Any]:
        connection, seconds = self._connection, REPLY_SECONDS
        if self._replicas:
            commands += [_pack(self._fence(first_key)), _pack(("WAIT", self._replicas, _WAIT_MS))]
            seconds += _WAIT_MS / 1000
        replies = []
        async with asyncio.timeout(seconds):
            if self._redial or not await self._is_sound():
                self._redial = False
                await connection.disconnect(nowait=True)
            await connection.send_packed_command(b"".join(commands), check_health=False)
            for _ in commands:
                try:
                    replies.append(await connection.read_response())
                except ResponseError as error:
                    replies.append(error)
        return self._confirmed(replies) if self._replicas else replies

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
            # Not the error itself, which could be taken for leave to send a command again.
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
