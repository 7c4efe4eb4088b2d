"""Carrying out moves that a server has accepted. Nothing here judges whether one is legal."""

from collections.abc import Iterable, Sequence

from milligan_protocol.cards import COLUMNS, RANKS, STOCK_ROWS, SUITS
from milligan_protocol.messages import Ack, Board
from milligan_protocol.notation import FOUNDATION, RESERVE, Action, Transfer, parse_move


def opening(race: str, row: Sequence[str]) -> Board:
    return Board(race, 0, [[card] for card in row], [0] * 8, [], STOCK_ROWS)


def pile(board: Board, number: int) -> list[str]:
    """A column or the reserve, by its number in the move notation."""
    return board.reserve if number == RESERVE else board.columns[number]


def same_cards(one: Board, other: Board) -> bool:
    fields = ("columns", "foundations", "reserve", "rows_left")
    return all(getattr(one, field) == getattr(other, field) for field in fields)


def goes_back(ack: Ack) -> bool:
    """Whether it is for an undo or a restart, whose outcome only the next board tells."""
    return ack.moves in ([Action.UNDO], [Action.RESTART])


def after(board: Board, moves: Iterable[str], dealt: Sequence[str] | None = None) -> Board:
    """The board one turn later. Raises `ValueError` if the cards are not there to be moved."""
    piles = [*board.columns, board.reserve]
    foundations = list(board.foundations)
    rows_left = board.rows_left
    for text in moves:
        move = parse_move(text)
        if move is Action.DEAL and dealt and rows_left:
            columns = zip(piles[:COLUMNS], dealt, strict=True)
            piles[:COLUMNS] = [[*column, card] for column, card in columns]
            rows_left, dealt = rows_left - 1, None
        elif isinstance(move, Transfer) and move.count <= len(piles[move.source]):
            source = piles[move.source]
            piles[move.source], cards = source[: -move.count], source[-move.count :]
            if move.target == FOUNDATION:
                foundations[_foundation_for(cards, foundations)] += 1
            else:
                piles[move.target] = piles[move.target] + cards
        else:
            raise ValueError(f"{text} cannot be played on this board")
    return Board(board.race, board.seq + 1, piles[:COLUMNS], foundations, piles[RESERVE], rows_left)


def _foundation_for(cards: list[str], heights: list[int]) -> int:
    ((rank, suit),) = map(tuple, cards)
    first = 2 * SUITS.index(suit)
    for foundation in (first, first + 1):
        if heights[foundation] == RANKS.index(rank):
            return foundation
    raise ValueError(f"no foundation is ready for {rank}{suit}")
