"""Seating recorded runs as ghosts."""

from collections.abc import Iterable

from milligan_protocol.cards import STOCK_ROWS
from milligan_protocol.notation import FOUNDATION, PILE_LETTERS, Action
from milligan_protocol.racefile import RecordedPlayer
from milligan_server.race import lifecycle
from milligan_server.race.model import Beat, Recording, Room


def haunt(room: Room, runs: Iterable[RecordedPlayer]) -> Room:
    for number, run in enumerate(runs, start=1):
        room = lifecycle.add_ghost(room, f"ghost-{number}", run.name, ghost_of(run.moves))
    return room


def ghost_of(turns: Iterable[tuple[int, str]]) -> Recording:
    """Only the counts against the clock: a ghost carries no moves, so it can betray no card.

    The counts are read off the notation, since replaying long runs would hold up the event loop.
    """
    beats = []
    foundations = [0]  # The count after each turn that has not been undone.
    score, score_ms, rows_left = 0, 0, STOCK_ROWS
    for ms, played in turns:
        if played == Action.UNDO:
            foundations.pop()
            continue
        foundations.append(foundations[-1] + played.count(PILE_LETTERS[FOUNDATION]))
        dealt, scored = played.startswith(Action.DEAL), foundations[-1] > score
        if dealt:
            rows_left -= 1
        if scored:
            score, score_ms = foundations[-1], ms
        if dealt or scored:
            beats.append(Beat(ms, "", score, score, score_ms, rows_left))
    return tuple(beats)
