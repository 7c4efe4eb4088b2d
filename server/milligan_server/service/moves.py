"""The path of a move: engine, then Redis, then `ack`.

`play_if_simple` and `settle` are the whole path of nearly every move. They trust the cached run,
and leave the seat, the clock and the order of moves for the store to check. Whatever they cannot
vouch for goes to `handle_move`, which looks at Redis first and finds the right answer.
"""

from time import monotonic
from typing import TYPE_CHECKING

from msgspec import Struct

from milligan_protocol import limits, messages, requests
from milligan_protocol.cards import card_names
from milligan_protocol.notation import Action, NotationError, parse_move
from milligan_protocol.vocabulary import ErrorCode, Phase
from milligan_server.engine import IllegalMove
from milligan_server.engine.position import dealt_row
from milligan_server.race import lifecycle
from milligan_server.race.model import Head, State
from milligan_server.race.refusal import Refusal
from milligan_server.race.runs import is_running
from milligan_server.service import views
from milligan_server.service.errors import error_for, outage
from milligan_server.service.live_run import LiveRun, Replay, replay_cost
from milligan_server.service.member import Member
from milligan_server.service.peer import Budget
from milligan_server.store.moves import Append, Outcome

if TYPE_CHECKING:
    from milligan_server.service.session import Session

_UNDO = Action.UNDO.value


class Pending(Struct, gc=False):
    """A move on its way to Redis, with the answer that it will have earned."""

    member: Member
    run: LiveRun
    request: requests.Move
    ack: messages.Ack
    board: messages.Board | None
    received_at: float


def play_if_simple(session: "Session", request: requests.Move) -> bool:
    member = session.member
    run = member and member.run
    if not member or not run or not run.trusted or request.seq != run.seq + 1:
        return False
    if request.race is not None and request.race != run.race:
        return False
    try:
        _submit(member, run, request)
    except (IllegalMove, NotationError):
        return False
    return True


def settle(pending: Pending, outcome: Outcome) -> None:
    member, run = pending.member, pending.run
    session = member.session
    if not isinstance(outcome, Head) or session.has_setbacks:
        run.trusted = False
        request = pending.request
        session.landed(error_for(request, outage()) if outcome is None else request)
        return
    member.peer.send(pending.ack)
    if pending.board:
        member.peer.send(pending.board)
    member.shown_seq = run.stored_seq = outcome.seq
    services = session.services
    services.hub.stored(member.channel, run.race, run.player, outcome)
    services.meters.count_move(monotonic() - pending.received_at)
    if not outcome.rows_left:
        services.dead_ends.suspect(member.channel, run)
    session.landed()


async def handle_move(session: "Session", request: requests.Move) -> None:
    """Check, in this order: the race, a repeat, the seat, the clock, the number, the rules."""
    try:
        parse_move(request.move)
    except NotationError as error:
        raise Refusal(ErrorCode.BAD_MESSAGE, str(error)) from None
    member = session.require_member()
    state = await member.fresh_state()
    race = state.room.race
    if request.race not in (None, race.id):
        raise Refusal(ErrorCode.WRONG_PHASE, "That move is for another race than this room's.")
    if not member.has_run(state.room):
        why = "The race has not started." if race.phase is Phase.LOBBY else "You are not racing."
        raise Refusal(ErrorCode.WRONG_PHASE, why)

    run = await member.stored_run(state)
    if member.shown_race == race.id and run.seq < member.shown_seq:
        member.send_board(run)  # A failover took back moves that we had acknowledged.
    if 1 <= request.seq <= run.seq:
        await _repeat_ack(member, run, state, request)
        return
    lifecycle.require_seat(state.room, member.actor)
    _require_open_run(state, run.player)
    if request.seq != run.seq + 1:
        raise Refusal(ErrorCode.OUT_OF_ORDER, f"The next move is number {run.seq + 1}.")
    try:
        _submit(member, run, request)
    except IllegalMove as error:
        raise Refusal(ErrorCode.ILLEGAL_MOVE, str(error)) from None


def _submit(member: Member, run: LiveRun, request: requests.Move) -> None:
    if run.seq >= limits.MOVES_IN_RUN:
        raise IllegalMove(f"A run has {limits.MOVES_IN_RUN:,} moves at most.")
    session, game, old_chain = member.session, run.game, run.chain
    play = game.play(parse_move(request.move), auto=request.auto)
    played = " ".join(play.moves)
    run.count(played)

    position = game.position
    foundation = position.foundation_count
    legal = session.wants_legal
    ack = messages.Ack(
        run.seq,
        play.moves,
        foundation,
        card_names(play.dealt) if play.dealt else None,
        game.legal_moves() if legal else None,
        ref=request.ref,
    )
    board = views.board(run.race, run.seq, game, legal=legal) if played == _UNDO else None
    append = Append(
        member.channel.code,
        run.race,
        run.player,
        member.actor.link.id,
        run.seq,
        old_chain,
        run.chain,
        request.move,
        played,
        foundation,
        position.rows_left,
    )
    session.in_flight += 1
    pending = Pending(member, run, request, ack, board, monotonic())
    session.services.moves.submit(run.address, append, pending)


def _require_open_run(state: State, player: str) -> None:
    race = state.room.race
    if race.phase is Phase.FINISHED or state.now >= race.ends_at:
        raise Refusal(ErrorCode.WRONG_PHASE, "The race is over.")
    if state.now < race.starts_at:
        raise Refusal(ErrorCode.WRONG_PHASE, "The race has not started.")
    if not is_running(state, player):
        raise Refusal(ErrorCode.WRONG_PHASE, "Your run has ended.")


async def _repeat_ack(member: Member, run: LiveRun, state: State, request: requests.Move) -> None:
    session, seq = member.session, request.seq
    rooms = session.services.store.rooms
    stored = await rooms.turns(run.race, run.player, seq - 1, seq)
    if not stored or stored[0].request != request.move:
        raise Refusal(ErrorCode.OUT_OF_ORDER, f"Move {seq} was another; {run.seq + 1} is next.")
    turn = stored[0]
    moves = turn.played.split(" ")
    dealt = dealt_row(run.game.deck, turn.rows_left) if moves[0] == Action.DEAL else None
    legal = None
    if session.wants_legal:
        then: Replay = run
        if seq < run.seq:
            member.peer.spend(Budget.WORK, replay_cost(seq))
            then = Replay(state.room, run.player)
            await then.load(rooms, up_to=seq)
        legal = then.game.legal_moves()
    ack = messages.Ack(seq, moves, turn.foundation, card_names(dealt) if dealt else None, legal)
    session.answer(request, ack)
    member.shown_seq = max(member.shown_seq, seq)
    if turn.played == _UNDO:
        member.send_board(run)
