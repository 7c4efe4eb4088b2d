"""One client: frames in, typed requests to its session, messages out."""

import asyncio
import ipaddress
from collections.abc import Sequence
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Final

from websockets.frames import CloseCode
from websockets.http11 import Request

from milligan_protocol import codec, messages
from milligan_protocol.codec import DecodeError
from milligan_protocol.requests import PROTOCOL_VERSION
from milligan_protocol.vocabulary import ErrorCode
from milligan_server.gateway import limits, sharing
from milligan_server.gateway.buckets import Bucket
from milligan_server.gateway.frames import frame
from milligan_server.gateway.origins import Origins
from milligan_server.gateway.outbox import Outbox
from milligan_server.gateway.responses import text_response
from milligan_server.gateway.routes import Routes
from milligan_server.gateway.websocket import WebSocket
from milligan_server.live.errors import error_for
from milligan_server.live.kernel import Kernel
from milligan_server.live.peer import Broadcast, Budget, Peer
from milligan_server.room.refusal import Refusal
from milligan_server.workers.pool import asker

_LONGEST_BACKLOG: Final = 256
_HANDSHAKE_FRAMES: Final = 5
_DEPARTURE_FRAMES: Final = 20  # Its room is stored again, and everybody there is told.
_UNKNOWN_ADDRESS: Final = ipaddress.IPv4Address(0)


@dataclass(slots=True, kw_only=True)
class Site:
    """What all of a process's connections share."""

    kernel: Kernel
    routes: Routes
    allowances: limits.Allowances | None
    trusted_proxies: Sequence[limits.Network]
    origins: Origins | None
    connections: set["Connection"] = field(default_factory=set)
    outbox: Outbox = field(default_factory=Outbox)


