"""A player's presence on a server, which outlasts any one connection.

After a break it greets the server with the same token, enters the same room and sends the
unacknowledged moves again. Requests made meanwhile wait.
"""

import asyncio
import logging
import random
import ssl
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Final

from msgspec.structs import replace

from milligan_client.address import Address
from milligan_client.connection import Connection
from milligan_client.dial import OPEN_SECONDS
from milligan_client.errors import MilliganError, Refused, Unreachable
from milligan_client.events import Disconnected, Event, Reconnected
from milligan_client.mirror import Mirror
from milligan_client.moves import RETRY_SECONDS, TRY_AGAIN, MoveQueue
from milligan_protocol import messages, requests
from milligan_protocol.vocabulary import ErrorCode, LeftReason, Phase

_BACK_OFF: Final = (0.0, 0.1, 0.25, 0.5, 1.0, 2.0, 3.0)
_STEADY_SECONDS: Final = 1.0
_CLOCK_CHECK_SECONDS: Final = 15.0
_REJOIN_SECONDS: Final = 15.0
_WHY_LEFT: Final[dict[str, str]] = {
    LeftReason.LEFT: "You left the room.",
    LeftReason.REMOVED: "The host removed you from the room.",
    LeftReason.BANNED: "You have been banned from this server.",
}

_log: Final = logging.getLogger("milligan_client")


