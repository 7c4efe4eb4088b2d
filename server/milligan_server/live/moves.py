"""The path of a move: engine, then Redis, then `ack`.

`play_at_once` and `_settle` are the whole path of nearly every move. They trust the cached run, and
leave the seat, the clock and the order of moves for the store to check. Whatever they cannot vouch
for goes to `handle`, which looks at Redis first and finds the right answer.
"""

from time import monotonic
from typing import Final

from msgspec import Struct

from milligan_protocol import limits, messages, requests
from milligan_protocol.cards import card_names
from milligan_protocol.notation import Action, NotationError, parse_move
from milligan_protocol.vocabulary import ErrorCode, Phase
from milligan_server.engine import IllegalMove
from milligan_server.engine.position import dealt_row
from milligan_server.live.errors import error_for, outage
from milligan_server.live.hub import Hub
from milligan_server.live.member import Member
from milligan_server.live.meters import Meters
from milligan_server.live.peer import Budget
from milligan_server.live.replay import LiveRun, Replay, replay_cost
from milligan_server.room import permits, views
from milligan_server.room.model import Head, State
from milligan_server.room.refusal import Refusal
from milligan_server.room.runs import is_running
from milligan_server.store.moves import Append, MoveWriter, Outcome

_FOLLOWED_BY_A_BOARD: Final = frozenset({Action.UNDO.value, Action.RESTART.value})


class Pending(Struct, gc=False):
    """A move on its way to Redis, with the answer that it will have earned."""

    member: Member
    run: LiveRun
    request: requests.Move
    ack: messages.Ack
    board: messages.Board | None
    received_at: float


class Moves:
    def __init__(self, hub: Hub, meters: Meters) -> None:
        store = hub.store
        self._hub = hub
        self._meters = meters
        self._writer = MoveWriter(store.database, store.clock, store.leases.process, self._settle)

    def play_at_once(self, member: Member, request: requests.Move) -> bool:
        run = member.run
        if not run or not run.trusted or request.seq != run.seq + 1:
            return False
        if request.race is not None and request.race != run.race:
            return False
        try:
            self._submit(member, run, request)
        except (IllegalMove, NotationError):
            return False
        return True

    async def handle(self, member: Member, request: requests.Move) -> None:
        """Check, in this order: the race, a repeat, the seat, the clock, the number, the rules."""
        state = await member.settled_state()
        race = state.room.race
        permits.require_race(state.room, request.race)
        if not member.has_run(state.room):
            waiting = race.phase is Phase.LOBBY
            why = "The race has not started." if waiting else "You are not racing."
            raise Refusal(ErrorCode.WRONG_PHASE, why)

        run = await member.stored_run(state)
        if member.shown_race == race.id and run.seq < member.shown_seq:
            member.send_board(run)  # A failover took back moves that we had acknowledged.
        if 1 <= request.seq <= run.seq:
            await self._repeat_ack(member, run, state, request)
            return
        permits.require_seat(state.room, member.actor)
        _require_open_run(state, run.player)
        if request.seq != run.seq + 1:
            raise Refusal(ErrorCode.OUT_OF_ORDER, f"The next move is number {run.seq + 1}.")
        try:
            self._submit(member, run, request)
        except IllegalMove as error:
            raise Refusal(ErrorCode.ILLEGAL_MOVE, str(error)) from None

    def _submit(self, member: Member, run: LiveRun, request: requests.Move) -> None:
        if run.seq >= limits.MOVES_IN_RUN:
            raise IllegalMove(f"A run has {limits.MOVES_IN_RUN:,} moves at most.")
        game, old_chain = run.game, run.chain
        play = game.play(parse_move(request.move), auto=request.auto)
        played = " ".join(play.moves)
        run.count(played)

        position = game.position
        foundation = position.foundation_count
        legal = member.actor.wants_legal
        dealt = card_names(play.dealt) if play.dealt else None
        ack = messages.Ack(run.seq, play.moves, foundation, dealt, ref=request.ref)
        if legal:
            views.add_choices(ack, game)
        board = None
        if played in _FOLLOWED_BY_A_BOARD:
            board = views.board(run.race, run.seq, game, legal=legal)
        append = Append(
            member.channel.code,
            run.race,
            run.player,
            member.actor.visit.id,
            run.seq,
            old_chain,
            run.chain,
            request.move,
            played,
            foundation,
            position.rows_left,
            run.first_score,
            run.goal,
        )
        member.inbox.in_flight += 1
        pending = Pending(member, run, request, ack, board, monotonic())
        self._writer.submit(run.address, append, pending)

    def _settle(self, pending: Pending, outcome: Outcome) -> None:
        member, run, request = pending.member, pending.run, pending.request
        # A move behind one that was not stored is answered by `handle` too, to keep them in order.
        if not isinstance(outcome, Head) or member.inbox.has_unstored_move:
            run.trusted = False
            member.inbox.landed(error_for(request, outage()) if outcome is None else request)
            return
        try:
            member.peer.send(pending.ack)
            if pending.board:
                member.peer.send(pending.board)
            member.shown_seq = run.stored_seq = outcome.seq
            self._hub.stored(member.channel, run, outcome)
            self._meters.count_move(monotonic() - pending.received_at)
        finally:
            member.inbox.landed()

    async def _repeat_ack(
        self, member: Member, run: LiveRun, state: State, request: requests.Move
    ) -> None:
        seq, rooms = request.seq, self._hub.store.rooms
        [turn] = await rooms.turns(run.race, run.player, seq - 1, seq)
        if turn.request != request.move:
            raise Refusal(ErrorCode.OUT_OF_ORDER, f"Move {seq} was another; {run.seq + 1} is next.")
        moves = turn.played.split(" ")
        ack = messages.Ack(seq, moves, turn.foundation, ref=request.ref)
        if moves[0] == Action.DEAL:
            ack.dealt = card_names(dealt_row(run.game.deck, turn.rows_left))
        if member.actor.wants_legal:
            then: Replay = run
            if seq < run.seq:
                member.peer.spend(Budget.WORK, replay_cost(seq))
                then = Replay(state.room, run.player)
                await then.load(rooms, up_to=seq)
            views.add_choices(ack, then.game)
        member.peer.send(ack)
        member.shown_seq = max(member.shown_seq, seq)
        if turn.played in _FOLLOWED_BY_A_BOARD:
            member.send_board(run)


def require_notation(request: requests.Move) -> None:
    try:
        parse_move(request.move)
    except NotationError as error:
        raise Refusal(ErrorCode.BAD_MESSAGE, str(error)) from None


def _require_open_run(state: State, player: str) -> None:
    race = state.room.race
    if race.phase is Phase.FINISHED or state.now >= race.ends_at:
        raise Refusal(ErrorCode.WRONG_PHASE, "The race is over.")
    if race.phase is Phase.COUNTDOWN:
        raise Refusal(ErrorCode.WRONG_PHASE, "The race has not started.")
    if not is_running(state, player):
        raise Refusal(ErrorCode.WRONG_PHASE, "Your run has ended.")
