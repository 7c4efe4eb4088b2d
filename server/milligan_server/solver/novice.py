"""A simple, fallible player, who stands for a newcomer when sprints are graded and measured."""

from functools import lru_cache
from itertools import pairwise
from random import Random
from typing import Final

from milligan_protocol.notation import Transfer
from milligan_server.engine import Game, Position, legal_transfers
from milligan_server.engine.cards import BUILDS_ON, KING, RANK

_PATIENCE: Final = 25
"""How many moves it makes without a card going up before it gives up."""
_CARD_UP: Final = 3.0
_WHIM: Final = 0.3


class Novice:
    """Looks one move ahead, for cards up and fewer breaks in its columns, with auto-play on."""

    def __init__(self, game: Game, rng: Random) -> None:
        self.game = game
        self._rng = rng
        self._tried = {_outline(game.position)}
        # Novices differ in how they dislike these, counted in breaks.
        self._full_reserve = rng.uniform(1, 2)
        self._column_with_no_king = rng.uniform(0, 1)

    def play(self) -> list[str]:
        """Its turns until it wins or gives up. It never repeats a position, even after an undo."""
        turns, fruitless = [], 0
        while fruitless < _PATIENCE and (move := self._choose()):
            up = self.game.position.foundation_count
            turns.append(" ".join(self.game.play(move, auto=True).moves))
            fruitless = 0 if self.game.position.foundation_count > up else fruitless + 1
        return turns

    def _choose(self) -> Transfer | None:
        position = self.game.position
        options = {
            move: position.after(move) for move in legal_transfers(self.game.rules, position)
        }
        for move in sorted(options, key=lambda move: self._dislike(options[move])):
            if (outline := _outline(options[move])) not in self._tried:
                self._tried.add(outline)
                return move
        return None

    def _dislike(self, position: Position) -> float:
        columns = [pile for pile in position.columns if pile]
        ready = any(position.foundation_for(pile[-1]) is not None for pile in columns)
        return (
            sum(map(_breaks, columns))
            + self._column_with_no_king * sum(RANK[pile[0]] != KING for pile in columns)
            + self._full_reserve * bool(position.reserve)
            - _CARD_UP * (position.foundation_count + ready / 2)
            + _WHIM * self._rng.random()
        )


@lru_cache(maxsize=1024)
def _breaks(pile: bytes) -> int:
    return sum(not BUILDS_ON[card][under] for under, card in pairwise(pile))


def _outline(position: Position) -> tuple[bytes, ...]:
    return *sorted(position.columns), position.reserve
