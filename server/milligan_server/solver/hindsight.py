"""Where a lost game slipped: the last position from which the solver still finds a win."""

from collections.abc import Iterator
from contextlib import suppress
from time import process_time

from milligan_protocol.notation import Action
from milligan_protocol.vocabulary import Variant
from milligan_server.engine import RULES, Game, Position
from milligan_server.solver.solving import Exhausted, OutOfTime, attempt


def last_winnable(
    variant: Variant,
    deck: bytes,
    turns: list[str],
    *,
    seconds: float,
    position: Position | None = None,
) -> tuple[int, list[str]] | None:
    """The largest n found for which the position after `turns[:n]` wins, and the line from there.

    The turns start from `position`, or else the deal. Raises `IllegalMove` if they do not replay.
    """
    deadline = process_time() + seconds
    path = _path(Game(RULES[variant], deck, position=position), turns)
    found = None
    won, lost = -1, len(path)  # Only the places on the path between these two are in doubt.
    next_effort = [0] * len(path)
    effort = 0
    with suppress(OutOfTime):
        while won + 1 < lost:
            for place in _probes(won, lost):
                if effort < next_effort[place]:
                    continue
                next_effort[place] = effort + 1
                turn, reached = path[place]
                try:
                    line = attempt(variant, deck, reached, effort, deadline)
                except Exhausted:
                    lost = place
                    break
                if line is not None:
                    won, found = place, (turn, line)
                    break
            else:
                effort += 1
    return found


def _path(game: Game, turns: list[str]) -> list[tuple[int, Position]]:
    """The positions that lead to the last one, each with the last turn after which it stood.

    Undone moves can be left out: if one led to a win, so does the position that undo went back
    to, and that stood later.
    """
    path = [(0, game.position)]
    for played, turn in enumerate(turns, 1):
        game.replay(turn)
        if turn == Action.UNDO:
            del path[-2:]
        elif turn == Action.RESTART:
            path.clear()
        path.append((played, game.position))
    return path


def _probes(won: int, lost: int) -> Iterator[int]:
    """Places 1, 2, 4... past the last win, farthest first.

    A failure proves nothing, so bisection would be misled by one hard position.
    """
    for doublings in range((lost - won).bit_length(), -1, -1):
        yield min(won + (1 << doublings), lost - 1)
