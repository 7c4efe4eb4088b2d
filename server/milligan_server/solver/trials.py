"""Trying out a position that a sprint might start from: how bots fare, and how short a win is."""

import math
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from random import Random
from statistics import median
from typing import Final, NamedTuple

from milligan_protocol.cards import CARDS_IN_PLAY
from milligan_protocol.notation import FOUNDATION, RESERVE, Transfer, parse_move
from milligan_protocol.vocabulary import Strength, Variant
from milligan_server.engine import RULES, Game, Position, Rules, legal_transfers
from milligan_server.solver.bots import bot_run
from milligan_server.solver.novice import Novice
from milligan_server.solver.search import Stage
from milligan_server.solver.weights import weights_for

PANEL: Final = {Strength.REGULAR: 8, Strength.BEGINNER: 12}
"""How many bots of each strength try a position."""
_SCOUTS: Final = 4
# Going back seldom saves a novice who has lost at Miss Milligan, so its easy starts must be surer.
_NOVICES: Final = {Variant.MISS_MILLIGAN: 64, Variant.MILLIE: 24, Variant.IMPERIAL_GUARDS: 24}

# The search for a shortcut charges six times the usual for each move.
_SHORTCUT_MOVE_CHARGE: Final = 300
_SHORTCUT_BUDGET: Final = 400

Turns = list[list[str]]
"""Each move made by hand, with the automatic moves that follow it."""


class _Win(NamedTuple):
    turns: Turns
    seconds: float


class Trial:
    """The position after `opening`, from which `rest` wins. Each test runs when first needed."""

    def __init__(self, variant: Variant, deck: bytes, opening: Turns, rest: Turns) -> None:
        self.opening = opening
        self._variant = variant
        self._deck = deck
        self._rest = rest
        game = Game(RULES[variant], deck)
        for turn in opening:
            game.replay(" ".join(turn))
        self._position = game.position
        self._outcomes: dict[tuple[Strength, int], _Win | None] = {}

    @cached_property
    def is_obvious(self) -> bool:
        return obvious_moves_win(RULES[self._variant], self._position)

    def trips_a_beginner(self) -> bool:
        """Whether one of the first few loses, which is a cheap sign of a start that is not easy."""
        return None in islice(self._outcomes_of(Strength.BEGINNER), _SCOUTS)

    def suits_novices(self) -> bool:
        """Whether each of several wins, though it looks only one move ahead."""
        rng = Random(self._deck)
        for _ in range(_NOVICES[self._variant]):
            game = self._new_game()
            Novice(game, rng).play()
            if not game.won:
                return False
        return True

    def losses(self, strength: Strength) -> int:
        return PANEL[strength] - len(self._wins(strength))

    def median_seconds(self, strength: Strength) -> float:
        return median([win.seconds for win in self._wins(strength)] or [math.inf])

    @cached_property
    def searched_win(self) -> Turns:
        """The given win, or a shortcut if a search that grudges every move finds one."""
        weights = weights_for(self._variant, 0)._replace(move=_SHORTCUT_MOVE_CHARGE)
        nodes = Stage(RULES[self._variant], weights, 0).explore([(self._position, None)])
        for node in islice(nodes, _SHORTCUT_BUDGET):
            if node.won:
                return min(self._rest, in_turns(self._new_game(), node.moves()), key=len)
        return self._rest

    def known_wins(self) -> list[Turns]:
        by_bots = [win.turns for strength in PANEL for win in self._wins(strength)]
        return [self.searched_win, *by_bots]

    def _wins(self, strength: Strength) -> list[_Win]:
        return [win for win in self._outcomes_of(strength) if win]

    def _outcomes_of(self, strength: Strength) -> Iterator[_Win | None]:
        for number in range(PANEL[strength]):
            if (strength, number) not in self._outcomes:
                self._outcomes[strength, number] = self._play(strength, number)
            yield self._outcomes[strength, number]

    def _play(self, strength: Strength, number: int) -> _Win | None:
        # A random seed fixes a bot's tastes, so one panel for all deals would have a bias.
        rng_seed = int.from_bytes(self._deck) + number
        run = bot_run(
            self._variant,
            self._deck,
            strength,
            rng_seed=rng_seed,
            position=self._position,
            in_public=False,
        )
        game = self._new_game()
        turns = in_turns(game, [move for _, turn in run for move in turn.split()])
        return _Win(turns, run[-1][0] / 1000) if game.won else None

    def _new_game(self) -> Game:
        return Game(RULES[self._variant], self._deck, position=self._position)


def obvious_moves_win(rules: Rules, position: Position) -> bool:
    """Whether it is enough to send up any card that fits, or else to uncover one in one move."""
    while moves := list(_obvious_moves(rules, position)):
        position = position.after(min(moves, key=_reluctance))
    return position.foundation_count == CARDS_IN_PLAY


def _reluctance(move: Transfer) -> tuple[int, ...]:
    return move.target != FOUNDATION, move.target == RESERVE, move.source, move.target, move.count


def _obvious_moves(rules: Rules, position: Position) -> Iterator[Transfer]:
    for move in legal_transfers(rules, position):
        left = position.piles[move.source][: -move.count]
        if move.target == FOUNDATION or (left and position.foundation_for(left[-1]) is not None):
            yield move


def rearrangements(turns: Turns) -> int:
    """How many moves go elsewhere than to a foundation."""
    moves = (parse_move(turn[0]) for turn in turns)
    return sum(isinstance(move, Transfer) and move.target != FOUNDATION for move in moves)


def in_turns(game: Game, line: Iterable[str]) -> Turns:
    """Play a line that sends up every safe card at once, and return it as auto-play plays it."""
    turns: Turns = []
    moves = iter(line)
    for move in moves:
        turns.append(game.play(parse_move(move), auto=True).moves)
        for _ in turns[-1][1:]:
            next(moves)
    return turns
