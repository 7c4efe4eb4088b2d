"""Where did it slip? The last position of a finished run from which the solver still wins."""

from functools import partial
from typing import Final

from msgspec.structs import replace

from milligan_protocol import messages, requests
from milligan_protocol.racefile import RaceFile
from milligan_protocol.vocabulary import ErrorCode
from milligan_server import solver
from milligan_server.features.records import RaceFiles
from milligan_server.live.peer import Budget
from milligan_server.live.session import Session
from milligan_server.room.deals import deal_of, game_of
from milligan_server.room.refusal import Refusal
from milligan_server.workers.pool import Worker

_SECONDS: Final = 10.0
_MOST_WAITING: Final = 3


class Analyst:
    def __init__(self, files: RaceFiles) -> None:
        self.worker = Worker()
        self._files = files

    async def analyse(self, session: Session, request: requests.Analyse) -> None:
        file = await self._files.study(
            session.peer, request.race, partial(_only_run_of, session.me.player)
        )
        if not file.players:
            raise Refusal(ErrorCode.NO_SUCH_PLAYER, "You had no run in that race.")
        if self.worker.backlog >= _MOST_WAITING:
            busy = "The solver is busy with other games; try again shortly."
            raise Refusal(ErrorCode.RATE_LIMITED, busy, retry_ms=int(1000 * _SECONDS))
        session.peer.spend(Budget.ANALYSES)

        turns = [played for _, played in file.players[0].moves]
        deal = deal_of(file)
        game, proof = game_of(deal), file.proof.split(" ") if file.proof else None
        found = await self.worker.run(
            solver.review,
            deal.variant,
            game.deck,
            game.position,
            turns,
            seconds=_SECONDS,
            proof=proof,
        )
        kept, line = (found.seq, found.line) if found else (0, None)
        analysis = messages.Analysis(
            file.race, deal.variant, deal.seed, len(turns), turns[:kept], line, deal.opening
        )
        session.answer(request, analysis)


def _only_run_of(player: str, file: RaceFile) -> RaceFile:
    return replace(file, players=[run for run in file.players if run.id == player])
