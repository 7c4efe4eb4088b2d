"""Seeing more than one's own board: a rival's, a hint, or where a game slipped away."""

from typing import Final

from milligan_protocol import messages, requests
from milligan_protocol.deals import deck_for
from milligan_protocol.notation import Action, parse_move
from milligan_protocol.vocabulary import ErrorCode, Phase, RoomKind, Variant
from milligan_server import solver
from milligan_server.engine import Game, Position
from milligan_server.race import lifecycle
from milligan_server.race.refusal import Refusal
from milligan_server.race.runs import is_running
from milligan_server.service import spectator
from milligan_server.service.handlers.records import revealed_file
from milligan_server.service.live_run import replay_cost
from milligan_server.service.peer import Budget
from milligan_server.service.session import Session

_ANALYSIS_SECONDS: Final = 10.0
_ANALYSES_WAITING: Final = 3
_HINT_COST: Final = 20


async def spectate(session: Session, request: requests.Spectate) -> None:
    member = session.require_member()
    if request.player is None:
        member.spectate(None)
        session.confirm(request)
        return
    state, me = await member.fresh_state(), session.me.player
    lifecycle.require_seat(state.room, member.actor)
    if refusal := spectator.objection(state, me, request.player):
        raise refusal
    session.peer.spend(Budget.WORK, 1 + replay_cost(state.head(request.player).seq))
    follower = spectator.Spectator(session.services.store.rooms, state, me, request.player)
    await follower.next_board(state)
    member.spectate(follower)
    session.answer(request, follower.board())
    member.review()  # The rival may have moved on meanwhile.


async def hint(session: Session, request: requests.GetHint) -> None:
    member = session.require_member()
    state = await member.fresh_state()
    if state.room.kind is not RoomKind.PRACTICE:
        raise Refusal(ErrorCode.FORBIDDEN, "Hints are for practice only.")
    lifecycle.require_seat(state.room, member.actor)
    if state.room.race.phase is not Phase.RACING or not is_running(state, session.me.player):
        raise Refusal(ErrorCode.WRONG_PHASE, "You have no game in progress.")
    run = await member.stored_run(state)
    position = run.game.position
    # A plan only leads somewhere if it is followed to its end, so keep to it while the player does.
    if not run.hints or position not in run.hints:
        session.peer.spend(Budget.WORK, _HINT_COST)
        plan = await session.services.hint_worker.run(solver.plan, run.variant, position)
        run.hints = _steps_of(plan, Game(run.game.rules, b"", position=position))
    session.answer(request, messages.Hint(run.seq, run.hints.get(position)))


def _steps_of(plan: list[str], game: Game) -> dict[Position, str]:
    steps = {}
    for move in plan:
        steps[game.position] = move
        if move == Action.DEAL:
            break
        game.play(parse_move(move))
    return steps


async def analyse(session: Session, request: requests.Analyse) -> None:
    file = await revealed_file(session, request.race)
    run = next((run for run in file.players if run.id == session.me.player), None)
    if run is None:
        raise Refusal(ErrorCode.NO_SUCH_PLAYER, "You had no run in that race.")
    worker = session.services.analysis_worker
    if worker.backlog >= _ANALYSES_WAITING:
        busy = "The solver is busy with other games; try again shortly."
        raise Refusal(ErrorCode.RATE_LIMITED, busy, retry_ms=int(1000 * _ANALYSIS_SECONDS))
    session.peer.spend(Budget.ANALYSES)

    turns = [played for _, played in run.moves]
    variant, deck = Variant(file.variant), deck_for(file.seed)
    found = await worker.run(solver.last_winnable, variant, deck, turns, seconds=_ANALYSIS_SECONDS)
    kept, line = found or (0, file.proof.split(" ") if file.proof else None)
    analysis = messages.Analysis(file.race, variant, file.seed, len(turns), turns[:kept], line)
    session.answer(request, analysis)
