"""Hints: the next step of a win, or while stock remains, of a plan made without seeing it."""

from typing import Final
from weakref import WeakKeyDictionary

from milligan_protocol import messages, requests
from milligan_protocol.notation import Action, parse_move
from milligan_protocol.vocabulary import ErrorCode, Phase
from milligan_server import solver
from milligan_server.engine import Game, Position
from milligan_server.features.coach.ways_back import WaysBack
from milligan_server.live.peer import Budget
from milligan_server.live.replay import LiveRun
from milligan_server.live.session import Session
from milligan_server.room import lifecycle, permits
from milligan_server.room.kinds import KINDS
from milligan_server.room.refusal import Refusal
from milligan_server.room.runs import is_running
from milligan_server.workers.pool import Worker

_SEARCH_COST: Final = 20


class Hints:
    def __init__(self, worker: Worker, ways_back: WaysBack) -> None:
        self._worker = worker
        self._ways_back = ways_back
        # A plan only leads somewhere if it is followed to its end, so it is kept while it is.
        self._plans: WeakKeyDictionary[LiveRun, dict[Position, str]] = WeakKeyDictionary()

    async def hint(self, session: Session, request: requests.GetHint) -> None:
        member = session.require_member()
        state = await member.fresh_state()
        if not KINDS[state.room.kind].hints:
            raise Refusal(ErrorCode.FORBIDDEN, "Hints are for practice only.")
        permits.require_seat(state.room, member.actor)
        if state.room.race.phase is not Phase.RACING or not is_running(state, session.me.player):
            raise Refusal(ErrorCode.WRONG_PHASE, "You have no game in progress.")
        if not state.room.race.racers[session.me.player].hinted:
            await member.change(lifecycle.mark_hinted)
        run = await member.stored_run(state)
        seq, position = run.seq, run.game.position
        if position not in self._plans.get(run, ()):
            session.peer.spend(Budget.WORK, _SEARCH_COST)
            plan, lost = await self._worker.run(solver.advise, run.variant, position)
            if lost:
                way = await self._ways_back.find(state.room.race.deal, run, seq)
                session.answer(request, messages.Hint(seq, None, True, *way))
                return
            self._plans[run] = _steps_of(plan, Game(run.game.rules, b"", position=position))
        session.answer(request, messages.Hint(seq, self._plans[run].get(position)))


def _steps_of(plan: list[str], game: Game) -> dict[Position, str]:
    steps = {}
    for move in plan:
        steps[game.position] = move
        if move == Action.DEAL:
            break
        game.play(parse_move(move))
    return steps