class Connection(WebSocket, Peer):
    __slots__ = (
        "_allowance",
        "_awaits_first_turn",
        "_backlogged",
        "_hello_timer",
        "_json",
        "_malformed",
        "_message_tokens",
        "_own_pace",
        "_site",
        "_throttled",
        "_too_fast",
        "session",
    )

    def __init__(self, site: Site) -> None:
        super().__init__(site.outbox)
        self.session = site.kernel.open_session(self)
        self._site = site
        self._json = False
        self._malformed = 0
        self._awaits_first_turn = self._backlogged = self._throttled = False
        self._allowance: limits.Allowance | None = None
        self._message_tokens = Bucket(limits.MESSAGES)
        self._own_pace: Bucket | None = None  # Set once the WebSocket is admitted.
        self._too_fast: Refusal | None = None
        self._hello_timer: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        self._site.connections.add(self)
        loop = asyncio.get_running_loop()
        self._hello_timer = loop.call_later(limits.HELLO_SECONDS, self._require_hello)
        address = self._peer_address()
        if not limits.is_trusted(address, self._site.trusted_proxies):
            self._admit(address)

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._site.connections.discard(self)
        if self._hello_timer:
            self._hello_timer.cancel()
        if self._allowance:
            self._allowance.sockets -= 1
            self._allowance.websockets -= self._own_pace is not None
            if self.session.member:
                self._allowance.share.charge(_DEPARTURE_FRAMES)
        self.session.close()

    def on_request(self, request: Request) -> None:
        site = self._site
        if self._allowance is None:
            forwarded = request.headers.get_all("X-Forwarded-For")
            self._admit(
                limits.client_address(self._peer_address(), forwarded, site.trusted_proxies)
            )
        if self.transport.is_closing():
            return
        if "websocket" not in map(str.lower, request.headers.get_all("Upgrade")):
            self.hold_input()
            site.kernel.tasks.spawn(self._serve_http(request))
        elif site.origins and not site.origins.admit(request.headers):
            site.kernel.meters.refusals[ErrorCode.FORBIDDEN] += 1
            reason = "Pages from that site may not use this server; see --allow-origin."
            self.respond(text_response(HTTPStatus.FORBIDDEN, reason))
        elif self._admit_websocket():
            self._json = self.upgrade(request, {codec.SERVER_HEADER: site.kernel.store.server_id})

    def on_frame(self) -> None:
        if self._allowance is None or self._own_pace is None:
            return
        self._too_fast = self._message_tokens.refusal()
        if self._too_fast:
            self._throttle()
        else:
            self._message_tokens.tokens -= 1
        if not self._allowance.share.take_frame(self._own_pace):
            self._wait_for(self._allowance.share)

    def on_message(self, data: bytes | bytearray, *, text: bool) -> None:
        session, too_fast = self.session, self._too_fast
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
                session.inbox.defer(error_for(request, too_fast))
            else:
                session.receive(request)
        if session.inbox.backlog > _LONGEST_BACKLOG and not self._backlogged:
            self._backlogged = True
            self.hold_input()
            session.inbox.when_idle(self._caught_up)

    def send(self, message: messages.Message) -> None:
        self.write(self._frame(message))

    def relay(self, broadcast: Broadcast) -> None:
        data = broadcast.frames.get(self._json)
        if data is None:
            data = broadcast.frames[self._json] = self._frame(broadcast.message)
        self.write(data)

    def dismiss(self, notice: messages.Message) -> None:
        self.send(notice)
        self.close(CloseCode.POLICY_VIOLATION, "")

    async def take_turn(self) -> None:
        if self._allowance:
            asker.set(self._allowance)
            await self._allowance.share.turn()

    def check(self, budget: Budget, amount: float = 1) -> None:
        if self._allowance:
            self._allowance.check(budget, amount)

    def charge(self, budget: Budget, amount: float = 1) -> None:
        if self._allowance:
            self._allowance.charge(budget, amount)

    def _frame(self, message: messages.Message) -> bytes:
        if self._json:
            return frame(codec.encode_json(message), text=True)
        return frame(codec.encode(message), text=False)

    def _peer_address(self) -> limits.Address:
        peer = self.transport.get_extra_info("peername")
        return (peer and limits.parse_address(peer[0])) or _UNKNOWN_ADDRESS

    def _admit(self, address: limits.Address) -> None:
        if self._site.allowances is None:
            return
        self._allowance = self._site.allowances.of(address)
        self._allowance.sockets += 1
        if self._allowance.sockets > limits.SOCKETS_FOR_AN_ADDRESS:
            self._turn_away()

    def _admit_websocket(self) -> bool:
        if (allowance := self._allowance) is None:
            return True
        if allowance.websockets >= limits.CONNECTIONS_FOR_AN_ADDRESS:
            self._turn_away()
            return False
        allowance.websockets += 1
        self._own_pace = Bucket(sharing.OWN_PACE)
        allowance.share.charge(_HANDSHAKE_FRAMES)
        if allowance.share.is_spent:  # Or each new connection would bring free frames.
            self._awaits_first_turn = True
            self._wait_for(allowance.share)
        return True

    def _turn_away(self) -> None:
        self._site.kernel.meters.refusals[ErrorCode.RATE_LIMITED] += 1
        reason = "Too many connections are open from your address."
        self.respond(text_response(HTTPStatus.TOO_MANY_REQUESTS, reason))

    def _wait_for(self, share: sharing.Share) -> None:
        self.hold_input()
        share.wait(self._take_up_turn)

    def _take_up_turn(self) -> None:
        self._awaits_first_turn = False
        if own_pace := self._own_pace:  # Or a flood would earn frames while it is held back.
            own_pace.refill()
            own_pace.tokens = 0
        self.release_input()

    async def _serve_http(self, request: Request) -> None:
        self.respond(await self._site.routes.answer(request, self._peer_address()))

    def _require_hello(self) -> None:
        self._hello_timer = None
        if self.session.identity is None and self._awaits_first_turn:
            loop = asyncio.get_running_loop()
            self._hello_timer = loop.call_later(limits.HELLO_SECONDS, self._require_hello)
        elif self.session.identity is None:
            reason = f"Say hello within {limits.HELLO_SECONDS:g} seconds of connecting."
            self.send(messages.Error(ErrorCode.HELLO_FIRST, reason))
            self.close(CloseCode.POLICY_VIOLATION, reason)

    def _refuse_malformed(self, error: DecodeError) -> None:
        versions = [PROTOCOL_VERSION] if error.code == ErrorCode.UNSUPPORTED_VERSION else None
        self.session.inbox.defer(
            messages.Error(error.code, str(error), error.seq, versions=versions, ref=error.ref)
        )
        if error.seq is None:  # A refused move never counts against a client.
            self._malformed += 1
            if self._malformed == limits.MALFORMED_FRAMES:
                self.session.inbox.defer(self._give_up)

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
