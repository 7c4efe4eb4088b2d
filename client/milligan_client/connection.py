"""One WebSocket, from its opening to its end. It pairs answers with requests and no more."""

import asyncio
import itertools
import ssl
from collections.abc import Callable
from typing import Final, Self

from msgspec.structs import replace
from websockets.asyncio.client import ClientConnection
from websockets.exceptions import ConnectionClosed

from milligan_client.address import Address
from milligan_client.dial import dial, server_id
from milligan_client.errors import Refused, Unreachable
from milligan_protocol import limits
from milligan_protocol.codec import DecodeError, decode_message, encode
from milligan_protocol.messages import AnyMessage, Error
from milligan_protocol.requests import Request
from milligan_protocol.text import printable
from milligan_protocol.vocabulary import ErrorCode

_RESTARTING: Final = 1012

# Shared by all connections, so that an old answer can never pass for a new one.
_refs: Final = itertools.count(1)


class Connection:
    def __init__(self, websocket: ClientConnection, receive: Callable[[AnyMessage], None]) -> None:
        self._websocket = websocket
        self.server_id = server_id(websocket)
        self._receive = receive
        self._outbox: asyncio.Queue[bytes] = asyncio.Queue()
        self._answers: dict[int, asyncio.Future[AnyMessage | None]] = {}
        self._writer = asyncio.create_task(self._write())
        self.ended = asyncio.create_task(self._read())
        """Gives the reason once the connection has ended."""

    @classmethod
    async def open(
        cls, address: Address, tls: ssl.SSLContext | None, receive: Callable[[AnyMessage], None]
    ) -> Self:
        return cls(await dial(address, tls), receive)

    def send(self, request: Request) -> int:
        """Queue a request, and return the `ref` that its answer will carry."""
        ref = next(_refs)
        try:
            frame = encode(replace(request, ref=ref))
        except UnicodeEncodeError:
            raise Refused(ErrorCode.BAD_MESSAGE, "That is not valid text.") from None
        if len(frame) > limits.CLIENT_FRAME_BYTES:
            raise Refused(ErrorCode.BAD_MESSAGE, "That is too long to send to a server.")
        self._outbox.put_nowait(frame)
        return ref

    async def ask(self, request: Request) -> AnyMessage:
        if self.ended.done():
            raise Unreachable(self.ended.result())
        ref = self.send(request)
        self._answers[ref] = asyncio.get_running_loop().create_future()
        try:
            answer = await self._answers[ref]
        finally:
            del self._answers[ref]
        if answer is None:
            raise Unreachable(self.ended.result())
        if isinstance(answer, Error):
            raise Refused(answer.code, answer.message, answer.retry_ms, answer.reason)
        return answer

    async def close(self) -> None:
        await self._websocket.close()
        await asyncio.wait([self.ended, self._writer])

    def abort(self) -> None:
        self._websocket.transport.abort()

    async def _write(self) -> None:
        try:
            while True:
                await self._websocket.send(await self._outbox.get())
        except ConnectionClosed:
            return  # The reader reports it.

    async def _read(self) -> str:
        try:
            while True:
                if message := decode_message(await self._websocket.recv(decode=False)):
                    self._receive(message)
                    self._answer(message.ref, message)
        except ConnectionClosed as closed:
            if closed.rcvd and closed.rcvd.code == _RESTARTING:
                return "The server is restarting."
            why = (
                f" ({printable(closed.rcvd.reason)})" if closed.rcvd and closed.rcvd.reason else ""
            )
            return f"The connection to the server was lost{why}."
        except DecodeError as error:
            return printable(str(error))
        finally:
            self.abort()
            self._writer.cancel()
            for ref in self._answers:
                self._answer(ref, None)

    def _answer(self, ref: int | None, message: AnyMessage | None) -> None:
        if ref in self._answers and not self._answers[ref].done():
            self._answers[ref].set_result(message)
