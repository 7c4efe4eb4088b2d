"""Seeing more than one's own board: a rival's, a hint, a dead end, or where a game slipped."""

from milligan_protocol import requests
from milligan_server.features.assist.analysis import Analyst
from milligan_server.features.assist.dead_ends import DeadEnds
from milligan_server.features.assist.hints import Hints
from milligan_server.features.assist.spectating import Spectating
from milligan_server.features.records import RaceFiles
from milligan_server.live.feature import Duty, Feature
from milligan_server.live.rooms import Rooms
from milligan_server.live.routing import repeatable
from milligan_server.store.clock import Clock
from milligan_server.store.rooms import RoomStore
from milligan_server.tasks import Tasks

__all__ = ["feature"]


def feature(
    rooms: Rooms, stored: RoomStore, clock: Clock, tasks: Tasks, files: RaceFiles
) -> Feature:
    hints, analyst, dead_ends = Hints(), Analyst(files), DeadEnds(rooms, clock, tasks)
    return Feature(
        offers=["analyse", "hint", "spectate"],
        routes=[
            repeatable(requests.Spectate, Spectating(stored).spectate, cost=1),
            repeatable(requests.GetHint, hints.hint, cost=1),
            repeatable(requests.Analyse, analyst.analyse, cost=1),
        ],
        duties=[Duty(dead_ends.look_quickly, every=0.5), Duty(dead_ends.look_deeply, every=0.5)],
        workers=[hints.worker, analyst.worker, dead_ends.quick_worker, dead_ends.deep_worker],
        on_run=dead_ends.suspect,
    )
