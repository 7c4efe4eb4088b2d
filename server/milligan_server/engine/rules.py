"""Which transfers are legal, and why the others are not. `objection` is the one authority."""

from collections.abc import Iterable, Iterator
from typing import Final

from milligan_protocol.notation import FOUNDATION, RESERVE, Shorthand, Transfer
from milligan_server.engine.cards import (
    ACE,
    BUILDS_ON,
    IS_RED,
    KING,
    RANK,
    SUIT,
    in_words,
    run_length,
)
from milligan_server.engine.position import Position
from milligan_server.engine.variants import Rules

_SOURCES: Final = range(RESERVE + 1)
_TARGETS: Final = range(FOUNDATION + 1)


class IllegalMove(Exception):
    """The message says why, in a player's words."""


def objection(rules: Rules, position: Position, move: Transfer) -> str | None:
    """Why `move` is illegal, or `None` if it is legal."""
    source, target, count = move.source, move.target, move.count
    if source == RESERVE or target == RESERVE:
        if not rules.has_reserve:
            return "This game has no reserve."
        if position.rows_left:
            return "The reserve opens when the stock is empty."
    pile = position.piles[source]
    if not pile:
        return f"{_pile_name(source)} is empty."
    if source == target:
        return "Those cards are already there."
    if target == FOUNDATION:
        return _foundation_objection(position, pile[-1], count)
    if count > len(pile):
        return f"{_pile_name(source)} does not have {count} cards."
    if count > 1 and count > run_length(pile):
        return "Only a run going down in alternating colours moves together."
    if target == RESERVE:
        return "The reserve holds one card or run at a time." if position.reserve else None
    if source == RESERVE and count < len(pile):
        return "The run in the reserve returns to a column whole."
    return _column_objection(rules, position.piles[target], pile[-count])


def legal_transfers(rules: Rules, position: Position) -> list[Transfer]:
    return [move for source in _SOURCES for move in _legal_from(rules, position, source)]


def expand(rules: Rules, position: Position, shorthand: Shorthand) -> Transfer:
    """The legal transfer that a shorthand stands for."""
    source, target = shorthand.source, shorthand.target
    choices = [
        move for move in _legal_from(rules, position, source) if target in (None, move.target)
    ]
    if choices:
        return best_of(position, choices)
    pile = position.piles[source]
    if target is None and pile:
        raise IllegalMove(f"There is nowhere to put {in_words(pile[-1])}.")
    count = 1 if target == FOUNDATION else max(run_length(pile), 1)
    attempt = Transfer(source, FOUNDATION if target is None else target, count)
    raise IllegalMove(objection(rules, position, attempt))


def best_of(position: Position, moves: Iterable[Transfer]) -> Transfer:
    return max(moves, key=lambda move: (_appeal(position, move), move.count))


def is_safe(position: Position, card: int) -> bool:
    """Whether no game can be lost by sending `card` to a foundation now."""
    below = RANK[card] - 1
    heights = position.foundations
    own = 2 * SUIT[card]
    if RANK[card] == ACE:
        return True
    if min(heights[own], heights[own + 1]) != below:
        return False
    other_colour = heights[:2] + heights[6:] if IS_RED[card] else heights[2:6]
    return below == ACE or min(other_colour) >= below


def safe_move(position: Position) -> Transfer | None:
    """The leftmost safe foundation move, the reserve coming last."""
    for source, pile in enumerate(position.piles):
        if pile and position.foundation_for(pile[-1]) is not None and is_safe(position, pile[-1]):
            return Transfer(source, FOUNDATION)
    return None


def _legal_from(rules: Rules, position: Position, source: int) -> Iterator[Transfer]:
    pile = position.piles[source]
    if not pile:
        return
    longest = run_length(pile)
    for target in _TARGETS:
        for count in _counts_worth_trying(position, pile, longest, target):
            move = Transfer(source, target, count)
            if objection(rules, position, move) is None:
                yield move


def _counts_worth_trying(position: Position, pile: bytes, longest: int, target: int) -> range:
    if target == FOUNDATION:
        return range(1, 2)
    if target == RESERVE or not position.piles[target]:
        return range(1, longest + 1)
    count = RANK[position.piles[target][-1]] - RANK[pile[-1]]
    return range(max(count, 1), min(count, longest) + 1)


def _appeal(position: Position, move: Transfer) -> int:
    """How good a place the target is for a player who left the choice to us."""
    if move.target == FOUNDATION:
        return 4
    if move.target == RESERVE:
        return 1
    if position.piles[move.target]:
        return 3
    pile = position.piles[move.source]
    frees_nothing = move.source != RESERVE and run_length(pile) == len(pile)
    return 0 if frees_nothing else 2


def _foundation_objection(position: Position, card: int, count: int) -> str | None:
    if count > 1:
        return "Cards go to a foundation one at a time."
    if position.foundation_for(card) is None:
        return f"No foundation is ready for {in_words(card)}."
    return None


def _column_objection(rules: Rules, column: bytes, head: int) -> str | None:
    if not column:
        needs_king = rules.kings_only and RANK[head] != KING
        return "Only a king can fill an empty column." if needs_king else None
    if BUILDS_ON[head][column[-1]]:
        return None
    return (
        f"Columns build down in alternating colours, so {in_words(head)} "
        f"cannot go on {in_words(column[-1])}."
    )


def _pile_name(pile: int) -> str:
    return "The reserve" if pile == RESERVE else f"Column {pile + 1}"
