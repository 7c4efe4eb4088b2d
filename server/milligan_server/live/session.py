"""One connection as handlers see it: who it is, which room it is in, and how to answer it."""

import asyncio
import secrets
from collections.abc import Callable, Coroutine
from typing import Any, Final

from msgspec import Struct
from msgspec.structs import replace

from milligan_protocol import messages, requests
from milligan_protocol.vocabulary import ErrorCode, PlayerKind
from milligan_server.live.directory import Directory
from milligan_server.live.hub import Hub
from milligan_server.live.inbox import Inbox, Item
from milligan_server.live.member import Member
from milligan_server.live.moves import Moves
from milligan_server.live.peer import Peer
from milligan_server.live.rooms import no_such_room
from milligan_server.room import permits, results, seating, views
from milligan_server.room.model import Actor, Room, State, Visit
from milligan_server.room.refusal import Refusal
from milligan_server.store.database import Unavailable
from milligan_server.store.receipts import Receipt

# How long a `ping` or a dismissal keeps its turn. Clients take a long silence for a dead socket.
_PATIENCE_SECONDS: Final = 1.0


class Identity(Struct, frozen=True, kw_only=True, gc=False):
    player: str
    name: str
    kind: PlayerKind
    wants_legal: bool
    prefers_sprints: bool
    instance: str
    token_hash: str
    """Also the player's id, unless the token was issued to a further device of theirs."""


class Session:
    __slots__ = (
        "_barred",
        "_directory",
        "_hub",
        "_member",
        "_moves",
        "_serve",
        "identity",
        "inbox",
        "peer",
        "receipt",
    )

    def __init__(
        self,
        peer: Peer,
        hub: Hub,
        moves: Moves,
        directory: Directory["Session"],
        serve: Callable[["Session", requests.Request | messages.Error], Coroutine[Any, Any, None]],
    ) -> None:
        self.peer = peer
        self.inbox = Inbox(self, hub.tasks)
        self.identity: Identity | None = None
        self.receipt: Receipt | None = None
        """Of the request that is being handled, if it carries `once`."""
        self._barred = False
        self._hub = hub
        self._moves = moves
        self._directory = directory
        self._serve = serve
        self._member: Member | None = None

    # Called by the connection and its inbox.

    def receive(self, request: requests.Request) -> None:
        if type(request) is not requests.Ping or self._barred:
            self.inbox.receive(request)
        elif self.inbox.backlog or self.identity is None:
            asyncio.get_running_loop().call_later(_PATIENCE_SECONDS, self._hurry, request)
            self.inbox.defer(request)
        else:  # Every client pings all the time, so this is spared a task.
            self.pong(request)

    def close(self) -> None:
        """The connection has gone. What it had already asked for still takes effect."""

        async def sign_off() -> None:
            if self.member and self.member.run:
                self._hub.parked.park(self.member.run)
            self._disconnect()
            if self.identity:
                self._directory.remove(self.identity.player, self)

        self.inbox.defer(sign_off)

    def play_at_once(self, item: Item) -> bool:
        member = self._member
        if type(item) is not requests.Move or member is None or not member.present or self._barred:
            return False
        return self._moves.play_at_once(member, item)

    async def handle(self, item: Item) -> None:
        if callable(item):
            await item()
        elif not self._barred:
            await self._serve(self, item)

    # Called by handlers.

    @property
    def me(self) -> Identity:
        assert self.identity is not None, "only `hello` is handled before the greeting"
        return self.identity

    @property
    def member(self) -> Member | None:
        return self._member if self._member and self._member.present else None

    def identify(self, identity: Identity) -> None:
        self.identity = identity
        self._directory.add(identity.player, self)

    def dismiss(self, notice: messages.Error) -> None:
        """Take no more requests, and close once the one in hand, if it is quick, is answered."""

        async def close() -> None:
            self.peer.dismiss(notice)

        self._barred = True
        self.inbox.defer(close)
        asyncio.get_running_loop().call_later(_PATIENCE_SECONDS, self.peer.dismiss, notice)

    def answer(self, request: requests.Request, message: messages.Message) -> None:
        self.peer.send(replace(message, ref=request.ref))

    def pong(self, request: requests.Ping) -> None:
        self.peer.send(messages.Pong(self._hub.store.clock.now(), ref=request.ref))

    def confirm(self, request: requests.Request) -> None:
        """Answer a request whose only other effect is a broadcast."""
        if request.ref is not None:
            self.peer.send(messages.Ok(ref=request.ref))

    def require_member(self) -> Member:
        if member := self.member:
            return member
        if self._member and self._member.replaced:
            raise permits.replaced()
        raise Refusal(ErrorCode.WRONG_PHASE, "You are not in a room.")

    async def require(self, permit: permits.Permit) -> Room:
        """Refuse now what `change_room` would refuse later, before any costly work is done."""
        member, hub = self.require_member(), self._hub
        code = member.channel.code
        if (state := await hub.rooms.tick(code)) is None:
            raise no_such_room(code)
        await hub.store.receipts.refuse_repeat(self.receipt, code)
        permits.require(state, member.actor, permit)
        return state.room

    async def change_room(self, transition: Callable[[State, Actor], Room]) -> Room:
        """Carry out the request that is being handled. A request may do this once."""
        return await self.require_member().change(transition, self.receipt)

    async def introduce(self) -> dict[str, PlayerKind]:
        """Make the player's name known, and return a roster of one for a room to be opened."""
        await self._hub.players.introduce(self.me.player, self.me.name, self.peer)
        return {self.me.player: self.me.kind}

    async def enter(
        self,
        request: requests.Request,
        code: str,
        way_in: Callable[[State, Actor], Room] = seating.join,
    ) -> None:
        """Take a place in a room, and answer with it. A refusal leaves the session where it was."""
        hub, old, watching = self._hub, self.member, way_in is seating.watch
        # Entering again keeps the visit: a lost reply must not make a connection replace itself.
        again = old if old and (old.channel.code, old.watching) == (code, watching) else None
        actor = again.actor if again else self._new_actor()

        def transition(state: State) -> Room:
            nonlocal actor
            actor = replace(actor, visit=replace(actor.visit, since=state.now))
            return way_in(state, actor)

        await self.introduce()
        with hub.following(code) as channel:
            try:
                await hub.rooms.change(code, transition)
            except Unavailable:
                if not again:
                    hub.disconnects.report(code, actor)
                raise
            if (state := channel.state(hub.store.clock.now())) is None:
                raise no_such_room(code)
            if again:
                again.detach()
            self._disconnect()
            member = self._member = Member(
                hub, code, actor, self.peer, self.inbox, watching=watching
            )
        self.answer(request, views.room(state))
        await member.reconcile()
        for message in results.outcome(state):
            self.peer.send(message)

    def _new_actor(self) -> Actor:
        store = self._hub.store
        me = self.me
        visit = Visit(secrets.token_hex(6), store.leases.process, store.clock.now(), me.instance)
        return Actor(me.player, me.name, me.kind, visit, me.wants_legal)

    def _disconnect(self) -> None:
        if member := self.member:
            member.detach()
            self._hub.disconnects.report(member.channel.code, member.actor)

    def _hurry(self, ping: requests.Ping) -> None:
        if self.inbox.withdraw(ping):
            self._hub.tasks.spawn(self._serve(self, ping))
