"""One socket to Redis, with one question out at a time.

redis-py dials it and signs in. From then on replies go from hiredis straight to a callback, because
redis-py's tasks, streams and timers cost more than all the rest of a move.
"""

import asyncio
from collections.abc import Callable
from time import monotonic
from typing import Any, Final, cast

import hiredis
from redis.asyncio.connection import AbstractConnection, DefaultParser
from redis.exceptions import InvalidResponse, RedisError, ResponseError

Argument = str | bytes | int
Command = tuple[Argument, ...]
Replies = list[Any] | Exception
"""One for each command, or why the connection is of no more use."""

pack: Final = cast(Callable[[Command], bytes], hiredis.pack_command)
_INCOMPLETE: Final = object()


class Wire(asyncio.Protocol):
    def __init__(self, transport: asyncio.Transport) -> None:
        self._loop = asyncio.get_running_loop()
        self._transport = transport
        self._reader = hiredis.Reader(
            protocolError=InvalidResponse,
            replyError=DefaultParser.parse_error,
            notEnoughData=_INCOMPLETE,
        )
        self._then: Callable[[Replies], None] | None = None
        self._replies: list[Any] = []
        self._expected = 0
        self._deadline = 0.0
        self._timer: asyncio.TimerHandle | None = None
        transport.set_protocol(self)

    @classmethod
    async def dial(cls, connection: AbstractConnection) -> "Wire":
        await connection.disconnect(nowait=True)
        await connection.connect_check_health(check_health=False)
        assert connection._writer is not None  # redis-py has no public way to its socket.
        return cls(cast(asyncio.Transport, connection._writer.transport))

    @property
    def is_open(self) -> bool:
        return not self._transport.is_closing()

    def ask(self, commands: list[bytes], then: Callable[[Replies], None], deadline: float) -> None:
        """Send packed commands, and call `then` once, by the deadline."""
        self._then, self._replies, self._expected = then, [], len(commands)
        self._deadline = deadline
        if not self.is_open:
            self._loop.call_soon(self.connection_lost, None)
            return
        self._transport.write(b"".join(commands))
        if self._timer is None:  # One timer serves many questions.
            self._timer = self._loop.call_later(deadline - monotonic(), self._check_deadline)

    def fail(self, error: Exception) -> None:
        if self._timer:
            self._timer.cancel()
        self._transport.abort()
        self._answer(error)

    def data_received(self, data: bytes) -> None:
        self._reader.feed(data)
        try:
            while (reply := self._reader.gets()) is not _INCOMPLETE:
                if isinstance(reply, Exception) and not isinstance(reply, ResponseError):
                    raise reply  # It is about the connection: Redis is loading, say.
                self._replies.append(reply)
            if len(self._replies) > self._expected:
                raise InvalidResponse("Redis answered more than it was asked.")
        except RedisError as error:
            self.fail(error)
        else:
            if len(self._replies) == self._expected:
                self._answer(self._replies)

    def connection_lost(self, exc: Exception | None) -> None:
        self.fail(exc or ConnectionResetError("Redis closed the connection."))

    def _answer(self, replies: Replies) -> None:
        then, self._then = self._then, None
        self._replies, self._expected = [], 0
        if then:
            then(replies)

    def _check_deadline(self) -> None:
        self._timer = None
        if self._then and (left := self._deadline - monotonic()) > 0:
            self._timer = self._loop.call_later(left, self._check_deadline)
        elif self._then:
            self.fail(TimeoutError())
