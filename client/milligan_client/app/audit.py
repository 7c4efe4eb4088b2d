"""Holding a server to its word: was the deal the one that it committed to beforehand?"""

from milligan_client.app.recording import dealt_rows
from milligan_client.errors import MilliganError
from milligan_protocol.cards import STOCK_ROWS
from milligan_protocol.deals import commitment_for
from milligan_protocol.messages import Ack, Board, Room


class DealAudit:
    """Notes what a race showed while its seed was secret."""

    def __init__(self, room: Room) -> None:
        self.race = room.race
        self._variant = room.variant
        self._commitment = room.commitment
        self._rows: dict[int, list[str]] = {}

    def see(self, board: Board, ack: Ack | None = None) -> None:
        if board.seq == 0:
            self._rows[0] = [card for column in board.columns for card in column]
        if ack and ack.dealt and ack.seq == board.seq:
            self._rows[STOCK_ROWS - board.rows_left] = ack.dealt

    def verdict(self, seed: str) -> tuple[bool, str]:
        try:
            rows = dict(enumerate(dealt_rows(seed)))
        except MilliganError as error:
            return False, str(error)
        if commitment_for(self._variant, seed) != self._commitment:
            return False, "Warning: this seed is not the one that the server committed to."
        if any(rows.get(number) != row for number, row in self._rows.items()):
            return False, "Warning: the cards that you were dealt are not this seed's."
        seen = {0: "", 1: " and the row you saw"}.get(
            len(self._rows), f" and the {len(self._rows)} rows you saw"
        )
        return True, f"Checked: the seed matches the commitment{seen}."
