"""The one list of features, and what each is given."""

from dataclasses import dataclass
from typing import Final

from milligan_server.app.settings import Settings
from milligan_server.features import (
    announce,
    bots,
    coach,
    daily,
    deals,
    hosting,
    matches,
    nights,
    players,
    qr,
    ratings,
    records,
    sheets,
    spectating,
    talk,
)
from milligan_server.live.kernel import Kernel
from milligan_server.store.ranking import Rankings
from milligan_server.store.store import Store

_DAY_MS: Final = 86_400_000


@dataclass(frozen=True, slots=True)
class Assembly:
    kernel: Kernel
    tables: daily.Tables
    standings: daily.Standings
    admin: players.PlayerAdmin
    ratings: ratings.Ratings


def assemble(store: Store, settings: Settings) -> Assembly:
    """A kernel with every feature. Nothing runs, and Redis is not asked, until it is used."""
    kernel = Kernel(
        store,
        password=settings.password,
        public_url=settings.invitation_base(),
        room_idle_ms=1000 * settings.room_idle,
    )
    database, clock, rooms, tasks = store.database, store.clock, kernel.rooms, kernel.tasks
    pool = deals.DealPool(database)
    dealer = deals.Dealer(pool, records.Stats(database), shelf_size=settings.deal_pool)
    files = records.RaceFiles(
        records.Archive(database), store.rooms, store.profiles, store.outages, kernel.finishing
    )
    rankings, exports = Rankings(database, store.profiles), sheets.Sheets()
    calendar = daily.Calendar(settings.zone(), clock.now, store.outages.embargo_has_passed)
    tables = daily.Tables(database, rankings)
    standings = daily.Standings(tables, calendar)
    admin = players.PlayerAdmin(database, clock, kernel.players)
    door = players.Policy(
        members_only=settings.members_only,
        contact=settings.contact,
        forget_after_ms=settings.forget_after_days * _DAY_MS or None,
    )
    ladders = ratings.Ratings(database, clock, rankings, files)
    retention = records.RetentionPolicy(
        races_ms=settings.keep_races_days and settings.keep_races_days * _DAY_MS,
        races_bytes=settings.keep_races_mib * 2**20,
    )
    # Backups and `forget` go down this list, so a feature comes before those that it refers to.
    kernel.install(
        [
            players.feature(admin, kernel.directory, clock, door),
            hosting.feature(
                rooms, store.rooms, clock, dealer, files, public_play=settings.public_play
            ),
            nights.feature(rooms, tasks, dealer),
            talk.feature(allowed=settings.talk, rationed=settings.rate_limit),
            qr.feature(),
            matches.feature(
                matches.QuickMatch(database, clock, rooms, dealer, ladders),
                matches.OpenRooms(database, store.rooms, store.leases, kernel.directory),
                allowed=settings.public_play,
            ),
            sheets.feature(exports),
            ratings.feature(ladders, store.profiles, exports),
            announce.feature(
                database,
                clock,
                standings,
                settings.destinations(),
                address=settings.address(),
                daily_variant=settings.daily_variant,
            ),
            deals.feature(dealer, pool),
            bots.feature(rooms, tasks),
            coach.feature(rooms, store.rooms, kernel.directory, clock, tasks, files),
            spectating.feature(store.rooms),
            daily.feature(
                database,
                rooms,
                kernel.finishing,
                calendar,
                tables,
                standings,
                dealer,
                files,
                exports,
                default_variant=settings.daily_variant,
            ),
            records.feature(database, clock, files, dailies=standings, policy=retention),
        ]
    )
    return Assembly(kernel, tables, standings, admin, ladders)
