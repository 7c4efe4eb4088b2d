"""Finished games, laid out for stepping through: race files, and the solver's wins."""

import bisect
import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from msgspec.structs import replace

from milligan_client import boards
from milligan_client.app import files, words
from milligan_client.errors import MilliganError
from milligan_protocol import limits
from milligan_protocol.cards import COLUMNS, STOCK_ROWS, card_names
from milligan_protocol.deals import deck_for
from milligan_protocol.messages import Board
from milligan_protocol.names import labels
from milligan_protocol.notation import Action
from milligan_protocol.racefile import FiledRun, RaceFile, RaceFileError, read_race_file
from milligan_protocol.text import normalise_seed, printable


def dealt_rows(seed: str) -> list[list[str]]:
    """The first row, then the twelve of the stock."""
    try:
        cards = card_names(deck_for(normalise_seed(seed)))
    except ValueError as error:
        raise MilliganError(f"The deal's seed is not valid: {error}") from None
    return [cards[start : start + COLUMNS] for start in range(0, len(cards), COLUMNS)]


def starting_board(seed: str, opening: str | None) -> Board:
    """Where every run begins: the first row, or the end of a sprint's opening."""
    if opening is None:
        return boards.opening("", dealt_rows(seed)[0])
    return replace(play_through(seed, opening.split(" "), "the opening")[-1], seq=0)


def play_through(
    seed: str, turns: Sequence[str], who: str, opening: str | None = None
) -> list[Board]:
    """The starting board, and the board after each turn."""
    return play_from(starting_board(seed, opening), dealt_rows(seed), turns, who)


def play_from(
    start: Board, rows: Sequence[Sequence[str]], turns: Sequence[str], who: str
) -> list[Board]:
    shown = [start]
    undoable: list[Board] = []
    for number, turn in enumerate(turns, 1):
        board = shown[-1]
        if turn == Action.UNDO and undoable:
            shown.append(replace(undoable.pop(), seq=number))
            continue
        if turn == Action.RESTART and not start.rows_left:
            shown.append(replace(shown[0], seq=number))
            undoable.clear()
            continue
        row = rows[STOCK_ROWS + 1 - board.rows_left] if board.rows_left else None
        try:
            shown.append(boards.after(board, turn.split(" "), row))
        except ValueError:
            raise MilliganError(
                printable(f"Move {number} of {who} does not fit the deal.")
            ) from None
        if shown[-1].rows_left == board.rows_left:
            undoable.append(board)
        else:
            undoable.clear()
    return shown


@dataclass(frozen=True)
class Run:
    """One player's game. `times` and `counts` begin with the starting board."""

    player: FiledRun
    times: list[int]
    counts: list[int]

    @classmethod
    def of(cls, race: RaceFile, player: FiledRun) -> Self:
        if len(player.moves) > limits.MOVES_IN_RUN:
            raise MilliganError(printable(f"{player.name} has more moves than a run can hold."))
        turns = [turn for _, turn in player.moves]
        shown = play_through(race.seed, turns, player.name, race.opening)
        times = itertools.accumulate((ms for ms, _ in player.moves), max, initial=0)
        return cls(player, list(times), [sum(board.foundations) for board in shown])

    @property
    def turns(self) -> list[str]:
        return [turn for _, turn in self.player.moves]

    def step_at(self, ms: float) -> int:
        return bisect.bisect_right(self.times, ms) - 1

    def count_at(self, ms: float) -> int:
        return self.counts[self.step_at(ms)]


def runs_of(race: RaceFile) -> list[Run]:
    """Everyone's game, under names that tell them apart."""
    # By position, since players whose records were removed may share an id.
    named = labels({str(index): player.name for index, player in enumerate(race.players)})
    players = zip(race.players, named.values(), strict=True)
    return [
        Run.of(race, replace(player, name=words.named(label, player.kind)))
        for player, label in players
    ]


def parse_race(data: bytes) -> RaceFile:
    try:
        race = read_race_file(data)
    except RaceFileError as error:
        raise MilliganError(str(error)) from None
    if not race.players:
        raise MilliganError("The race file holds no players.")
    return race


def load_race(path: Path) -> RaceFile:
    try:
        with path.open("rb") as file:
            return parse_race(file.read(limits.RACE_FILE_BYTES + 1))
    except OSError as error:
        raise MilliganError(printable(f"Cannot read {path}: {error.strerror}.")) from None


def save_race(text: str, path: Path | None = None) -> Path:
    """Write a race file, by default here and named after the race. Nothing is overwritten."""
    data = text.encode()
    if path is None:
        return files.save_here(data, f"milligan-{parse_race(data).race[-10:]}", ".json")
    return files.save(data, path)
