"""One connection's place in one room: keeping its seat, and its own board, true."""

import asyncio
from collections.abc import Callable
from typing import Final, Protocol

from milligan_protocol import messages
from milligan_protocol.vocabulary import LeftReason, Phase
from milligan_server.live.channel import Channel
from milligan_server.live.hub import Hub
from milligan_server.live.inbox import Inbox
from milligan_server.live.peer import Broadcast, Budget, Peer
from milligan_server.live.replay import LiveRun, replay_cost
from milligan_server.live.rooms import no_such_room
from milligan_server.room import permits, seating, views
from milligan_server.room.model import Actor, Post, Room, State
from milligan_server.room.people import with_arrival
from milligan_server.room.presence import Presence, presence
from milligan_server.room.refusal import Refusal
from milligan_server.room.runs import is_running
from milligan_server.store.database import Unavailable
from milligan_server.store.receipts import Receipt

_RETRY_SECONDS: Final = 1.0
_DEALT: Final = (Phase.RACING, Phase.FINISHED)


class Feed(Protocol):
    """Something more that one member is shown, and that any move may change."""

    def may_go_on(self, state: State) -> bool: ...

    async def update(self, state: State) -> messages.Message | None: ...


class Member:
    __slots__ = (
        "_companions",
        "_feed",
        "_heard_aside_at",
        "_heard_at",
        "_hub",
        "_reviewing",
        "actor",
        "channel",
        "inbox",
        "peer",
        "present",
        "replaced",
        "run",
        "shown_race",
        "shown_seq",
        "watching",
    )

    def __init__(
        self, hub: Hub, code: str, actor: Actor, peer: Peer, inbox: Inbox, *, watching: bool
    ) -> None:
        self.actor = actor
        self.peer = peer
        self.inbox = inbox
        self.watching = watching
        self.present = True
        self.replaced = False
        self.run: LiveRun | None = None
        self.shown_race: str | None = None
        """The race of which the client has been sent a board."""
        self.shown_seq = 0
        """The last move that the client has been told is stored."""
        self._hub = hub
        self._feed: Feed | None = None
        self._companions: tuple[Broadcast, ...] = ()
        self._reviewing = False
        self._heard_at = self._heard_aside_at = 0
        self.channel: Channel = hub.add(code, self)

    def detach(self) -> None:
        """Stop following the room, without telling it."""
        if self.present:
            self.present = False
            self.follow(None)
            self._hub.remove(self.channel, self)

    def state(self) -> State:
        """The room as this process last saw it."""
        return self._existing(self.channel.state(self._hub.store.clock.now()))

    async def fresh_state(self) -> State:
        return self._existing(await self._hub.rooms.load(self.channel.code))

    async def settled_state(self) -> State:
        """With whatever was due applied, such as the end of a countdown."""
        return self._existing(await self._hub.rooms.tick(self.channel.code))

    async def change(
        self, transition: Callable[[State, Actor], Room], receipt: Receipt | None = None
    ) -> Room:
        """Do something to the room as this member."""
        state = await self._hub.rooms.change(
            self.channel.code, lambda state: transition(state, self.actor), receipt=receipt
        )
        return state.room

    def has_run(self, room: Room) -> bool:
        return not self.watching and self.actor.player in room.race.racers

    async def stored_run(self, state: State) -> LiveRun:
        """The player's run, exactly as stored. Call only with no move in flight."""
        player = self.actor.player
        run = self.run or self._hub.parked.take(state.room.race.id, player)
        head = state.head(player)
        if run is None or run.race != state.room.race.id or not run.matches(head):
            run = LiveRun(state.room, player)
            if head.seq:
                await run.load(self._hub.store.rooms, up_to=head.seq)
                self.peer.charge(Budget.WORK, replay_cost(head.seq))
        self.run = run
        run.stored_seq, run.trusted = run.seq, True
        self._hub.run_changed(self.channel, run)
        return run

    def send_board(self, run: LiveRun) -> None:
        self.shown_race, self.shown_seq = run.race, run.seq
        self.peer.send(views.board(run.race, run.seq, run.game, legal=self.actor.wants_legal))

    def follow(self, feed: Feed | None) -> None:
        if self._feed is None and feed is not None:
            self.channel.followers.append(self)
        elif self._feed is not None and feed is None:
            self.channel.followers.remove(self)
        self._feed = feed

    def tell(self, broadcast: Broadcast) -> None:
        message = broadcast.message
        if isinstance(message, messages.Room) and message.phase not in _DEALT:
            self.shown_race, self.shown_seq = None, 0  # Even in one race: a failover undoes starts.
        self.peer.relay(broadcast)

    def review(self) -> None:
        """Queue `reconcile` behind the requests already received, if it has anything to do."""
        if not self._reviewing and self.present and self._needs_attention():
            self._reviewing = True
            self.inbox.defer(self.reconcile)

    async def reconcile(self) -> None:
        """Act on what the room now says about this connection."""
        self._reviewing = False
        try:
            # Events come first, and the broadcast that brings them reviews this member again.
            if self.present and not self.channel.has_events_for(self) and await self._keep_place():
                await self._update_board()
                await self._update_feed()
                self._pass_on_posts()
                self._pass_on_companions()
        except Unavailable:
            asyncio.get_running_loop().call_later(_RETRY_SECONDS, self.review)
        except Refusal:  # The room has gone, or has no place for us any more.
            self._dismiss(messages.Left(LeftReason.CLOSED))

    def _existing(self, state: State | None) -> State:
        if state is None:
            raise no_such_room(self.channel.code)
        return state

    def _needs_attention(self) -> bool:
        room = self.channel.room
        return (
            room is None
            or self._feed is not None
            or self._presence(room) is not Presence.HELD
            or self._board_is_wrong(room)
            or self._lacks_a_name(room)
            or self._companions is not self.channel.companions
            or bool(room.posts and self._new_posts())
        )

    def _presence(self, room: Room) -> Presence | LeftReason:
        return presence(room, self.actor, watching=self.watching)

    async def _keep_place(self) -> bool:
        room = self.state().room
        verdict = self._presence(room)
        if verdict is Presence.HELD and self._lacks_a_name(room):
            actor = self.actor
            await self._hub.players.introduce(actor.player, actor.name, self.peer)
            await self.change(lambda state, _: with_arrival(state.room, actor.player, state.now))
        if verdict is Presence.LAPSED:
            verdict = self._presence(await self.change(self._reenter))
        if verdict is Presence.REPLACED:
            refusal = permits.replaced()
            self._dismiss(messages.Error(refusal.code, str(refusal)))
            self.replaced = True
        elif isinstance(verdict, LeftReason):
            self._dismiss(messages.Left(verdict))
        return verdict is Presence.HELD

    def _lacks_a_name(self, room: Room) -> bool:
        """Somebody who stays after `forget` is known by name again from their next race."""
        profile = self.channel.profiles.get(self.actor.player)
        if profile is None or room.race.called_at <= profile.forgotten_at or not self.has_run(room):
            return False
        return profile.name is None or room.people[self.actor.player].since <= profile.forgotten_at

    def _reenter(self, state: State, actor: Actor) -> Room:
        if self._presence(state.room) is not Presence.LAPSED:
            return state.room
        return (seating.watch if self.watching else seating.join)(state, actor)

    def _dismiss(self, notice: messages.Message) -> None:
        self.detach()
        self.peer.send(notice)

    def _board_is_wrong(self, room: Room) -> bool:
        """The client has no board of this race, or has one that a failover has taken back."""
        race = room.race
        if race.phase not in _DEALT or self.channel.has_events_for(self) or not self.has_run(room):
            return False
        head = self.channel.heads.get(self.actor.player)
        return self.shown_race != race.id or (head.seq if head else 0) < self.shown_seq

    async def _update_board(self) -> None:
        state = self.state()
        if self._board_is_wrong(state.room):
            self.send_board(await self.stored_run(state))

    def _new_posts(self) -> list[Post]:
        state = self.state()
        racing = not self.watching and is_running(state, self.actor.player)
        return [
            post
            for post in state.room.posts
            if post.at > (self._heard_aside_at if post.aside else self._heard_at)
            and (post.kept or post.at >= self.actor.visit.since)
            and not (post.aside and racing)
        ]

    def _pass_on_posts(self) -> None:
        state = self.state()
        for post in self._new_posts():
            if post.aside:
                self._heard_aside_at = post.at
            else:
                self._heard_at = post.at
            if message := views.post(state, post):
                self.peer.send(message)

    def _pass_on_companions(self) -> None:
        if self._companions is not self.channel.companions:
            self._companions = self.channel.companions
            for broadcast in self._companions:
                self.peer.relay(broadcast)

    async def _update_feed(self) -> None:
        if self._feed is None:
            return
        state = self.state()
        if not self._feed.may_go_on(state):
            self.follow(None)
        elif message := await self._feed.update(state):
            self.peer.send(message)
