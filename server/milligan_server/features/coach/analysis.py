"""Where did it slip? The move that lost a finished run, and a win from just before it."""

from typing import Final

from msgspec.structs import replace

from milligan_protocol import messages, requests
from milligan_protocol.vocabulary import ErrorCode
from milligan_server.features.records import RaceFiles
from milligan_server.live.peer import Budget
from milligan_server.live.session import Session
from milligan_server.room import views
from milligan_server.room.deals import game_of
from milligan_server.room.model import Deal
from milligan_server.room.refusal import Refusal
from milligan_server.solver import REVIEW_SECONDS, Review
from milligan_server.workers.jobs import review_run
from milligan_server.workers.pool import Worker

# A run with no stock takes a moment, and a whole room may ask at once. Others can take seconds.
_MOST_WAITING_FOR_AN_ENDING: Final = 64
_MOST_WAITING_FOR_A_GAME: Final = 4


class Analyst:
    def __init__(self, files: RaceFiles) -> None:
        self.worker = Worker()
        self._files = files

    async def analyse(self, session: Session, request: requests.Analyse) -> None:
        deal, turns = await self._files.own_run(session.peer, request.race, session.me.player)
        has_stock = deal.first_head.rows_left
        most = _MOST_WAITING_FOR_A_GAME if has_stock else _MOST_WAITING_FOR_AN_ENDING
        if self.worker.backlog >= most:
            busy = "The solver is busy with other games; try again shortly."
            raise Refusal(ErrorCode.RATE_LIMITED, busy, retry_ms=int(1000 * REVIEW_SECONDS))
        session.peer.spend(Budget.ANALYSES)

        found = await self.worker.run(review_run, deal, turns, REVIEW_SECONDS)
        analysis = messages.Analysis(
            race=request.race,
            variant=deal.variant,
            seed=deal.seed,
            total=len(turns),
            played=turns[: found.seq] if found else [],
            line=found.line if found else None,
            slip=_slip(request.race, deal, found) if found else None,
            opening=deal.opening,
        )
        session.answer(request, analysis)


def _slip(race: str, deal: Deal, found: Review) -> messages.Slip | None:
    if found.slip is None:
        return None
    before = game_of(replace(deal, start=found.position))
    return messages.Slip(
        seq=found.seq + 1,
        move=found.slip.move,
        proved=found.slip.proved,
        instead=found.line[0],
        why=found.slip.why,
        board=views.board(race, found.seq, before, legal=False),
    )
