"""An opening: the moves from the deal to the position that everyone starts from."""

from typing import Final

from milligan_protocol.notation import Action, NotationError, Shorthand, parse_move
from milligan_protocol.text import printable
from milligan_server.engine.game import Game
from milligan_server.engine.position import Position
from milligan_server.engine.rules import IllegalMove
from milligan_server.engine.variants import Rules

_QUOTED_CHARACTERS: Final = 12


def position_after(
    rules: Rules, deck: bytes, opening: str, *, empties_stock: bool = True
) -> Position:
    """Where moves in full notation, joined by white space, lead.

    Raises `IllegalMove` unless they are legal, leave cards to play, and if asked, empty the stock.
    """
    game = Game(rules, deck)
    for number, text in enumerate(opening.split(), 1):
        try:
            _play(game, text)
        except (IllegalMove, NotationError) as reason:
            raise IllegalMove(
                f"Move {number} of the opening, {_quoted(text)}, cannot be played. {reason}"
            ) from None
    if empties_stock and (rows := game.position.rows_left):
        left = "1 row" if rows == 1 else f"{rows} rows"
        raise IllegalMove(f"An opening must empty the stock, and this one leaves {left} to deal.")
    if game.won:
        raise IllegalMove("An opening must leave cards to play, and this one wins the game.")
    return game.position


def _play(game: Game, text: str) -> None:
    move = parse_move(text)
    if isinstance(move, Shorthand):
        raise IllegalMove("An opening is written in full, with no shorthands.")
    if move in (Action.UNDO, Action.RESTART):
        raise IllegalMove("An opening takes no move back.")
    game.play(move)


def _quoted(text: str) -> str:
    cut = "..." if len(text) > _QUOTED_CHARACTERS else ""
    return f'"{printable(text[:_QUOTED_CHARACTERS])}{cut}"'
