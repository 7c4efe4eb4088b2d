"""A WebSocket over an asyncio transport, on websockets' sans-I/O core. It needs no task.

Both directions are bounded. Input is parsed a frame at a time, and only while nobody is holding it
back; a client that will not read its output is dropped.
"""

import asyncio
import contextlib
import logging
import re
from collections.abc import Sequence
from typing import Final, cast

from websockets import http11
from websockets.frames import CloseCode, Frame, Opcode
from websockets.http11 import Request, Response
from websockets.protocol import State
from websockets.server import ServerProtocol
from websockets.typing import Subprotocol

from milligan_protocol import limits
from milligan_protocol.codec import JSON_SUBPROTOCOL
from milligan_server.gateway import frames
from milligan_server.gateway.bad_requests import START_BYTES, refusal
from milligan_server.gateway.outbox import Outbox

_SLICE_BYTES: Final = 4096
_FRAMES_AT_ONCE: Final = 64
_LARGEST_REQUEST_BYTES: Final = 32 * 1024
_LARGEST_IGNORED_BYTES: Final = 16 * 1024 * 1024
_LARGEST_SEND_BYTES: Final = 16 * 1024
_UNREAD_BYTES: Final = 256 * 1024
_CLOSE_SECONDS: Final = 2.0
_ABSOLUTE_TARGET: Final = re.compile(r"https?://([^/?#]*)/?(.*)", re.IGNORECASE)

# A busy site's cookies come in one line, longer than the 8 KiB that websockets allows.
http11.MAX_LINE_LENGTH = _LARGEST_REQUEST_BYTES

# At debug level websockets logs whole frames, passwords included.
_SILENT: Final = logging.Logger(__name__, logging.CRITICAL)


class _Parser(ServerProtocol):
    def __init__(self, state: State) -> None:
        super().__init__(state=state, max_size=limits.CLIENT_FRAME_BYTES, logger=_SILENT)

    def select_subprotocol(self, subprotocols: Sequence[Subprotocol]) -> Subprotocol | None:
        return next((asked for asked in subprotocols if asked == JSON_SUBPROTOCOL), None)

    def release(self) -> None:
        """Break the cycle with its coroutine, so that it need not wait for a collection."""
        self.parser.close()


