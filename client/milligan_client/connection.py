"""One WebSocket, from its opening to its end. It pairs answers with requests and no more."""

import asyncio
import itertools
import logging
import os
import socket
import ssl
from collections.abc import Callable
from typing import Final, Self

from msgspec.structs import replace
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, InvalidStatus, WebSocketException

from milligan_client.address import Address
from milligan_client.errors import Refused, Unreachable
from milligan_protocol import limits
from milligan_protocol.codec import DecodeError, decode_message, encode
from milligan_protocol.messages import AnyMessage, Error
from milligan_protocol.requests import Request
from milligan_protocol.text import printable
from milligan_protocol.vocabulary import ErrorCode

OPEN_SECONDS: Final = 10
_KEEPALIVE_SECONDS: Final = 5
_RESTARTING: Final = 1012

# At debug level websockets logs whole frames, and a greeting holds the token and password.
_frame_log: Final = logging.getLogger("milligan_client.frames")
_frame_log.setLevel(logging.CRITICAL)

# Shared by all connections, so that an old answer can never pass for a new one.
_refs: Final = itertools.count(1)


class _ConnectDirectly(connect):
    def process_redirect(self, exc: Exception) -> Exception:
        """Follow no redirect: a token goes only to the address that it belongs to."""
        return exc


class Connection:
    def __init__(self, websocket: ClientConnection, receive: Callable[[AnyMessage], None]) -> None:
        self._websocket = websocket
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
        try:
            websocket = await _ConnectDirectly(
                address.websocket_url,
                ssl=(tls or ssl.create_default_context()) if address.tls else None,
                proxy=None if address.is_loopback or address.is_on_home_network else True,
                compression=None,
                max_size=limits.RACE_FILE_BYTES + 1024,
                open_timeout=OPEN_SECONDS,
                ping_interval=_KEEPALIVE_SECONDS,
                ping_timeout=2 * _KEEPALIVE_SECONDS,
                close_timeout=1,
                logger=_frame_log,
            )
        except (OSError, EOFError, ImportError, WebSocketException) as error:
            raise Unreachable(
                f"Cannot reach {address}: {printable(_cause(error, address))}."
            ) from error
        return cls(websocket, receive)

    def send(self, request: Request) -> int:
        """Queue a request, and return the `ref` that its answer will carry."""
        ref = next(_refs)
        frame = encode(replace(request, ref=ref))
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
            raise Refused(answer.code, answer.message, answer.retry_ms)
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


def _cause(error: Exception, address: Address) -> str:
    match error:
        case ssl.SSLCertVerificationError():
            return f"its TLS certificate is not trusted ({error.verify_message.rstrip('.')})"
        case ssl.SSLError() | ConnectionResetError() if address.tls:
            return (
                "the TLS handshake failed; if it is a plain server, write its address with http://"
            )
        case socket.gaierror():
            return "no host of that name was found"
        case TimeoutError():
            return "it did not answer in time"
        case OSError(errno=int(number)):
            return os.strerror(number).lower()
        case InvalidStatus(response=response):
            if places := response.headers.get_all("Location"):
                return f"it redirects to {places[0]}; use that address if you trust it"
            return f"it answered HTTP {response.status_code} {response.reason_phrase}"
        case OSError() if str(error).startswith("Multiple exceptions"):
            return "none of its addresses took the connection"
        case ImportError():
            return str(error)
    return "what answers there is not a Milligan server"
