"""Holding a server to its commitment, and a race file to its own moves."""

from collections.abc import Iterator, Sequence

from milligan_client.app.replays import Run, dealt_rows, starting_board
from milligan_client.boards import same_cards
from milligan_client.errors import MilliganError
from milligan_protocol.cards import CARDS_IN_PLAY, STOCK_ROWS
from milligan_protocol.deals import commitment_for
from milligan_protocol.messages import Ack, Board, Room
from milligan_protocol.notation import Action
from milligan_protocol.racefile import RaceFile
from milligan_protocol.text import exact_clock
from milligan_protocol.vocabulary import Status


class DealAudit:
    """Notes what a race showed while its seed was secret."""

    def __init__(self, room: Room) -> None:
        self.race = room.race
        self._variant = room.variant
        self._commitment = room.commitment
        self._start: Board | None = None
        self._rows: dict[int, list[str]] = {}

    def see(self, board: Board, ack: Ack | None = None) -> None:
        if board.seq == 0:
            self._start = board
        if ack and ack.dealt and ack.seq == board.seq:
            self._rows[STOCK_ROWS - board.rows_left] = ack.dealt

    def verdict(self, seed: str, opening: str | None = None) -> tuple[bool, str]:
        try:
            rows = dict(enumerate(dealt_rows(seed)))
            start = starting_board(seed, opening)
        except MilliganError as error:
            return False, f"Warning: {error}"
        if commitment_for(self._variant, seed) != self._commitment:
            return False, "Warning: this seed is not the one that the server committed to."
        if (self._start and not same_cards(self._start, start)) or any(
            rows.get(number) != row for number, row in self._rows.items()
        ):
            return False, "Warning: the cards that you were dealt are not this seed's."
        return True, f"Checked: the seed matches the commitment{self._seen(opening)}."

    def _seen(self, opening: str | None) -> str:
        if opening and self._start:
            return " and your starting cards"
        rows = len(self._rows) + bool(self._start)
        return {0: "", 1: " and the row you saw"}.get(rows, f" and the {rows} rows you saw")


def contradictions(race: RaceFile, runs: Sequence[Run]) -> Iterator[str]:
    """What can be seen without the rules. `milligan-server verify` also checks each move."""
    if commitment_for(race.variant, race.seed) != race.commitment:
        yield "The seed does not match the commitment."
    if len({run.player.id for run in runs}) < len(runs):
        yield "Two players have the same id."
    for run in runs:
        yield from (f"{run.player.name} {fault}." for fault in _faults_of(race, run))
    ranks = sorted((-run.player.score, run.player.ms) for run in runs)
    for player in (run.player for run in runs):
        if player.place != (place := ranks.index((-player.score, player.ms)) + 1):
            yield f"{player.name} has place {player.place}, but the scores and times give {place}."


def _faults_of(race: RaceFile, run: Run) -> Iterator[str]:
    player, score = run.player, max(run.counts)
    ms = run.times[run.counts.index(score)]
    if player.score != score:
        yield f"has a score of {player.score}, but the moves reach {score}"
    if [at for at, _ in player.moves] != run.times[1:]:
        yield "has moves that go back in time"
    if player.ms != ms:
        yield f"has a time of {exact_clock(player.ms)}, but the moves took {exact_clock(ms)}"
    if player.moves and run.times[-1] >= 1000 * race.time_limit:
        yield "has moves after the time limit"
    if (player.status == Status.WON) != (score == CARDS_IN_PLAY):
        yield f"is marked {player.status[:20]!r}, with {score} cards up"
    if not race.undo and {Action.UNDO, Action.RESTART} & set(run.turns):
        yield "takes moves back, though undo was off"
