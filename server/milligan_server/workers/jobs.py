"""Jobs that need more than one call into the solver. They run in a worker."""

import secrets
from typing import Final

from milligan_protocol.vocabulary import Grade, SeedSource, Strength, Variant
from milligan_server import solver
from milligan_server.engine import Position
from milligan_server.room.deals import game_of, secret_seed, sprint_deal
from milligan_server.room.formats import Course
from milligan_server.room.model import Deal, Playback
from milligan_server.room.runs import record

_SEEDS_SCREENED: Final = 30


def judge_all(cases: list[tuple[Variant, Position, int]], cap: int) -> list[solver.Verdict]:
    """Each case has its goal."""
    return [solver.judge(variant, at, cap=cap, goal=goal) for variant, at, goal in cases]


def review_run(deal: Deal, turns: list[str], seconds: float) -> solver.Review | None:
    game, proof = game_of(deal), deal.proof.split() if deal.proof else None
    return solver.review(
        deal.variant, game.deck, game.position, turns, seconds=seconds, proof=proof
    )


def record_bot(deal: Deal, strength: Strength) -> Playback:
    game, rng_seed = game_of(deal), secrets.randbits(64)
    run = solver.bot_run(deal.variant, game.deck, strength, rng_seed=rng_seed, position=deal.start)
    return record(game, run)


def prove_a_seed(course: Course, wanted: Grade) -> Deal | None:
    """Try one new, secret seed. What is found may be of another grade."""
    variant, seed = course.variant, secret_seed()
    if course.rules.has_opening:
        if wanted is Grade.EASY:
            seeds = (secret_seed() for _ in range(_SEEDS_SCREENED))
            seed = next((s for s in seeds if solver.looks_easy(variant, s, course.length)), seed)
        sprint = solver.find_sprint(variant, seed, course.length, seconds=solver.SPRINT_SECONDS)
        return sprint_deal(course, seed, SeedSource.SERVER, sprint) if sprint else None
    if proof := solver.prove(variant, seed, seconds=solver.PROOF_SECONDS[wanted]):
        return Deal(variant, seed, SeedSource.SERVER, proof.grade, " ".join(proof.line))
    return None
