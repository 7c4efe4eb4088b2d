"""One client: frames in, typed requests to its session, messages out."""

import asyncio
import ipaddress
from http import HTTPStatus
from typing import TYPE_CHECKING, Final

from websockets.frames import CloseCode
from websockets.http11 import Request

from milligan_protocol import codec, messages
from milligan_protocol.codec import DecodeError
from milligan_protocol.requests import PROTOCOL_VERSION
from milligan_protocol.vocabulary import ErrorCode
from milligan_server.gateway import limits
from milligan_server.gateway.frames import frame
from milligan_server.gateway.routes import text_response
from milligan_server.gateway.websocket import WebSocket
from milligan_server.service.errors import error_for
from milligan_server.service.handlers import HANDLERS
from milligan_server.service.peer import Broadcast, Budget, Peer
from milligan_server.service.session import Session

if TYPE_CHECKING:
    from milligan_server.gateway.gateway import Gateway

_LONGEST_BACKLOG: Final = 256
_UNKNOWN_ADDRESS: Final = ipaddress.IPv4Address(0)


class Connection(WebSocket, Peer):
    __slots__ = (
        "_allowance",
        "_backlogged",
        "_gateway",
        "_hello_timer",
        "_json",
        "_malformed",
        "_message_tokens",
        "_throttled",
        "session",
    )

    def __init__(self, gateway: "Gateway") -> None:
        super().__init__(gateway.inbox, gateway.outbox)
        self.session = Session(gateway.services, self, HANDLERS)
        self._gateway = gateway
        self._json = False
        self._malformed = 0
        self._backlogged = self._throttled = False
        self._allowance: limits.Allowance | None = None
        self._message_tokens = limits.Bucket(limits.MESSAGES) if gateway.allowances else None
        self._hello_timer: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        self._gateway.connections.add(self)
        loop = asyncio.get_running_loop()
        self._hello_timer = loop.call_later(limits.HELLO_SECONDS, self._require_hello)
        address = self._peer_address()
        if not limits.is_trusted(address, self._gateway.trusted_proxies):
            self._admit(address)

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._gateway.connections.discard(self)
        if self._hello_timer:
            self._hello_timer.cancel()
        if self._allowance:
            self._allowance.connections -= 1
        self.session.close()

    def on_request(self, request: Request) -> None:
        gateway = self._gateway
        if self._allowance is None:
            forwarded = request.headers.get_all("X-Forwarded-For")
            self._admit(
                limits.client_address(self._peer_address(), forwarded, gateway.trusted_proxies)
            )
        if self.transport.is_closing():
            return
        if "websocket" in map(str.lower, request.headers.get_all("Upgrade")):
            self._json = self.upgrade(request, codec.JSON_SUBPROTOCOL)
        else:
            self.hold_input()
            gateway.services.tasks.spawn(self._serve_http(request))

    def on_message(self, data: bytes | bytearray, *, text: bool) -> None:
        session, tokens, too_fast = self.session, self._message_tokens, None
        if tokens is not None and (too_fast := tokens.refusal()) is None:
            tokens.tokens -= 1
        try:
            if text != self._json:
                wanted = "JSON text" if self._json else "binary msgpack"
                raise DecodeError(f"This connection takes {wanted} frames.")
            request = codec.decode_json_request(data) if text else codec.decode_request(data)
        except DecodeError as error:
            self._refuse_malformed(error)
        else:
            self._malformed = 0
            if too_fast:
                session.defer(error_for(request, too_fast))
            else:
                session.receive(request)
        if too_fast:
            self._throttle()
        if session.backlog > _LONGEST_BACKLOG and not self._backlogged:
            self._backlogged = True
            self.hold_input()
            session.when_idle(self._caught_up)

    def send(self, message: messages.Message) -> None:
        self.write(self._frame(message))

    def relay(self, broadcast: Broadcast) -> None:
        data = broadcast.frames.get(self._json)
        if data is None:
            data = broadcast.frames[self._json] = self._frame(broadcast.message)
        self.write(data)

    def check(self, budget: Budget) -> None:
        if self._allowance and (refusal := self._allowance.bucket(budget).refusal()):
            raise refusal

    def charge(self, budget: Budget, amount: float = 1) -> None:
        if self._allowance:
            bucket = self._allowance.bucket(budget)
            bucket.tokens = bucket.refill() - amount

    def _frame(self, message: messages.Message) -> bytes:
        if self._json:
            return frame(codec.encode_json(message), text=True)
        return frame(codec.encode(message), text=False)

    def _peer_address(self) -> limits.Address:
        peer = self.transport.get_extra_info("peername")
        return (peer and limits.parse_address(peer[0])) or _UNKNOWN_ADDRESS

    def _admit(self, address: limits.Address) -> None:
        if self._gateway.allowances is None:
            return
        self._allowance = self._gateway.allowances.of(address)
        self._allowance.connections += 1
        if self._allowance.connections > limits.CONNECTIONS_FOR_AN_ADDRESS:
            self._gateway.services.meters.refusals[ErrorCode.RATE_LIMITED] += 1
            reason = "Too many connections are open from your address."
            self.respond(text_response(HTTPStatus.TOO_MANY_REQUESTS, reason))

    async def _serve_http(self, request: Request) -> None:
        self.respond(await self._gateway.routes.answer(request))

    def _require_hello(self) -> None:
        self._hello_timer = None
        if self.session.identity is None:
            reason = f"Say hello within {limits.HELLO_SECONDS:g} seconds of connecting."
            self.send(messages.Error(ErrorCode.HELLO_FIRST, reason))
            self.close(CloseCode.POLICY_VIOLATION, reason)

    def _refuse_malformed(self, error: DecodeError) -> None:
        versions = [PROTOCOL_VERSION] if error.code == ErrorCode.UNSUPPORTED_VERSION else None
        self.session.defer(
            messages.Error(error.code, str(error), error.seq, versions=versions, ref=error.ref)
        )
        if error.seq is None:  # A refused move never counts against a client.
            self._malformed += 1
            if self._malformed == limits.MALFORMED_FRAMES:
                self.session.defer(self._give_up)

    async def _give_up(self) -> None:
        self.close(CloseCode.POLICY_VIOLATION, "Too many malformed frames.")

    def _throttle(self) -> None:
        """Stop reading for a while, or refusing a flood would cost as much as serving it."""
        if not self._throttled:
            self._throttled = True
            self.hold_input()
            asyncio.get_running_loop().call_later(limits.THROTTLE_SECONDS, self._unthrottle)

    def _unthrottle(self) -> None:
        self._throttled = False
        self.release_input()

    def _caught_up(self) -> None:
        self._backlogged = False
        self.release_input()
