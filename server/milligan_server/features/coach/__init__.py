"""The coach: hints, dead ends, word that a practice game is lost, and the move that lost a race."""

from milligan_protocol import requests
from milligan_server.features.coach.analysis import Analyst
from milligan_server.features.coach.endings import Endings
from milligan_server.features.coach.hints import Hints
from milligan_server.features.coach.verdicts import Verdicts, switch
from milligan_server.features.coach.ways_back import WaysBack
from milligan_server.features.records import RaceFiles
from milligan_server.live.directory import Directory
from milligan_server.live.feature import Duty, Feature
from milligan_server.live.rooms import Rooms
from milligan_server.live.routing import command, repeatable
from milligan_server.live.session import Session
from milligan_server.store.clock import Clock
from milligan_server.store.rooms import RoomStore
from milligan_server.tasks import Tasks
from milligan_server.workers.pool import Worker

__all__ = ["feature"]


def feature(
    rooms: Rooms,
    stored: RoomStore,
    directory: Directory[Session],
    clock: Clock,
    tasks: Tasks,
    files: RaceFiles,
) -> Feature:
    practice_worker, analyst = Worker(), Analyst(files)
    ways_back = WaysBack(stored, practice_worker)
    verdicts = Verdicts(directory, ways_back)
    endings = Endings(rooms, clock, tasks, on_lost=verdicts.note_loss)
    return Feature(
        offers=["analyse", "coach", "hint"],
        routes=[
            repeatable(requests.GetHint, Hints(practice_worker, ways_back).hint, cost=1),
            repeatable(requests.Analyse, analyst.analyse, cost=1),
            command(requests.Coach, switch, cost=1),
        ],
        duties=[
            Duty(endings.look_quickly, every=0.5),
            Duty(endings.look_deeply, every=0.2),
            Duty(verdicts.tell_losses, every=0.1),
        ],
        workers=[practice_worker, analyst.worker, endings.quick_worker, endings.deep_worker],
        on_run=endings.suspect,
    )
