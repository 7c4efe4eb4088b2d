"""The client's picture of its room, kept up to date from the server's messages."""

from msgspec.structs import asdict, replace

from milligan_client import boards
from milligan_protocol.cards import CARD_NUMBERS, COLUMNS, RANKS
from milligan_protocol.codec import DecodeError
from milligan_protocol.messages import Ack, AnyMessage, Board, Progress, Result, Rival, Room
from milligan_protocol.notation import Action
from milligan_protocol.vocabulary import Phase


class Mirror:
    """Messages are replaced, never changed, so whatever a caller holds stays as it was."""

    def __init__(self) -> None:
        self.room: Room | None = None
        self.board: Board | None = None
        self.rival: Rival | None = None
        self.result: Result | None = None

    def clear(self) -> None:
        self.room = self.board = self.rival = self.result = None

    def apply(self, message: AnyMessage) -> None:
        """Raises `DecodeError` if a message cannot be true of the board."""
        race = self.room.race if self.room else None
        match message:
            case Room():
                if message.race != race:
                    self.clear()
                # A failover can take a race back to an earlier phase.
                if message.phase != Phase.FINISHED:
                    self.result = None
                if message.phase in (Phase.LOBBY, Phase.COUNTDOWN):
                    self.board = self.rival = None
                self.room = message
            case Board() if message.race == race:
                _check_shape(message)
                self.board = message
            case Rival() if message.race == race:
                _check_shape(message)
                self.rival = message
            case Result() if message.race == race:
                self.result = message
            case Progress() if self.room and message.race == race:
                news = {entry.id: asdict(entry) for entry in message.players}
                players = [replace(old, **news.get(old.id, {})) for old in self.room.players]
                self.room = replace(self.room, players=players)
            case Ack() if self.board and message.seq == self.board.seq + 1:
                if message.moves != [Action.UNDO]:  # A board follows that.
                    self.board = _played(self.board, message)


def _played(board: Board, ack: Ack) -> Board:
    try:
        board = boards.after(board, ack.moves, ack.dealt)
    except ValueError as error:
        raise DecodeError(f"The server's move does not fit the board ({error}).") from None
    if ack.dealt:
        _check_shape(board)
    board.legal = ack.legal
    return board


def _check_shape(board: Board | Rival) -> None:
    cards = (card for pile in (*board.columns, board.reserve) for card in pile)
    if not (
        len(board.columns) == len(board.foundations) == COLUMNS
        and all(0 <= height <= len(RANKS) for height in board.foundations)
        and all(card in CARD_NUMBERS for card in cards)
    ):
        raise DecodeError("The server sent a board that is not one of this game.")
