"""The client's picture of its room, kept up to date from the server's messages."""

from msgspec.structs import asdict, replace

from milligan_client import boards
from milligan_protocol import limits, messages
from milligan_protocol.cards import CARD_NUMBERS, COLUMNS, RANKS
from milligan_protocol.codec import DecodeError
from milligan_protocol.vocabulary import Phase

_Ratings = dict[str, messages.PlayerRating]


class Mirror:
    """Messages are replaced, never changed, so whatever a caller holds stays as it was."""

    def __init__(self) -> None:
        self.room: messages.Room | None = None
        self.board: messages.Board | None = None
        self.rival: messages.Rival | None = None
        self.result: messages.Result | None = None
        self.verdict: messages.Verdict | None = None
        self.night_table: messages.NightTable | None = None
        self.said: list[messages.Said] = []
        self.ratings: _Ratings = {}

    def clear(self) -> None:
        self.room = self.board = self.rival = self.result = self.night_table = self.verdict = None
        self.said, self.ratings = [], {}

    def apply(self, message: messages.AnyMessage) -> None:
        """Raises `DecodeError` if a message cannot be true of the board."""
        race = self.room.race if self.room else None
        match message:
            case messages.Room():
                if self.room and message.code != self.room.code:
                    self.clear()
                if message.race != race:
                    self.board = self.rival = self.result = self.verdict = None
                    self.ratings = _without_changes(self.ratings)
                if self.room and self.room.coach and not message.coach:
                    self.verdict = None
                if message.night is None:
                    self.night_table = None
                # A failover can take a race back to an earlier phase.
                if message.phase != Phase.FINISHED:
                    self.result = None
                if message.phase in (Phase.LOBBY, Phase.COUNTDOWN):
                    self.board = self.rival = None
                self.room = message
                self.said = [line for line in self.said if line.player in message.labels]
            case messages.Board() if message.race == race:
                _check_shape(message)
                self.board = message
            case messages.Rival() if message.race == race:
                _check_shape(message)
                self.rival = message
            case messages.Result() if message.race == race:
                self.result = message
            case messages.Verdict(lost=True) if message.race == race:
                self.verdict = message
            case messages.Hint(lost=True) if race:
                way_back = (message.back_to, message.undos)
                self.verdict = messages.Verdict(race, message.seq, True, *way_back)
            case messages.RoomRatings() if self.room:  # It may be ahead of its `room`, or behind.
                ratings = {each.id: each for each in message.players}
                self.ratings = ratings if message.race == race else _without_changes(ratings)
            case messages.NightTable() if self.room:
                self.night_table = message
            case messages.Said() if self.room:
                # Entering again repeats lines, and a watcher's reach a racer late.
                by_time = {line.at: line for line in (*self.said, message)}
                self.said = [by_time[at] for at in sorted(by_time)][-limits.SAID_KEPT :]
            case messages.Progress() if self.room and message.race == race:
                news = {entry.id: asdict(entry) for entry in message.players}
                players, leavers = (
                    [replace(old, **news.get(old.id, {})) for old in group]
                    for group in (self.room.players, self.room.leavers)
                )
                self.room = replace(self.room, players=players, leavers=leavers)
            case messages.Ack() if self.board and message.seq == self.board.seq + 1:
                if not boards.goes_back(message):
                    self.board = _played(self.board, message)


def _without_changes(ratings: _Ratings) -> _Ratings:
    return {player: replace(rating, change=None) for player, rating in ratings.items()}


def _played(board: messages.Board, ack: messages.Ack) -> messages.Board:
    try:
        board = boards.after(board, ack.moves, ack.dealt)
    except ValueError as error:
        raise DecodeError(f"The server's move does not fit the board ({error}).") from None
    if ack.dealt:
        _check_shape(board)
    board.legal, board.best, board.safe = ack.legal, ack.best, ack.safe
    return board


def _check_shape(board: messages.Board | messages.Rival) -> None:
    cards = (card for pile in (*board.columns, board.reserve) for card in pile)
    if not (
        len(board.columns) == len(board.foundations) == COLUMNS
        and all(0 <= height <= len(RANKS) for height in board.foundations)
        and all(card in CARD_NUMBERS for card in cards)
    ):
        raise DecodeError("The server sent a board that is not one of this game.")
