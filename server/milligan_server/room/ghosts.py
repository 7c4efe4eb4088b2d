"""Seating recorded runs as ghosts."""

from collections.abc import Iterable

from milligan_protocol.notation import FOUNDATION, PILE_LETTERS, Action
from milligan_protocol.racefile import RecordedPlayer
from milligan_server.room import lifecycle
from milligan_server.room.model import Beat, Head, Playback, Room


def with_ghosts(room: Room, runs: Iterable[RecordedPlayer]) -> Room:
    for number, run in enumerate(runs, start=1):
        recording = ghost_of(run.moves, room.race.deal.first_head)
        room = lifecycle.add_ghost(room, f"ghost-{number}", run.name, recording)
    return room


def ghost_of(turns: Iterable[tuple[int, str]], start: Head) -> Playback:
    """Only the counts against the clock: a ghost carries no moves, so it can betray no card.

    The counts are read off the notation, since replaying long runs would hold up the event loop.
    """
    beats = []
    foundations = [start.foundation]  # The count after each turn that has not been undone.
    score, score_ms, rows_left = start.score, 0, start.rows_left
    for ms, played in turns:
        if played in (Action.UNDO, Action.RESTART):
            del foundations[-1 if played == Action.UNDO else 1 :]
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
