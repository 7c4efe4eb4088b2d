"""Known deals, which somebody could have studied: a host's seed, or one of the practice set."""

import random
from typing import Final

from msgspec.structs import replace

from milligan_protocol import messages, requests
from milligan_protocol.cards import card_names
from milligan_protocol.deals import deck_for
from milligan_protocol.text import normalise_seed
from milligan_protocol.vocabulary import ErrorCode, Grade, SeedSource
from milligan_seeds import (
    find_practice_deal,
    find_practice_sprint,
    practice_deals,
    practice_sprints,
)
from milligan_server import solver
from milligan_server.engine import IllegalMove
from milligan_server.features.deals.typed_seeds import readings, spelled_out
from milligan_server.live.peer import Budget, Peer
from milligan_server.live.session import Session
from milligan_server.room.deals import as_sprint, game_of, sprint_deal
from milligan_server.room.formats import Course
from milligan_server.room.model import Deal
from milligan_server.room.refusal import Refusal
from milligan_server.workers.pool import Worker

_SEARCH_SECONDS: Final = 10.0
_PROOF_SECONDS: Final = 1.0
_PROOF_COST: Final = 20
_MOST_WAITING: Final = 6


def practice_deal(course: Course, grade: Grade) -> Deal:
    if course.rules.has_opening:
        sprint = random.choice(practice_sprints(course.variant, course.length, grade))
        return sprint_deal(course, sprint.seed, SeedSource.HOST, sprint)
    return _classic(course, random.choice(practice_deals(course.variant, grade)).seed)


class KnownDeals:
    def __init__(self) -> None:
        self.worker = Worker()

    async def deal(self, payer: Peer, course: Course, typed_seed: str, opening: str | None) -> Deal:
        seed = _read_seed(typed_seed)
        if not course.rules.has_opening:
            return _classic(course, seed)
        practice = find_practice_sprint(course.variant, course.length, seed)
        if practice and (opening is None or opening.split() == practice.opening):
            return sprint_deal(course, seed, SeedSource.HOST, practice)
        if opening is None:
            return await self._find_opening(payer, course, seed)
        return await self._prove_opening(payer, course, seed, opening)

    async def _find_opening(self, payer: Peer, course: Course, seed: str) -> Deal:
        if self.worker.backlog >= _MOST_WAITING:
            busy = "The solver is busy with other seeds; try again shortly."
            raise Refusal(ErrorCode.RATE_LIMITED, busy, retry_ms=int(1000 * _SEARCH_SECONDS))
        payer.spend(Budget.ANALYSES)
        variant, _, length = course
        sprint = await self.worker.run(
            solver.find_sprint, variant, seed, length, seconds=_SEARCH_SECONDS, insist=True
        )
        if sprint is None:
            raise Refusal(
                ErrorCode.BAD_MESSAGE,
                "No opening for a sprint was found in that seed; try another, or give an opening.",
            )
        return sprint_deal(course, seed, SeedSource.HOST, sprint)

    async def _prove_opening(self, payer: Peer, course: Course, seed: str, opening: str) -> Deal:
        """The host's own start is raced even if no win is found from it."""
        try:
            chosen = Deal(course.variant, seed, SeedSource.HOST, chosen=True)
            deal = as_sprint(chosen, course.length, opening)
        except IllegalMove as error:
            raise Refusal(ErrorCode.BAD_MESSAGE, str(error)) from None
        return await self.with_proof(payer, deal)

    async def with_proof(self, payer: Peer, deal: Deal) -> Deal:
        """Proven, if a win from its start is found in a moment."""
        payer.spend(Budget.WORK, _PROOF_COST)
        if deal.proof or self.worker.backlog >= _MOST_WAITING:
            return deal
        deck = game_of(deal).deck
        line = await self.worker.run(
            solver.solve, deal.variant, deck, seconds=_PROOF_SECONDS, position=deal.start
        )
        return replace(deal, proof=" ".join(line)) if line else deal


async def show_deck(session: Session, request: requests.GetDeck) -> None:
    session.answer(request, messages.Deck(card_names(deck_for(_read_seed(request.seed)))))


async def show_readings(session: Session, request: requests.ReadSeed) -> None:
    try:
        seeds = readings(request.text)
    except ValueError as error:
        raise Refusal(ErrorCode.BAD_MESSAGE, str(error)) from None
    found = [messages.SeedReading(seed, spelled_out(seed)) for seed in seeds]
    session.answer(request, messages.SeedReadings(found))


def _read_seed(typed: str) -> str:
    try:
        return normalise_seed(typed)
    except ValueError as error:
        raise Refusal(ErrorCode.BAD_MESSAGE, str(error)) from None


def _classic(course: Course, seed: str) -> Deal:
    if practice := find_practice_deal(course.variant, seed):
        return Deal(course.variant, seed, SeedSource.HOST, practice.grade, " ".join(practice.line))
    return Deal(course.variant, seed, SeedSource.HOST)
