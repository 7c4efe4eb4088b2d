"""One connection's place in one room: keeping its seat, and its own board, true."""

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING, Final

from milligan_protocol import messages
from milligan_protocol.vocabulary import LeftReason, Phase
from milligan_server.race import lifecycle
from milligan_server.race.model import Actor, Room, State
from milligan_server.race.refusal import Refusal
from milligan_server.race.tenure import Tenure, tenure
from milligan_server.service import views
from milligan_server.service.channel import Channel, Stage
from milligan_server.service.live_run import LiveRun, replay_cost
from milligan_server.service.peer import Budget
from milligan_server.service.rooms import no_such_room
from milligan_server.service.spectator import Spectator
from milligan_server.store.database import Unavailable

if TYPE_CHECKING:
    from milligan_server.service.session import Session

_RETRY_SECONDS: Final = 1.0


class Member:
    __slots__ = (
        "_reviewing",
        "actor",
        "channel",
        "peer",
        "run",
        "session",
        "shown_race",
        "shown_seq",
        "spectator",
        "stage",
        "watching",
    )

    def __init__(
        self, session: "Session", channel: Channel, actor: Actor, stage: Stage, *, watching: bool
    ) -> None:
        self.session = session
        self.peer = session.peer
        self.channel = channel
        self.actor = actor
        self.stage = stage
        self.watching = watching
        self.run: LiveRun | None = None
        self.shown_race: str | None = None
        """The race of which the client has been sent a board."""
        self.shown_seq = 0
        """The last move that the client has been told is stored."""
        self.spectator: Spectator | None = None
        self._reviewing = False

    def state(self) -> State:
        """The room as this process last saw it."""
        state = self.channel.state(self.session.services.store.clock.now())
        if state is None:
            raise no_such_room(self.channel.code)
        return state

    async def fresh_state(self) -> State:
        state = await self.session.services.rooms.load(self.channel.code)
        if state is None:
            raise no_such_room(self.channel.code)
        return state

    async def change(self, transition: Callable[[State, Actor], Room]) -> Room:
        """Do something to the room as this member."""
        rooms = self.session.services.rooms
        state = await rooms.change(self.channel.code, lambda state: transition(state, self.actor))
        return state.room

    def has_run(self, room: Room) -> bool:
        return not self.watching and self.actor.player in room.race.racers

    async def stored_run(self, state: State) -> LiveRun:
        """The player's run, exactly as stored. Call only with no move in flight."""
        player, run = self.actor.player, self.run
        head = state.head(player)
        if run is None or run.race != state.room.race.id or not run.matches(head):
            run = LiveRun(state.room, player)
            if head.seq:
                await run.load(self.session.services.store.rooms, up_to=head.seq)
                self.peer.charge(Budget.WORK, replay_cost(head.seq))
            self.run = run
        run.stored_seq, run.trusted = run.seq, True
        self.session.services.dead_ends.suspect(self.channel, run)
        return run

    def send_board(self, run: LiveRun) -> None:
        self.shown_race, self.shown_seq = run.race, run.seq
        self.peer.send(views.board(run.race, run.seq, run.game, legal=self.session.wants_legal))

    def spectate(self, spectator: Spectator | None) -> None:
        if self.spectator is None and spectator is not None:
            self.channel.spectators.append(self)
        elif self.spectator is not None and spectator is None:
            self.channel.spectators.remove(self)
        self.spectator = spectator

    def review(self) -> None:
        """Queue `reconcile` behind the requests already received, if it has anything to do."""
        if self.stage[1] in (Phase.LOBBY, Phase.COUNTDOWN):  # A failover can undo a start.
            self.shown_race, self.shown_seq = None, 0
        if not self._reviewing and self.session.member is self and self._needs_attention():
            self._reviewing = True
            self.session.defer(self.reconcile)

    async def reconcile(self) -> None:
        """Act on what the room now says about this connection."""
        self._reviewing = False
        try:
            if self.session.member is self and await self._keep_place():
                await self._update_board()
                await self._update_rival()
        except Unavailable:
            asyncio.get_running_loop().call_later(_RETRY_SECONDS, self.review)
        except Refusal:  # The room has gone, or has no place for us any more.
            self._dismiss(messages.Left(LeftReason.CLOSED))

    def _needs_attention(self) -> bool:
        room = self.channel.room
        return (
            room is None
            or self.spectator is not None
            or self._tenure(room) is not Tenure.HELD
            or self._board_is_wrong(room)
        )

    def _tenure(self, room: Room) -> Tenure | LeftReason:
        return tenure(room, self.actor, watching=self.watching)

    async def _keep_place(self) -> bool:
        verdict = self._tenure(self.state().room)
        if verdict is Tenure.LAPSED:
            verdict = self._tenure(await self.change(self._reenter))
        if verdict is Tenure.REPLACED:
            refusal = lifecycle.replaced()
            self._dismiss(messages.Error(refusal.code, str(refusal)))
            self.session.replaced = True
        elif isinstance(verdict, LeftReason):
            self._dismiss(messages.Left(verdict))
        return verdict is Tenure.HELD

    def _reenter(self, state: State, actor: Actor) -> Room:
        if self._tenure(state.room) is not Tenure.LAPSED:
            return state.room
        return (lifecycle.watch if self.watching else lifecycle.join)(state, actor)

    def _dismiss(self, notice: messages.Message) -> None:
        self.session.detach()
        self.peer.send(notice)

    def _board_is_wrong(self, room: Room) -> bool:
        """The client has no board of this race, or has one that a failover has taken back."""
        race = room.race
        dealt = race.phase in (Phase.RACING, Phase.FINISHED) and self.stage == (race.id, race.phase)
        if not dealt or not self.has_run(room):
            return False
        head = self.channel.heads.get(self.actor.player)
        return self.shown_race != race.id or (head.seq if head else 0) < self.shown_seq

    async def _update_board(self) -> None:
        state = self.state()
        if self._board_is_wrong(state.room):
            self.send_board(await self.stored_run(state))

    async def _update_rival(self) -> None:
        if self.spectator is None:
            return
        state = self.state()
        if not self.spectator.may_go_on(state):
            self.spectate(None)
        elif board := await self.spectator.next_board(state):
            self.peer.send(board)
