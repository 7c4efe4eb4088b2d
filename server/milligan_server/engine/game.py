"""One player's game: a position, the stock behind it, and the way back for undo."""

from functools import cache
from typing import Final

from msgspec import Struct

from milligan_protocol.cards import CARDS_IN_PLAY
from milligan_protocol.notation import (
    FOUNDATION,
    Action,
    AnyMove,
    NotationError,
    Shorthand,
    Transfer,
    parse_move,
)
from milligan_server.engine.choices import Choices, transfers
from milligan_server.engine.position import Position, dealt_row
from milligan_server.engine.rules import (
    IllegalMove,
    expand,
    objection,
    safe_move,
)
from milligan_server.engine.variants import Rules

_STEP_BYTES: Final = 3
_DEAL: Final = Action.DEAL.value
_GOING_BACK: Final = (Action.UNDO, Action.RESTART)
_written: Final = cache(Transfer.__str__)  # Only legal transfers are written, and they are few.


class Play(Struct, gc=False):
    """What one accepted move did."""

    moves: list[str]
    """The move in full notation, then any automatic ones."""
    dealt: bytes | None = None


class Game:
    """A refused move raises `IllegalMove` and changes nothing.

    Undo retraces a trail of three bytes a step rather than keeping positions, because a server
    holds thousands of games, each up to thousands of moves past its last deal.

    Only a game that starts with the stock empty, as a sprint does, can be restarted.
    """

    __slots__ = ("_start", "_steps", "_turns", "deck", "position", "rules", "undo")

    def __init__(
        self, rules: Rules, deck: bytes, *, undo: bool = True, position: Position | None = None
    ) -> None:
        self.rules = rules
        self.deck = deck
        self.undo = undo
        self.position = position or Position.opening(deck)
        self._start = None if self.position.rows_left else self.position
        self._steps = bytearray()  # source, target, and then the count or which foundation
        self._turns = bytearray()  # how many steps each turn since the last deal took

    @property
    def won(self) -> bool:
        return self.position.foundation_count == CARDS_IN_PLAY

    def legal_moves(self) -> list[str]:
        return self.choices().legal

    def choices(self) -> Choices:
        choices = transfers(self.rules, self.position)
        if self.position.rows_left:
            choices.legal.append(_DEAL)
        return choices

    def play(self, move: AnyMove, *, auto: bool = False) -> Play:
        """Play a move and, with `auto`, the safe foundation moves that follow it."""
        if isinstance(move, Transfer):
            if reason := objection(self.rules, self.position, move):
                raise IllegalMove(reason)
            play = self._begin_turn(move)
        elif isinstance(move, Shorthand):
            play = self._begin_turn(expand(self.rules, self.position, move))
        elif move is Action.DEAL:
            play = self._deal()
        else:
            return self._take_back() if move is Action.UNDO else self._restart()
        while auto and (follower := safe_move(self.position)):
            self._step(follower)
            play.moves.append(_written(follower))
        return play

    def replay(self, played: str) -> None:
        """Play a recorded turn, such as `35 4f`: one move, then automatic ones.

        A fault in a later move of the turn leaves the earlier ones played.
        """
        try:
            first, *followers = map(parse_move, played.split(" "))
        except NotationError as error:
            raise IllegalMove(str(error)) from None
        if isinstance(first, Shorthand):
            raise IllegalMove("A recorded move is written in full, not as a shorthand.")
        self.play(first)
        for move in followers:
            if first in _GOING_BACK or not isinstance(move, Transfer) or not self._is_safe(move):
                raise IllegalMove(f"{move} is not a safe foundation move, so it cannot follow.")
            self._step(move)

    def _is_safe(self, move: Transfer) -> bool:
        return (
            move.target == FOUNDATION
            and objection(self.rules, self.position, move) is None
            and self.position.is_safe(self.position.piles[move.source][-1])
        )

    def _begin_turn(self, move: Transfer) -> Play:
        self._turns.append(0)
        self._step(move)
        return Play([_written(move)])

    def _step(self, move: Transfer) -> None:
        position = self.position
        if self._turns:  # What follows a deal by itself belongs to the deal, and stays.
            detail = move.count
            if move.target == FOUNDATION:
                detail = position.foundation_for(position.piles[move.source][-1]) or 0
            self._steps.extend((move.source, move.target, detail))
            self._turns[-1] += 1
        self.position = position.after(move)

    def _deal(self) -> Play:
        if not self.position.rows_left:
            raise IllegalMove("The stock is empty.")
        row = dealt_row(self.deck, self.position.rows_left - 1)
        self.position = self.position.after_deal(row)
        self._forget_turns()
        return Play([_DEAL], row)

    def _take_back(self) -> Play:
        self._require_a_way_back()
        for _ in range(self._turns.pop()):
            source, target, detail = self._steps[-_STEP_BYTES:]
            del self._steps[-_STEP_BYTES:]
            if target == FOUNDATION:
                self.position = self.position.with_card_back(detail, source)
            else:
                self.position = self.position.after(Transfer(target, source, detail))
        return Play([Action.UNDO.value])

    def _restart(self) -> Play:
        if self._start is None:
            raise IllegalMove("Only a sprint can be started again.")
        self._require_a_way_back()
        self.position = self._start
        self._forget_turns()
        return Play([Action.RESTART.value])

    def _require_a_way_back(self) -> None:
        if not self.undo:
            raise IllegalMove("Undo is switched off in this room.")
        if self._turns:
            return
        if self._start is None:
            raise IllegalMove("There is nothing to undo: undo stops at the latest deal.")
        raise IllegalMove("There is nothing to undo: you are at the start of the sprint.")

    def _forget_turns(self) -> None:
        self._steps.clear()
        self._turns.clear()
