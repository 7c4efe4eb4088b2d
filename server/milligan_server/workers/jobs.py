"""Jobs that need more than one call into the solver. They run in a worker."""

import secrets

from milligan_protocol.deals import deck_for
from milligan_protocol.vocabulary import Strength, Variant
from milligan_server import solver
from milligan_server.engine import Position
from milligan_server.race.model import Recording
from milligan_server.race.runs import new_game, record


def judge_positions(positions: list[tuple[Variant, Position]], cap: int) -> list[bool | None]:
    return [solver.is_dead(variant, position, cap=cap) for variant, position in positions]


def record_bot(variant: Variant, seed: str, strength: Strength) -> Recording:
    run = solver.bot_run(variant, deck_for(seed), strength, rng_seed=secrets.randbits(64))
    return record(new_game(variant, seed), run)
