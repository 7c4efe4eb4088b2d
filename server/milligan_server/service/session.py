"""One connection's requests, taking effect in the order sent.

A move that fits the cached run goes straight to the store, even behind others still on their way.
Anything else waits in the inbox until no move is in flight, and is then handled alone.
"""

import logging
import secrets
from collections import deque
from collections.abc import Awaitable, Callable, Mapping
from typing import TYPE_CHECKING, Any

from msgspec import Struct
from msgspec.structs import replace

from milligan_protocol import messages, requests
from milligan_protocol.vocabulary import ErrorCode, PlayerKind
from milligan_server.race import lifecycle
from milligan_server.race.model import Actor, Link
from milligan_server.race.refusal import Refusal
from milligan_server.service import moves
from milligan_server.service.errors import error_for, outage
from milligan_server.service.member import Member
from milligan_server.service.peer import Peer
from milligan_server.store.database import Unavailable

if TYPE_CHECKING:
    from milligan_server.service.services import Services

log = logging.getLogger(__name__)

Handler = Callable[["Session", Any], Awaitable[None]]
Job = requests.Request | messages.Error | Callable[[], Awaitable[None]]


class Identity(Struct, frozen=True, gc=False):
    player: str
    name: str
    kind: PlayerKind


class Session:
    __slots__ = (
        "_handlers",
        "_inbox",
        "_on_idle",
        "_setbacks",
        "_working",
        "identity",
        "in_flight",
        "member",
        "peer",
        "replaced",
        "services",
        "wants_legal",
    )

    def __init__(
        self, services: "Services", peer: Peer, handlers: Mapping[type[requests.Request], Handler]
    ) -> None:
        self.services = services
        self.peer = peer
        self.identity: Identity | None = None
        self.wants_legal = False
        self.member: Member | None = None
        self.replaced = False
        self.in_flight = 0
        self._handlers = handlers
        self._inbox: deque[Job] | None = None  # An empty deque weighs more than the rest together.
        self._setbacks: list[Job] | None = None
        self._working = False
        self._on_idle: Callable[[], None] | None = None

    # Called by the connection.

    @property
    def backlog(self) -> int:
        return self.in_flight + self._working + (len(self._inbox) if self._inbox else 0)

    def receive(self, request: requests.Request) -> None:
        if self._working or self._inbox or not self._play_at_once(request):
            self.defer(request)

    def defer(self, job: Job) -> None:
        if self._inbox is None:
            self._inbox = deque()
        self._inbox.append(job)
        self._resume()

    def when_idle(self, callback: Callable[[], None]) -> None:
        """Call back once, when the backlog is next empty."""
        self._on_idle = callback

    def close(self) -> None:
        """The connection has gone. What it had already asked for still takes effect."""

        async def leave_room() -> None:
            self.disconnect()

        self.defer(leave_room)

    # Called by the path of a move.

    def landed(self, setback: Job | None = None) -> None:
        """A move is no longer in flight. A `setback` is handled before anything else."""
        self.in_flight -= 1
        if setback is not None:
            self._setbacks = [*(self._setbacks or ()), setback]
        if self.in_flight:
            return
        if self._setbacks:
            self._inbox = deque([*self._setbacks, *(self._inbox or ())])
            self._setbacks = None
        if self._inbox or self._on_idle:
            self._resume()

    @property
    def has_setbacks(self) -> bool:
        return self._setbacks is not None

    # Called by handlers.

    @property
    def me(self) -> Identity:
        assert self.identity is not None, "only `hello` is handled before the greeting"
        return self.identity

    def new_actor(self) -> Actor:
        store = self.services.store
        link = Link(secrets.token_hex(6), store.leases.process, store.clock.now())
        return Actor(self.me.player, self.me.name, self.me.kind, link)

    def require_member(self) -> Member:
        if self.member:
            return self.member
        if self.replaced:
            raise lifecycle.replaced()
        raise Refusal(ErrorCode.WRONG_PHASE, "You are not in a room.")

    def answer(self, request: requests.Request, message: messages.Message) -> None:
        self.peer.send(replace(message, ref=request.ref))

    def confirm(self, request: requests.Request) -> None:
        """Answer a request whose only other effect is a broadcast."""
        if request.ref is not None:
            self.peer.send(messages.Ok(ref=request.ref))

    def attach(self, member: Member) -> None:
        """Move to another room, or take a new place in this one."""
        self.services.hub.acquire(member.channel.code)
        if self.member and self.member.actor.link.id == member.actor.link.id:
            self.detach()
        self.disconnect()
        self.member, self.replaced = member, False
        member.channel.add(member)
        self.services.hub.announce(member.channel)

    def detach(self) -> None:
        """Stop following the room, which already knows."""
        if member := self.member:
            self.member = None
            member.spectate(None)
            member.channel.listeners.remove(member)
            self.services.hub.release(member.channel)

    def disconnect(self) -> None:
        """Stop following the room, and tell it."""
        if member := self.member:
            self.detach()
            self.services.report_disconnect(member.channel.code, member.actor)

    def _play_at_once(self, job: Job) -> bool:
        return type(job) is requests.Move and moves.play_if_simple(self, job)

    def _resume(self) -> None:
        if self._working or self.in_flight:
            return
        if self._inbox:
            self._working = True
            self.services.tasks.spawn(self._work(self._inbox))
            return
        self._inbox = None
        if callback := self._on_idle:
            self._on_idle = None
            callback()

    async def _work(self, inbox: deque[Job]) -> None:
        try:
            while inbox:
                if self._play_at_once(inbox[0]):
                    inbox.popleft()
                elif self.in_flight:
                    break
                else:
                    await self._do(inbox.popleft())
        finally:
            self._working = False
            self._resume()

    async def _do(self, job: Job) -> None:
        if isinstance(job, messages.Error):
            self._send_error(job)
        elif isinstance(job, requests.Request):
            await self.peer.drained()
            await self._handle(job)
        else:
            await job()

    async def _handle(self, request: requests.Request) -> None:
        try:
            if self.identity is None and type(request) is not requests.Hello:
                raise Refusal(ErrorCode.HELLO_FIRST, "Say hello before anything else.")
            await self._handlers[type(request)](self, request)
        except Refusal as refusal:
            self._send_error(error_for(request, refusal))
        except Unavailable:
            self._send_error(error_for(request, outage()))
        except Exception:
            log.exception("Failed to handle %s", type(request).__name__)
            failure = Refusal(ErrorCode.UNAVAILABLE, "The server hit a fault; its log has more.")
            self._send_error(error_for(request, failure))

    def _send_error(self, error: messages.Error) -> None:
        self.services.meters.refusals[error.code] += 1
        self.peer.send(error)
