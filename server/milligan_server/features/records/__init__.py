"""What lasts of a race: its file, and each player's record."""

from milligan_protocol import requests
from milligan_server.features.records.archive import Archive, KeptRace
from milligan_server.features.records.backup import PlayerLine, RaceLine
from milligan_server.features.records.filing import Filing
from milligan_server.features.records.handlers import Extras, Handlers
from milligan_server.features.records.keys import EVERY_FIRST_RACE
from milligan_server.features.records.race_files import RaceFiles
from milligan_server.features.records.retention import Retention, RetentionPolicy
from milligan_server.features.records.stats import Stats, is_newcomer
from milligan_server.live.feature import Duty, Feature
from milligan_server.live.routing import repeatable
from milligan_server.store.clock import Clock
from milligan_server.store.database import Database
from milligan_server.store.health import Health
from milligan_server.store.lasting import Lasting
from milligan_server.tasks import Tasks

__all__ = [
    "Archive",
    "Extras",
    "KeptRace",
    "RaceFiles",
    "RetentionPolicy",
    "Stats",
    "feature",
    "is_newcomer",
]


def feature(
    database: Database,
    clock: Clock,
    files: RaceFiles,
    tasks: Tasks,
    *,
    extras: Extras,
    policy: RetentionPolicy,
) -> Feature:
    archive, stats = Archive(database), Stats(database)
    handlers = Handlers(files, stats, extras)
    filing = Filing(archive, stats, files, tasks)
    retention = Retention(archive, clock, Health(database), policy)
    return Feature(
        offers=["stats"],
        routes=[
            repeatable(requests.GetRecord, handlers.record, cost=1),
            repeatable(requests.GetStats, handlers.stats, cost=5),
        ],
        duties=[Duty(retention.trim_archive, every=10)],
        workers=[files.worker],
        on_commit=filing.note_known_deal,
        on_race_finished=filing.file,
        lasting=[
            Lasting(PlayerLine, stats.export, stats.restore, ("player", "players")),
            Lasting(RaceLine, archive.export, archive.restore, ("race", "races")),
        ],
        dispensable=[EVERY_FIRST_RACE],
        on_forget=filing.forget,
    )
