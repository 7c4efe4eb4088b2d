"""A WebSocket over an asyncio transport, on websockets' sans-I/O core. It needs no task.

Both directions are bounded. Input is parsed a slice at a time, and only while nobody is holding it
back; a client that will not read its output is dropped.
"""

import asyncio
import contextlib
import logging
from typing import Final, cast

from websockets.frames import CloseCode, Frame, Opcode
from websockets.http11 import Request, Response
from websockets.protocol import State
from websockets.server import ServerProtocol
from websockets.typing import Subprotocol

from milligan_protocol import limits
from milligan_server.gateway import frames
from milligan_server.gateway.batching import Inbox, Outbox

_SLICE_BYTES: Final = 4096
_LARGEST_REQUEST_BYTES: Final = 32 * 1024
_LARGEST_SEND_BYTES: Final = 16 * 1024
_UNREAD_BYTES: Final = 256 * 1024
_CLOSE_SECONDS: Final = 2.0

# At debug level websockets logs whole frames, passwords included.
_SILENT: Final = logging.Logger(__name__, logging.CRITICAL)


class WebSocket(asyncio.Protocol):
    """Subclasses answer `on_request` with `respond` or `upgrade`, then get `on_message`."""

    __slots__ = (
        "_fragments",
        "_holds",
        "_in_parser",
        "_inbox",
        "_outbox",
        "_request_bytes",
        "_unparsed",
        "_unread",
        "_unsent",
        "_writable",
        "_ws",
        "is_open",
        "quiet_checks",
        "transport",
    )

    transport: asyncio.Transport

    def __init__(self, inbox: Inbox, outbox: Outbox) -> None:
        self.is_open = False
        self.quiet_checks = 0
        self._inbox = inbox
        self._outbox = outbox
        self._unsent = b""
        self._ws = ServerProtocol(max_size=limits.CLIENT_FRAME_BYTES, logger=_SILENT)
        self._request_bytes = 0
        self._fragments: Frame | None = None
        self._unparsed = b""
        self._in_parser = 0  # Bytes that websockets holds of a frame that is not yet whole.
        self._holds = 0
        self._unread = 0
        self._writable: asyncio.Event | None = None

    def on_request(self, request: Request) -> None:
        raise NotImplementedError

    def on_message(self, data: bytes | bytearray, *, text: bool) -> None:
        raise NotImplementedError

    def respond(self, response: Response) -> None:
        """Send a plain HTTP response, and close."""
        if not self.transport.is_closing():
            self.transport.write(response.serialize())
            self.transport.close()

    def upgrade(self, request: Request, subprotocol: str) -> bool:
        """Finish the handshake. True if the client asked for `subprotocol`."""
        offered = Subprotocol(subprotocol)
        handshake = ServerProtocol(
            select_subprotocol=lambda _, asked: offered if offered in asked else None,
            logger=_SILENT,
        )
        response = handshake.accept(request)
        if response.status_code != 101:
            self.respond(response)
            return False
        self.transport.write(response.serialize())
        # A fresh parser, because the first would keep the request's headers for good.
        self._ws = ServerProtocol(
            state=State.OPEN, max_size=limits.CLIENT_FRAME_BYTES, logger=_SILENT
        )
        self.is_open, self._in_parser = True, 0
        return handshake.subprotocol == offered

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
        self.read()
        self.is_open = False
        self._unparsed = b""
        self._ws.receive_eof()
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
        self.quiet_checks = 0
        was_waiting = bool(self._unparsed)
        self._unparsed += data
        if not self.is_open or len(self._unparsed) > _SLICE_BYTES:
            self.read()
        elif not was_waiting:
            self._inbox.add(self)

    def read(self) -> None:
        if self._holds or not self._unparsed:
            return
        data, self._unparsed = self._unparsed, b""
        between_messages = self.is_open and not self._in_parser and self._fragments is None
        if between_messages and (payload := frames.lone_payload(data)) is not None:
            self.on_message(payload, text=data[0] == frames.WHOLE_TEXT)
        else:
            self._parse(data)

    def _parse(self, data: bytes) -> None:
        if len(data) > _SLICE_BYTES:  # Let other connections have a turn before the rest.
            data, self._unparsed = data[:_SLICE_BYTES], data[_SLICE_BYTES:]
            self.hold_input()
            asyncio.get_running_loop().call_soon(self.release_input)
        ws = self._ws
        ws.receive_data(data)
        self._in_parser += len(data)
        for event in ws.events_received():
            if isinstance(event, Frame):
                self._in_parser -= frames.least_size(event)
                self._on_frame(event)
            elif isinstance(event, Request):
                self.on_request(event)
        if not self.is_open:
            self._request_bytes += len(data)
            if self._request_bytes > _LARGEST_REQUEST_BYTES:
                self.abort()
        if self._ws.writes:
            self._send_control_frames()

    def _on_frame(self, event: Frame) -> None:
        if event.opcode is Opcode.CONT and self._fragments:
            first = self._fragments
            event = Frame(first.opcode, bytes(first.data) + event.data, event.fin)
            self._fragments = None
        if event.opcode is Opcode.BINARY or event.opcode is Opcode.TEXT:
            if not event.fin:
                self._fragments = event
            elif self.is_open:
                self.on_message(cast(bytes, event.data), text=event.opcode is Opcode.TEXT)

    def _send_control_frames(self) -> None:
        self.flush()
        for data in self._ws.data_to_send():
            if self.transport.is_closing():
                break
            if data:
                self.transport.write(data)
            else:
                with contextlib.suppress(OSError):  # The client may not have waited for it.
                    self.transport.write_eof()
        if self._ws.state is not State.OPEN:
            self.is_open = False
            asyncio.get_running_loop().call_later(_CLOSE_SECONDS, self.abort)
