"""Seating recorded runs as ghosts."""

from collections.abc import Iterable
from typing import NamedTuple

from milligan_protocol.notation import FOUNDATION, PILE_LETTERS, Action
from milligan_protocol.racefile import FiledRun
from milligan_protocol.vocabulary import PlayerKind
from milligan_server.room.files import is_player_id
from milligan_server.room.model import Beat, Head, Playback, Room, Seat
from milligan_server.room.people import with_arrival
from milligan_server.room.seating import add_seat


class Ghost(NamedTuple):
    id: str
    name: str
    playback: Playback

    @classmethod
    def of(cls, run: FiledRun, start: Head) -> "Ghost":
        return cls(run.id, run.name, ghost_of(run.moves, start))


def with_ghosts(room: Room, ghosts: Iterable[Ghost]) -> Room:
    for number, ghost in enumerate(ghosts, start=1):
        who = f"{PlayerKind.GHOST}-{number}"
        known_as = {"ghost_of": ghost.id} if is_player_id(ghost.id) else {"name": ghost.name}
        room = with_arrival(room, who, room.touched_at, **known_as)
        room = add_seat(room, who, Seat(PlayerKind.GHOST, ready=True))
        room = room.with_race(playbacks={**room.race.playbacks, who: ghost.playback})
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