class Session:
    def __init__(
        self, address: Address, hello: requests.Hello, tls: ssl.SSLContext | None, patience: float
    ) -> None:
        self.address = address
        self.mirror = Mirror()
        self.moves = MoveQueue(self._announce)
        self.listeners: list[Callable[[Event], None]] = []
        self.welcome: messages.Welcome | None = None
        self.server_id: str | None = None
        self.online = False
        self.watching = False
        self.spectating: str | None = None
        self.exclusion: Refused | None = None
        """Why the session is no longer in the room that it was last in."""
        self._hello = hello
        self._tls = tls
        self._patience = patience
        self._connection: Connection | None = None
        self._reconnector: asyncio.Task[None] | None = None
        self._changed = asyncio.Event()
        self._closed: MilliganError | None = Unreachable("The client is not open.")
        self._clock_offset = time.time() - time.monotonic()

    @property
    def now(self) -> int:
        return round((time.monotonic() + self._clock_offset) * 1000)

    async def open(self) -> None:
        connection = await self._greet()
        self._closed = None
        self._go_online(connection)
        self._reconnector = asyncio.create_task(self._stay_connected(connection))

    async def close(self) -> None:
        self._mark_closed(Unreachable("The client has been closed."))
        if self._reconnector:
            self._reconnector.cancel()
            await asyncio.wait([self._reconnector])
        if self._connection:
            await self._connection.close()

    async def wait_until(self, condition: Callable[[], object]) -> None:
        while not condition():
            self.require_open()
            await self._changed.wait()

    def require_open(self) -> None:
        if self._closed:
            raise self._closed

    async def ask(self, request: requests.Request) -> messages.AnyMessage:
        """Send a request until it is answered, or patience runs out."""
        failure: MilliganError = Unreachable(f"{self.address} did not answer in time.")
        deadline = time.monotonic() + self._patience
        with suppress(TimeoutError):
            async with asyncio.timeout(self._patience):
                while True:
                    await self.wait_until(lambda: self.online)
                    assert self._connection
                    try:
                        return await self._connection.ask(request)
                    except Unreachable as error:
                        failure, pause = error, RETRY_SECONDS
                    except Refused as error:
                        failure, pause = error, _retry_delay(error) or RETRY_SECONDS
                        if error.code not in TRY_AGAIN or time.monotonic() + pause > deadline:
                            raise
                    await asyncio.sleep(pause)
        raise failure

    async def _greet(self) -> Connection:
        connection = self._connection = await Connection.open(
            self.address, self._tls, self._receive
        )
        try:
            async with asyncio.timeout(OPEN_SECONDS):
                await self._sync_clock(connection, self._hello)
        except BaseException as error:
            connection.abort()
            if isinstance(error, TimeoutError):
                raise Unreachable(f"{self.address} did not answer our greeting.") from None
            raise
        self.server_id = connection.server_id
        return connection

    async def _sync_clock(self, connection: Connection, request: requests.Request) -> None:
        sent = time.monotonic()
        answer = await connection.ask(request)
        took = time.monotonic() - sent
        if not isinstance(answer, messages.Welcome | messages.Pong):
            raise Unreachable(f"What answers at {self.address} is not a Milligan server.")
        # A pong that queued behind a slow request says little about the clock.
        if took < 1 or isinstance(answer, messages.Welcome):
            self._clock_offset = answer.now / 1000 - (sent + took / 2)

    async def _stay_connected(self, connection: Connection) -> None:
        failures = 0
        while True:
            since = time.monotonic()
            reason = await self._until_it_ends(connection)
            self.online = False
            self.moves.connect(None)
            # A server that accepts and then hangs up must not be hammered.
            if time.monotonic() - since > _STEADY_SECONDS:
                failures = 0
            asked_to_wait = 0.0
            while not self.online:
                pause = _BACK_OFF[min(failures, len(_BACK_OFF) - 1)] * random.uniform(0.7, 1)
                pause = max(pause, asked_to_wait)
                failures += 1
                self._announce(Disconnected(reason, pause))
                await asyncio.sleep(pause)
                try:
                    connection = await self._greet()
                    await self._reenter(connection)
                except (Refused, Unreachable) as error:
                    reason = str(error)
                    asked_to_wait = _retry_delay(error)
                    if isinstance(error, Refused) and error.code not in TRY_AGAIN:
                        self._mark_closed(error)
                        self._announce(Disconnected(reason, None))
                        return
                else:
                    self._go_online(connection)
                    self._announce(Reconnected())

    async def _until_it_ends(self, connection: Connection) -> str:
        while not (await asyncio.wait([connection.ended], timeout=_CLOCK_CHECK_SECONDS))[0]:
            with suppress(MilliganError):
                await self._sync_clock(connection, requests.Ping())
        return connection.ended.result()

    async def _reenter(self, connection: Connection) -> None:
        if self.mirror.room is None:
            return
        code = self.mirror.room.code
        request = requests.Watch(code) if self.watching else requests.Join(code, resume=True)
        try:
            async with asyncio.timeout(_REJOIN_SECONDS):
                await connection.ask(request)
        except TimeoutError:
            connection.abort()
            raise Unreachable(f"{self.address} did not answer in time.") from None
        except Refused as error:
            if error.code in TRY_AGAIN:
                connection.abort()
                raise
            if error.code != ErrorCode.REPLACED:  # `_receive` has dealt with that.
                removed = error.code == ErrorCode.FORBIDDEN
                self._receive(messages.Left(LeftReason.REMOVED if removed else LeftReason.CLOSED))
        else:
            if self.spectating:
                connection.send(requests.Spectate(self.spectating))

    def _go_online(self, connection: Connection) -> None:
        self.online = True
        self.moves.connect(connection.send)

    def _receive(self, message: messages.AnyMessage) -> None:
        before, board = self.mirror.room, self.mirror.board
        self.mirror.apply(message)
        match message:
            case messages.Welcome():
                self.welcome = message
                # Codes are good once, and a reconnect must not undo another device's rename.
                self._hello = replace(
                    self._hello,
                    token=message.token,
                    name=message.name,
                    link=None,
                    once=None,
                    invite=None,
                    rename=False,
                )
            case messages.Ack():
                self.moves.acknowledged(message)
            case messages.Board() if message is self.mirror.board:
                self.moves.board_arrived(message, replacing=board)
            case messages.Room() if before is None or before.race != message.race:
                self.exclusion = self.spectating = None
                self.moves.abandon(Refused(ErrorCode.WRONG_PHASE, "That race is over."))
            case messages.Room(phase=Phase.LOBBY | Phase.COUNTDOWN):  # Perhaps after a failover.
                self.spectating = None
                self.moves.abandon(Refused(ErrorCode.WRONG_PHASE, "That race has not started."))
            case messages.Left():
                why = _WHY_LEFT.get(message.reason, "The room has been closed.")
                self._exclude(Refused(ErrorCode.WRONG_PHASE, why))
            case messages.Error(code=ErrorCode.REPLACED):
                self._exclude(Refused(message.code, message.message))
            case messages.Error():
                if self.moves.refused(message) and self._connection:
                    self._connection.abort()  # Entering the room again brings the true board.
        self._announce(message)

    def _exclude(self, why: Refused) -> None:
        self.exclusion = why
        self.mirror.clear()
        self.moves.abandon(why)

    def _mark_closed(self, why: MilliganError) -> None:
        self._closed = self._closed or why
        self.online = False
        self.moves.connect(None)
        self.moves.abandon(why)
        self._wake()

    def _announce(self, event: Event) -> None:
        for listener in tuple(self.listeners):
            try:
                listener(event)
            except Exception:
                _log.exception("A listener failed.")
        self._wake()

    def _wake(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()


def _retry_delay(error: MilliganError) -> float:
    return (error.retry_ms or 0) / 1000 if isinstance(error, Refused) else 0
