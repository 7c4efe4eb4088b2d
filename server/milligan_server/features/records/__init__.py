"""What lasts of a race: its file, and each player's record. And the way to remove a player's."""

from milligan_protocol import requests
from milligan_server.features.records.archive import Archive, KeptRace
from milligan_server.features.records.backup import PlayerLine, RaceLine
from milligan_server.features.records.filing import Filing
from milligan_server.features.records.handlers import Dailies, Handlers
from milligan_server.features.records.race_files import RaceFiles
from milligan_server.features.records.retention import Retention, RetentionPolicy
from milligan_server.features.records.stats import Stats
from milligan_server.live.directory import Directory
from milligan_server.live.feature import Duty, Feature
from milligan_server.live.players import Keeper, Players
from milligan_server.live.rooms import Rooms
from milligan_server.live.routing import command, repeatable
from milligan_server.live.session import Session
from milligan_server.store.clock import Clock
from milligan_server.store.database import Database
from milligan_server.store.health import Health
from milligan_server.store.lasting import Lasting

__all__ = ["Archive", "KeptRace", "RaceFiles", "RetentionPolicy", "Stats", "feature"]


def feature(
    database: Database,
    clock: Clock,
    rooms: Rooms,
    players: Players,
    directory: Directory[Session],
    files: RaceFiles,
    *,
    dailies: Dailies,
    policy: RetentionPolicy,
) -> Feature:
    archive, stats = Archive(database), Stats(database)
    handlers = Handlers(files, stats, players, dailies)
    filing = Filing(archive, stats, rooms, files.worker)
    retention = Retention(archive, stats, players, directory, clock, Health(database), policy)
    return Feature(
        offers=["stats"],
        routes=[
            repeatable(requests.GetRecord, handlers.record, cost=1),
            repeatable(requests.GetStats, handlers.stats, cost=5),
            command(requests.Forget, handlers.forget, cost=5),
        ],
        duties=[Duty(retention.trim_archive, every=10), Duty(retention.forget_absent, every=3600)],
        workers=[files.worker],
        on_return=retention.note_return,
        on_race_finished=filing.file,
        lasting=[
            Lasting(PlayerLine, stats.export, stats.restore, ("player", "players")),
            Lasting(RaceLine, archive.export, archive.restore, ("race", "races")),
        ],
        keeper=Keeper(forget=filing.forget, correct_name=filing.correct_name),
    )
