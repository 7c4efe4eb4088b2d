"""Seating recorded runs as ghosts."""

from collections.abc import Iterable

from milligan_protocol.racefile import RaceFile, RecordedPlayer
from milligan_server.race import lifecycle
from milligan_server.race.files import recording_of
from milligan_server.race.model import Room
from milligan_server.race.runs import as_ghost


def haunt(room: Room, runs: Iterable[tuple[RaceFile, RecordedPlayer]]) -> Room:
    for number, (file, run) in enumerate(runs, start=1):
        ghost = as_ghost(recording_of(file, run))
        room = lifecycle.add_ghost(room, f"ghost-{number}", run.name, ghost)
    return room
