"""Which transfers are legal, and why the others are not. `objection` is the one authority."""

from typing import Final, TypeVar

from milligan_protocol.cards import COLUMNS
from milligan_protocol.notation import FOUNDATION, RESERVE, Shorthand, Transfer
from milligan_server.engine.cards import (
    ACCEPTS,
    ACE,
    BUILDS_ON,
    IS_RED,
    KIND,
    KING,
    RANK,
    SUIT,
    in_words,
    run_length,
)
from milligan_server.engine.position import Position
from milligan_server.engine.variants import Rules

_Move = TypeVar("_Move")
MoveTable = list[list[list[_Move]]]
"""By source, count and target."""

TRANSFERS: Final = [
    [
        [Transfer(source, target, count) for target in range(FOUNDATION + 1)]
        for count in range(KING + 1)
    ]
    for source in range(RESERVE + 1)
]
WRITTEN: Final = [[list(map(str, moves)) for moves in by_count] for by_count in TRANSFERS]

_COLUMNS: Final = range(COLUMNS)
_LONGEST_FIRST: Final = tuple(tuple(range(longest, 0, -1)) for longest in range(KING + 1))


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
    """Exactly those that `objection` allows, by source, best first."""
    return legal_and_best(rules, position, TRANSFERS)[0]


def legal_and_best(
    rules: Rules, position: Position, table: MoveTable[_Move]
) -> tuple[list[_Move], list[_Move]]:
    """The legal transfers as `table` has them, found without asking `objection`; each pile's first.

    Best is a foundation, then a card to build on, an empty column and the reserve, and among
    equals the longer run. An empty column comes last for a column that is all one run.
    """
    piles, wanted = position.piles, position.wanted
    homes: dict[int, tuple[int, ...]] = {}
    spaces = []
    for column in _COLUMNS:
        if pile := piles[column]:
            accepted = ACCEPTS[pile[-1]]
            homes[accepted] = (*homes[accepted], column) if accepted in homes else (column,)
        else:
            spaces.append(column)
    reserve_is_free = rules.has_reserve and not position.rows_left and not piles[RESERVE]

    legal: list[_Move] = []
    best: list[_Move] = []
    for source, pile in enumerate(piles):
        if not pile:
            continue
        by_count, longest = table[source], run_length(pile)
        counts = (longest,) if source == RESERVE else _LONGEST_FIRST[longest]
        moves = [by_count[1][FOUNDATION]] if pile[-1] in wanted else []
        for count in counts:
            if (kind := KIND[pile[-count]]) in homes:
                for target in homes[kind]:
                    moves.append(by_count[count][target])
        after_builds = len(moves)
        for count in counts if spaces else ():
            if not rules.kings_only or RANK[pile[-count]] == KING:
                for target in spaces:
                    moves.append(by_count[count][target])
        if reserve_is_free:
            place = after_builds if longest == len(pile) else len(moves)
            moves[place:place] = [by_count[count][RESERVE] for count in counts]
        if moves:
            best.append(moves[0])
            legal += moves
    return legal, best


def expand(rules: Rules, position: Position, shorthand: Shorthand) -> Transfer:
    """The legal transfer that a shorthand stands for."""
    source, target = shorthand.source, shorthand.target
    for move in legal_transfers(rules, position):
        if move.source == source and target in (None, move.target):
            return move
    pile = position.piles[source]
    if target is None and pile:
        raise IllegalMove(f"There is nowhere to put {in_words(pile[-1])}.")
    count = 1 if target == FOUNDATION else max(run_length(pile), 1)
    attempt = Transfer(source, FOUNDATION if target is None else target, count)
    raise IllegalMove(objection(rules, position, attempt))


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
    wanted = position.wanted
    for source, pile in enumerate(position.piles):
        if pile and pile[-1] in wanted and is_safe(position, pile[-1]):
            return Transfer(source, FOUNDATION)
    return None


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