class WebSocket(asyncio.Protocol):
    """Subclasses answer `on_request` with `respond` or `upgrade`, then get `on_message`."""

    __slots__ = (
        "_fragments",
        "_holds",
        "_mid_frame",
        "_outbox",
        "_parser",
        "_refused",
        "_request_bytes",
        "_request_start",
        "_unparsed",
        "_unread",
        "_unsent",
        "_writable",
        "is_open",
        "quiet_checks",
        "transport",
    )

    transport: asyncio.Transport

    def __init__(self, outbox: Outbox) -> None:
        self.is_open = False
        self.quiet_checks = 0
        self._outbox = outbox
        self._unsent = b""
        self._parser: _Parser | None = _Parser(State.CONNECTING)
        self._request_bytes = 0
        self._request_start: bytes | None = b""  # None once the request is whole.
        self._refused = False
        self._fragments: Frame | None = None
        self._unparsed = b""
        self._mid_frame = False
        self._holds = 0
        self._unread = 0
        self._writable: asyncio.Event | None = None

    @property
    def _ws(self) -> _Parser:
        """Made when needed: it weighs 2 KiB, and most clients send no frame that takes one."""
        if self._parser is None:
            self._parser = _Parser(State.OPEN)
        return self._parser

    def on_request(self, request: Request) -> None:
        raise NotImplementedError

    def on_frame(self) -> None:
        """Called before a frame of any kind is handled. A hold takes effect after that frame."""
        raise NotImplementedError

    def on_message(self, data: bytes | bytearray, *, text: bool) -> None:
        raise NotImplementedError

    def respond(self, response: Response) -> None:
        """Send a plain HTTP response, and close."""
        if not self.transport.is_closing():
            self.transport.write(response.serialize())
            self.transport.close()

    def upgrade(self, request: Request, headers: dict[str, str]) -> bool:
        """Finish the handshake. True if the client asked for JSON."""
        handshake = self._ws
        response = handshake.accept(request)
        if response.status_code != 101:
            response.headers["Sec-WebSocket-Version"] = "13"
            self.respond(response)
            return False
        response.headers.update(headers)
        self.transport.write(response.serialize())
        self._parser = None  # It would keep the request's headers for good.
        handshake.release()
        self.is_open = True
        return handshake.subprotocol is not None

    def write(self, data: bytes) -> None:
        if not self.is_open:
            return
        if self._writable is not None:
            self._unread += len(data)
            if self._unread > _UNREAD_BYTES:
                self.abort()
                return
        if not self._unsent:
            self._outbox.add(self)
        self._unsent += data
        if len(self._unsent) > _LARGEST_SEND_BYTES:
            self.flush()

    def flush(self) -> None:
        data, self._unsent = self._unsent, b""
        if data and not self.transport.is_closing():
            self.transport.write(data)

    async def drained(self) -> None:
        if self._writable is not None:
            await self._writable.wait()

    def ping(self) -> None:
        self.write(Frame(Opcode.PING, b"").serialize(mask=False))

    def close(self, code: CloseCode, reason: str) -> None:
        if not self.is_open:
            self.abort()
            return
        self._ws.send_close(code, reason)
        self._send_control_frames()

    def abort(self) -> None:
        self.is_open = False
        self.transport.abort()

    def hold_input(self) -> None:
        """Parse nothing more until a matching `release_input`."""
        self._holds += 1
        if self._holds == 1 and not self.transport.is_closing():
            self.transport.pause_reading()

    def release_input(self) -> None:
        self._holds -= 1
        if self._holds or self.transport.is_closing():
            return
        self.transport.resume_reading()
        self.read()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)

    def connection_lost(self, exc: Exception | None) -> None:
        # Handle what the client sent just before it closed, up to one slice.
        self._holds, self._unparsed = 0, self._unparsed[:_SLICE_BYTES]
        self.read(_SLICE_BYTES)
        self.is_open = False
        self._unparsed = b""
        if self._parser:
            self._parser.release()
        if self._writable is not None:
            self._writable.set()

    def pause_writing(self) -> None:
        self._writable = asyncio.Event()
        self.hold_input()

    def resume_writing(self) -> None:
        if writable := self._writable:
            self._writable, self._unread = None, 0
            writable.set()
            self.release_input()

    def data_received(self, data: bytes) -> None:
        if self._refused:
            self._count_unwanted(data)
            return
        self.quiet_checks = 0
        if self._mid_frame:  # Charge for each piece, or dribbling a frame would be free.
            self._mid_frame = False
            self.on_frame()
        self._unparsed += data
        self.read()

    def read(self, most: int = _FRAMES_AT_ONCE) -> None:
        while self._unparsed and not self._holds:
            if not most:  # Let other connections have a turn before the rest.
                self.hold_input()
                asyncio.get_running_loop().call_soon(self.release_input)
            elif not self.is_open:
                most = 0
                self._parse(self._take(_SLICE_BYTES))
            elif (size := frames.first_size(self._unparsed)) <= len(self._unparsed):
                most -= 1
                self._read_frame(self._take(size))
            else:
                self._mid_frame = True
                return

    def _take(self, size: int) -> bytes:
        data, self._unparsed = self._unparsed[:size], self._unparsed[size:]
        return data

    def _read_frame(self, data: bytes) -> None:
        self.quiet_checks = 0
        self.on_frame()
        if self._fragments is None and (payload := frames.payload_of(data)) is not None:
            self._deliver(payload, text=data[0] == frames.WHOLE_TEXT)
        else:
            self._parse(data)

    def _parse(self, data: bytes) -> None:
        ws = self._ws
        ws.receive_data(data)
        for event in ws.events_received():
            if isinstance(event, Frame):
                self._assemble(event)
            elif isinstance(event, Request):
                self._request_start = None
                self.on_request(_in_origin_form(event))
        if self._request_start is not None:
            self._request_start = (self._request_start + data)[:START_BYTES]
            self._request_bytes += len(data)
            if ws.handshake_exc or self._request_bytes > _LARGEST_REQUEST_BYTES:
                self._refuse(refusal(self._request_start, ws.handshake_exc))
            return
        if not self.is_open:
            self._count_unwanted(data)
        if ws.writes and ws.state is not State.CONNECTING:
            self._send_control_frames()

    def _count_unwanted(self, data: bytes) -> None:
        self._request_bytes += len(data)
        most = _LARGEST_IGNORED_BYTES if self._refused else _LARGEST_REQUEST_BYTES
        if self._request_bytes > most:
            self.abort()

    def _refuse(self, answer: bytes) -> None:
        """Answer a client that may still be sending. To close now would lose it the answer."""
        self._refused, self._unparsed = True, b""
        if not self.transport.is_closing():
            self.transport.write(answer)
            self._write_eof()
            asyncio.get_running_loop().call_later(_CLOSE_SECONDS, self.abort)

    def _assemble(self, event: Frame) -> None:
        if event.opcode is Opcode.CONT and self._fragments:
            first = self._fragments
            event = Frame(first.opcode, bytes(first.data) + event.data, event.fin)
            self._fragments = None
        if event.opcode is Opcode.BINARY or event.opcode is Opcode.TEXT:
            if not event.fin:
                self._fragments = event
            elif self.is_open:
                self._deliver(cast(bytes, event.data), text=event.opcode is Opcode.TEXT)

    def _deliver(self, message: bytes, *, text: bool) -> None:
        if text:
            try:
                message.decode()
            except UnicodeDecodeError:
                self._ws.fail(CloseCode.INVALID_DATA, "A text frame must be UTF-8.")
                self._send_control_frames()
                return
        self.on_message(message, text=text)

    def _write_eof(self) -> None:
        with contextlib.suppress(OSError):  # The client may not have waited for it.
            self.transport.write_eof()

    def _send_control_frames(self) -> None:
        self.flush()
        for data in self._ws.data_to_send():
            if self.transport.is_closing():
                break
            if data:
                self.transport.write(data)
            else:
                self._write_eof()
        if self._ws.state is not State.OPEN:
            self.is_open = False
            asyncio.get_running_loop().call_later(_CLOSE_SECONDS, self.abort)


def _in_origin_form(request: Request) -> Request:
    """A target may be a whole URL, whose host then overrides `Host` (RFC 9112, 3.2.2)."""
    if absolute := _ABSOLUTE_TARGET.fullmatch(request.path):
        if "Host" in request.headers:
            del request.headers["Host"]
        request.headers.set_insecure("Host", absolute[1])
        request.path = f"/{absolute[2]}"
    return request
