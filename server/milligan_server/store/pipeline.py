"""One connection to one Redis node, shared by many callers.

Whatever is asked while Redis is answering goes out together next. So a lone command waits for
nothing, and a crowd of them share one send, one write to disk and one `WAIT`.
"""

import asyncio
import math
from collections.abc import Callable, Iterator
from functools import partial
from time import monotonic
from typing import Any, Final

from redis.asyncio.connection import AbstractConnection
from redis.exceptions import AskError, RedisClusterException, RedisError

from milligan_server.store.wire import Command, Replies, Wire, pack

Answer = Callable[[Any], None]
"""Is given a reply, or the exception that stands for one. It must not raise."""

FAILURES: Final = (RedisError, RedisClusterException, OSError)
REPLY_SECONDS: Final = 2.5

_WAIT_MS: Final = 1500
_SURVEY_SECONDS: Final = 0.1
_LARGEST_BATCH: Final = 256
# After a timeout, calls fail at once for this long, so that a queue of them does not wait in turn.
_PAUSE_SECONDS: Final = 0.5


class TooFewReplicas(RedisError):
    def __init__(self, found: int, wanted: int) -> None:
        super().__init__(f"{found} of the {wanted} replicas required confirmed a write")


class Pipeline:
    """No reply is passed on until the node's replicas hold all that it could have seen.

    From its replies to a survey's `questions`, `conclude` says how many replicas that is, or raises
    if the node must not be used. They are asked on each new connection, and again before a batch
    whenever the replies are a tenth of a second old.

    `WAIT` covers only a connection's own writes. So a batch ends with one of the `fences`: a
    small write, which the replicas get after whatever the batch read.
    """

    def __init__(
        self,
        connection: AbstractConnection,
        *,
        questions: Callable[[], list[Command]],
        conclude: Callable[[list[Any]], int],
        fences: Callable[[], Iterator[Command]],
    ) -> None:
        self._connection = connection
        self._questions = questions
        self._conclude = conclude
        self._surveyed_at = -math.inf
        self._replicas = 0
        self._fences = fences
        self._wire: Wire | None = None
        self._waiting: list[tuple[bytes, Answer]] = []
        self._busy = False
        self._deadline = 0.0
        self._dialling: asyncio.Task[None] | None = None
        self._paused_until = 0.0
        self._redial = False

    def send(self, command: Command) -> asyncio.Future[Any]:
        """The reply, or one of `FAILURES`. The command is never sent twice."""
        loop = asyncio.get_running_loop()
        reply = loop.create_future()
        if not self._waiting:  # Not at once, since others may be about to ask too.
            loop.call_soon(self._begin_batch)
        self._queue(command, partial(_settle, reply))
        return reply

    def send_now(self, command: Command, answer: Answer) -> None:
        """The same, for a caller who has no task and has gathered its own crowd."""
        self._queue(command, answer)
        self._begin_batch()

    def redial(self) -> None:
        """Connect afresh before the next batch: the address may lead somewhere else by now."""
        self._redial = True

    async def close(self) -> None:
        if task := self._dialling:
            task.cancel()
            await asyncio.wait([task])
        closed = ConnectionAbortedError("The store has been closed.")
        if self._wire:
            self._wire.fail(closed)
        self._end_batch(closed)
        await self._connection.disconnect(nowait=True)

    def _queue(self, command: Command, answer: Answer) -> None:
        if self._paused_until and monotonic() < self._paused_until:
            raise TimeoutError
        self._waiting.append((pack(command), answer))

    def _begin_batch(self) -> None:
        if self._busy or not self._waiting:
            return
        now, wire = monotonic(), None if self._redial else self._wire
        self._busy, self._deadline = True, now + REPLY_SECONDS
        if wire is None or not wire.is_open:
            self._dialling = asyncio.create_task(self._dial())
        elif now - self._surveyed_at < _SURVEY_SECONDS:
            self._send_batch(wire)
        else:
            self._survey(wire)

    async def _dial(self) -> None:
        self._redial = False
        try:
            async with asyncio.timeout(REPLY_SECONDS):
                self._wire = await Wire.dial(self._connection)
        except Exception as error:
            self._end_batch(error)
        else:
            self._survey(self._wire)

    def _survey(self, wire: Wire) -> None:
        """With no task, since on a busy server each step of one waits a whole turn of the loop."""
        began = monotonic()

        def surveyed(replies: Replies) -> None:
            try:
                if isinstance(replies, Exception):
                    raise replies
                self._replicas, self._surveyed_at = self._conclude(replies), began
            except Exception as error:
                self._end_batch(error)
            else:
                self._send_batch(wire)

        if questions := self._questions():
            wire.ask([*map(pack, questions)], surveyed, self._deadline)
        else:
            surveyed([])

    def _send_batch(self, wire: Wire) -> None:
        commands = [command for command, _ in self._waiting[:_LARGEST_BATCH]]
        if not self._replicas:
            wire.ask(commands, self._end_batch, self._deadline)
            return
        fences, wait = map(pack, self._fences()), pack(("WAIT", self._replicas, _WAIT_MS))
        deadline = self._deadline + _WAIT_MS / 1000

        def confirm(earlier: list[Any], replies: Replies) -> None:
            if isinstance(replies, Exception):
                self._end_batch(replies)
            elif isinstance(replies[-2], AskError) and (other := next(fences, None)):
                # The fence's slot is moving.
                wire.ask([other, wait], partial(confirm, earlier + replies[:-2]), deadline)
            else:
                self._end_batch(self._confirmed(earlier + replies))

        wire.ask([*commands, next(fences), wait], partial(confirm, []), deadline)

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

    def _end_batch(self, replies: Replies) -> None:
        if isinstance(replies, Exception):  # Those who queued behind it would fare no better.
            self._redial = True
            if isinstance(replies, TimeoutError):
                self._paused_until = monotonic() + _PAUSE_SECONDS
            replies = [replies] * len(self._waiting)
        batch, self._waiting = self._waiting[: len(replies)], self._waiting[len(replies) :]
        for (_, answer), reply in zip(batch, replies, strict=True):
            answer(reply)
        self._busy = False
        self._begin_batch()


def _settle(future: asyncio.Future[Any], reply: object) -> None:
    if future.done():  # Its caller was cancelled.
        return
    if isinstance(reply, Exception):
        future.set_exception(reply)
    else:
        future.set_result(reply)
