"""Where a run slipped: the move that turned a winnable position into a lost one.

Each position of a run leads to the next, so the winnable ones all come before the lost ones, and
the slip is found by bisection. While stock remains, a win can be found but no loss proved.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from time import process_time
from typing import Final

from msgspec import Struct

from milligan_protocol.notation import Action
from milligan_protocol.vocabulary import Variant
from milligan_server.engine import RULES, Game, Position
from milligan_server.solver.reasons import why
from milligan_server.solver.solving import Exhausted, OutOfTime, attempt
from milligan_server.solver.verdicts import DEEP_CAP, UNKNOWN, Verdict, judge

REVIEW_SECONDS: Final = 5.0
"""How long to give a review. Only one that cannot prove its slip takes it all."""

_EFFORTS: Final = range(12)
_CAPS: Final = (400, DEEP_CAP)


class Slip(Struct, frozen=True):
    move: str
    """Without the automatic moves that followed it."""
    proved: bool
    """Otherwise no win was found after it, but there may be one."""
    why: str


class Review(Struct, frozen=True):
    """The last position of a run that is known to be winnable."""

    seq: int
    position: Position
    line: list[str]
    slip: Slip | None
    """The turn after `seq`, unless the run ended there."""


def review(
    variant: Variant,
    deck: bytes,
    start: Position,
    turns: Sequence[str],
    *,
    seconds: float,
    proof: list[str] | None = None,
) -> Review | None:
    """None if no win is known even from `start`. `proof` is one from there.

    If the run ends winnable after a restart, this is of the latest try that did slip.
    """
    deadline = process_time() + seconds
    game = Game(RULES[variant], deck, position=start)
    positions = [start]
    for turn in turns:
        game.replay(turn)
        positions.append(game.position)

    restarts = [seq for seq, turn in enumerate(turns) if turn == Action.RESTART]
    as_it_ended = None
    for end in (len(turns), *reversed(restarts)):
        path = [(seq, positions[seq]) for seq in path_of(turns[:end])]
        search = _Bisection(variant, deck, path, proof, deadline)
        found = search.review(turns)
        if end == len(turns):
            as_it_ended = found
        if found is None or (found.slip and (found is as_it_ended or search.ends_lost)):
            return found or as_it_ended
    return as_it_ended


def path_of(turns: Sequence[str]) -> list[int]:
    """The positions that lead to the last one, each as the last `seq` at which it stood."""
    path = [0]
    for seq, turn in enumerate(turns, 1):
        if turn == Action.UNDO:
            del path[-2:]
        elif turn == Action.RESTART:
            path.clear()
        path.append(seq)
    return path


class _Bisection:
    """Only the places on the path between `_won` and `_lost` are in doubt."""

    def __init__(
        self,
        variant: Variant,
        deck: bytes,
        path: list[tuple[int, Position]],
        proof: list[str] | None,
        deadline: float,
    ) -> None:
        self._variant = variant
        self._deck = deck
        self._path = path
        self._deadline = deadline
        self._won, self._line = -1, list[str]()
        self._lost, self._loss = len(path), UNKNOWN
        if proof:
            self._note_win(0, proof)

    @property
    def ends_lost(self) -> bool:
        return self._loss.lost

    def review(self, turns: Sequence[str]) -> Review | None:
        with suppress(OutOfTime):
            for effort in _EFFORTS:
                self._narrow(effort)
        if self._won < 0:
            return None
        seq, before = self._path[self._won]
        if self._won + 1 == len(self._path):
            return Review(seq, before, self._line, None)
        move, after = turns[seq].split()[0], self._path[self._won + 1][1]
        verdict = self._loss if self._won + 1 == self._lost else UNKNOWN
        slip = Slip(move, verdict.lost, why(before, move, after, verdict, self._line))
        return Review(seq, before, self._line, slip)

    def _narrow(self, effort: int) -> None:
        tried: set[int] = set()
        while (place := next((p for p in self._probes() if p not in tried), None)) is not None:
            tried.add(place)
            verdict = self._judge(self._path[place][1], effort)
            if verdict.line is not None:
                self._note_win(place, verdict.line)
            elif verdict.lost:
                self._lost, self._loss = place, verdict

    def _probes(self) -> Iterator[int]:
        """The end, then the middle, and in case that is unknown, places ever nearer each bound."""
        gap = self._lost - self._won
        if gap > 1 and self._lost == len(self._path):
            yield self._lost - 1
        for halvings in range(1, gap.bit_length()):
            yield self._won + (gap >> halvings)
            yield self._lost - (gap >> halvings)

    def _judge(self, position: Position, effort: int) -> Verdict:
        if process_time() >= self._deadline:
            raise OutOfTime
        if not position.rows_left:
            return judge(self._variant, position, cap=_CAPS[effort] if effort < len(_CAPS) else 0)
        with suppress(Exhausted):
            return Verdict(attempt(self._variant, self._deck, position, effort, self._deadline))
        return UNKNOWN

    def _note_win(self, place: int, line: list[str]) -> None:
        """The line also wins from any later position of the path that it passes through."""
        places = {position: place for place, (_, position) in enumerate(self._path)}
        game = Game(RULES[self._variant], self._deck, position=self._path[place][1])
        self._won, self._line = places[game.position], line
        for played, move in enumerate(line, 1):
            game.replay(move)
            if places.get(game.position, -1) > self._won:
                self._won, self._line = places[game.position], line[played:]
