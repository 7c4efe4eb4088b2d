"""Bots: how each strength chooses its moves, and how long it takes over them."""

from random import Random
from typing import Final, NamedTuple

from milligan_protocol.cards import COLUMNS
from milligan_protocol.notation import FOUNDATION, RESERVE, Action, Transfer, parse_move
from milligan_protocol.vocabulary import Strength, Variant
from milligan_server.engine import RULES, Game, Position
from milligan_server.solver.planning import plan_with
from milligan_server.solver.way_out import way_out
from milligan_server.solver.weights import weights_for


class _Skill(NamedTuple):
    budget: int
    """How many positions it weighs before a deal."""
    endgame_budget: int
    """How many it weighs for each plan once the stock is empty."""
    whim: int
    """The percentage by which its judgement wavers from one plan to the next."""
    slowness: float


_SKILLS: Final = {
    Strength.BEGINNER: _Skill(budget=5, endgame_budget=10, whim=80, slowness=1.8),
    Strength.REGULAR: _Skill(budget=12, endgame_budget=60, whim=50, slowness=1.35),
    Strength.EXPERT: _Skill(budget=1000, endgame_budget=5000, whim=25, slowness=1.0),
}
_FIRST_MOVE_CAP: Final = 5000

# An expert's typical times, in milliseconds.
_SAFE_CARD_MS: Final = 900
_FOUNDATION_MS: Final = 1800
_TRANSFER_MS: Final = 2700
_DEAL_MS: Final = 4000
_NEW_ROW_MS: Final = 5000
_PONDER_MS: Final = 7000
_PONDER_CHANCE: Final = 0.06


def bot_run(
    variant: Variant,
    deck: bytes,
    strength: Strength,
    *,
    rng_seed: int,
    position: Position | None = None,
    in_public: bool = True,
) -> list[tuple[int, str]]:
    """A bot's whole game, as (ms from the start, turn). It ends in a win or with no idea left.

    In a sprint, half of whose moves are safe cards, it has auto-play on as people do. A turn is
    then a move and its automatic ones, such as `35 4f`. `in_public`, it thinks harder than it
    otherwise would rather than give up before its first move.
    """
    skill, rng = _SKILLS[strength], Random(rng_seed)
    tempo = skill.slowness * rng.uniform(0.9, 1.1)
    game = Game(RULES[variant], deck, position=position)
    auto = not game.position.rows_left
    run: list[tuple[int, str]] = []
    ms = 0
    moves = decide(variant, game.position, strength, rng)
    if not moves and in_public:
        moves = way_out(variant, game.position, cap=_FIRST_MOVE_CAP)
    while moves:
        for move in moves:
            if auto and run and _is_safe(game.position, move):
                run[-1] = (ms, f"{run[-1][1]} {move}")
            else:
                new_row = not run or run[-1][1] == Action.DEAL
                ms += round(tempo * _time_taken(game.position, move, new_row, rng))
                run.append((ms, move))
            game.replay(move)
        moves = decide(variant, game.position, strength, rng)
    return run


def decide(variant: Variant, position: Position, strength: Strength, rng: Random) -> list[str]:
    """A bot's next moves. A position holds no card of the stock, and it is given nothing else."""
    skill = _SKILLS[strength]
    weights = weights_for(variant, position.rows_left).varied(rng, skill.whim)
    budget = skill.budget if position.rows_left else skill.endgame_budget
    # Reading the columns in an order of its own settles equal choices differently from other bots.
    order = rng.sample(range(COLUMNS), COLUMNS)
    piles = (*(position.piles[column] for column in order), position.reserve)
    view = Position(piles, position.foundations, position.rows_left)
    moves = plan_with(variant, view, weights, budget) or way_out(variant, view, cap=budget)
    return [_on_the_table(move, (*order, RESERVE, FOUNDATION)) for move in moves]


def _on_the_table(text: str, real_pile: tuple[int, ...]) -> str:
    move = parse_move(text)
    if not isinstance(move, Transfer):
        return text
    return str(Transfer(real_pile[move.source], real_pile[move.target], move.count))


def _is_safe(position: Position, text: str) -> bool:
    move = parse_move(text)
    return (
        isinstance(move, Transfer)
        and move.target == FOUNDATION
        and position.is_safe(position.piles[move.source][-1])
    )


def _time_taken(position: Position, text: str, new_row: bool, rng: Random) -> float:
    move = parse_move(text)
    if not isinstance(move, Transfer):
        typical = _DEAL_MS
    elif move.target != FOUNDATION:
        typical = _TRANSFER_MS + (_PONDER_MS if rng.random() < _PONDER_CHANCE else 0)
    elif _is_safe(position, text):
        typical = _SAFE_CARD_MS
    else:
        typical = _FOUNDATION_MS
    return (typical + (_NEW_ROW_MS if new_row else 0)) * rng.triangular(0.5, 1.8, 0.8)
