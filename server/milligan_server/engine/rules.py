"""Which transfers are legal, and why the others are not. `objection` is the one authority."""

from typing import cast

from milligan_protocol.notation import FOUNDATION, RESERVE, Shorthand, Transfer, parse_move
from milligan_server.engine.cards import (
    BUILDS_ON,
    KING,
    RANK,
    in_words,
    run_length,
)
from milligan_server.engine.choices import transfers
from milligan_server.engine.position import Position
from milligan_server.engine.variants import Rules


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
    return cast(list[Transfer], list(map(parse_move, transfers(rules, position).legal)))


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


def safe_move(position: Position) -> Transfer | None:
    """The leftmost safe foundation move, the reserve coming last."""
    wanted = position.wanted
    for source, pile in enumerate(position.piles):
        if pile and pile[-1] in wanted and position.is_safe(pile[-1]):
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
