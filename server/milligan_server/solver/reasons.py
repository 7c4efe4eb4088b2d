"""One true sentence on why a move lost the game.

Each states a fact about the cards, the verdict, or the first moves of the better line.
"""

from collections.abc import Iterator
from itertools import islice
from typing import Final

from milligan_protocol.cards import CARDS_IN_PLAY
from milligan_protocol.notation import FOUNDATION, RESERVE, Transfer, parse_move
from milligan_server.engine import Position
from milligan_server.engine.cards import in_words
from milligan_server.solver.verdicts import Verdict

_MOVES_IN_SIGHT: Final = 6
"""A reason that lies further along the win is not a simple one."""


def why(before: Position, played: str, after: Position, verdict: Verdict, win: list[str]) -> str:
    """`verdict` is of the position `after` the move, and `win` starts from the one `before`."""
    if verdict.reach is None:
        return "No win was found after this move, though there may be one."
    move = parse_move(played)
    if isinstance(move, Transfer):
        if move.target == RESERVE and verdict.reserve_is_stuck:
            return f"The reserve is now full, and {in_words(after.reserve[0])} can never leave it."
        reason = _went_up_too_soon if move.target == FOUNDATION else _took_a_needed_place
        if sentence := reason(before, move, win):
            return sentence
    if verdict.reach == after.foundation_count:
        return "After this move, no more cards could go up."
    return f"After this move, at most {verdict.reach} of the {CARDS_IN_PLAY} cards could be up."


def _went_up_too_soon(before: Position, slip: Transfer, win: list[str]) -> str | None:
    card = before.piles[slip.source][-1]
    too_soon = f"You sent {in_words(card)} up too soon: the win first"
    for move, head in _first_moves(before, win):
        if move.source == slip.source:
            break
        if move.target == slip.source:
            return f"{too_soon} builds {in_words(head)} on it."
        if move.target == FOUNDATION and head == card:
            return f"{too_soon} sends up the other one."
    return None


def _took_a_needed_place(before: Position, slip: Transfer, win: list[str]) -> str | None:
    """What the win first does with the pile that the slip put cards on."""
    place, put = before.piles[slip.target], before.piles[slip.source][-slip.count]
    taken = "fills the reserve" if slip.target == RESERVE else f"fills column {slip.target + 1}"
    if place:
        taken = f"covers {in_words(place[-1])}"
    has_moved = False
    for move, head in _first_moves(before, win):
        has_moved |= move.source == slip.source
        if move.target == slip.target:
            if head == put and has_moved:
                break  # It may be the same card, only later.
            other = in_words(head).replace("the", "the other", 1) if head == put else in_words(head)
            return f"This move {taken}, which the win needs for {other}."
        if move.source == slip.target:
            goes = "sends up" if move.target == FOUNDATION else "moves away"
            return f"This move {taken}, which the win {goes} first."
    return None


def _first_moves(position: Position, win: list[str]) -> Iterator[tuple[Transfer, int]]:
    """Each with the card that heads what it moves."""
    for move in islice(map(parse_move, win), _MOVES_IN_SIGHT):
        if not isinstance(move, Transfer):
            return
        yield move, position.piles[move.source][-move.count]
        position = position.after(move)
