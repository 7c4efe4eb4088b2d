"""Following a rival's board, for a seated player who has nothing left to gain from seeing it."""

from milligan_protocol import messages, requests
from milligan_protocol.vocabulary import ErrorCode, Phase, PlayerKind
from milligan_server.engine import IllegalMove
from milligan_server.live.peer import Budget
from milligan_server.live.replay import Replay, replay_cost
from milligan_server.live.session import Session
from milligan_server.room import permits, views
from milligan_server.room.model import State
from milligan_server.room.refusal import Refusal
from milligan_server.room.runs import beats_so_far, is_running
from milligan_server.store.rooms import RoomStore


class Spectating:
    def __init__(self, rooms: RoomStore) -> None:
        self._rooms = rooms

    async def spectate(self, session: Session, request: requests.Spectate) -> None:
        member = session.require_member()
        if request.player is None:
            member.follow(None)
            session.confirm(request)
            return
        state, me = await member.fresh_state(), session.me.player
        permits.require_seat(state.room, member.actor)
        if refusal := _objection(state, me, request.player):
            raise refusal
        session.peer.spend(Budget.WORK, replay_cost(state.head(request.player).seq))
        feed = _RivalFeed(self._rooms, state, me, request.player)
        await feed.update(state)
        member.follow(feed)
        session.answer(request, feed.board())
        member.review()  # The rival may have moved on meanwhile.


def _objection(state: State, viewer: str, rival: str) -> Refusal | None:
    room, race = state.room, state.room.race
    if not room.settings.spectate:
        return Refusal(ErrorCode.FORBIDDEN, "Boards are private in this room.")
    if race.phase not in (Phase.RACING, Phase.FINISHED):
        return Refusal(ErrorCode.WRONG_PHASE, "There are no boards to see before the race starts.")
    if is_running(state, viewer):
        return Refusal(ErrorCode.WRONG_PHASE, "You can see other boards once your run has ended.")
    if rival not in race.racers:
        return Refusal(ErrorCode.NO_SUCH_PLAYER, "That player is not in this race.")
    if race.racers[rival].kind is PlayerKind.GHOST:
        return Refusal(ErrorCode.FORBIDDEN, "A ghost shows its count, but no cards.")
    return None


class _RivalFeed:
    __slots__ = ("_replay", "_rooms", "_viewer")

    def __init__(self, rooms: RoomStore, state: State, viewer: str, rival: str) -> None:
        self._rooms = rooms
        self._viewer = viewer
        self._replay = Replay(state.room, rival)

    def may_go_on(self, state: State) -> bool:
        same_race = self._replay.race == state.room.race.id
        return same_race and _objection(state, self._viewer, self._replay.player) is None

    def board(self) -> messages.Rival:
        replay = self._replay
        return views.rival(replay.player, replay.race, replay.seq, replay.game.position)

    async def update(self, state: State) -> messages.Rival | None:
        """Catch up, and return the rival's board if it has changed."""
        race, rival = state.room.race, self._replay.player
        before = (self._replay.seq, self._replay.chain)
        if race.racers[rival].recorded:
            beats = beats_so_far(race, rival, state.now)[self._replay.seq :]
            self._replay.catch_up(beat.played for beat in beats)
        elif not await self._extend(state):  # A failover took back moves that we had followed.
            self._replay = Replay(state.room, rival)
            await self._extend(state)
        return None if before == (self._replay.seq, self._replay.chain) else self.board()

    async def _extend(self, state: State) -> bool:
        head = state.head(self._replay.player)
        if head.seq > self._replay.seq:
            try:
                await self._replay.load(self._rooms, up_to=head.seq)
            except IllegalMove:
                return False
        return self._replay.matches(head)
