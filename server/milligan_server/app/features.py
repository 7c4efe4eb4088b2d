"""The one list of features, and what each is given."""

from dataclasses import dataclass
from typing import Final

from milligan_server.app.settings import Settings
from milligan_server.features import (
    announce,
    assist,
    bots,
    daily,
    deals,
    hosting,
    identity,
    matches,
    nights,
    qr,
    ratings,
    records,
    talk,
)
from milligan_server.live.kernel import Kernel
from milligan_server.store.store import Store

_DAY_MS: Final = 86_400_000


@dataclass(frozen=True, slots=True)
class Assembly:
    kernel: Kernel
    standings: daily.Standings
    admin: identity.PlayerAdmin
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
    dealer = deals.Dealer(pool, shelf_size=settings.deal_pool)
    files = records.RaceFiles(records.Archive(database), store.rooms, kernel.finishing, clock)
    calendar = daily.Calendar(settings.zone(), clock.now)
    standings = daily.Standings(daily.Tables(database), daily.Bench(database), calendar, files)
    admin = identity.PlayerAdmin(database, clock, rooms, kernel.players, kernel.directory)
    door = identity.Policy(members_only=settings.members_only, contact=settings.contact)
    ladders = ratings.Ratings(database, clock)
    retention = records.RetentionPolicy(
        races_ms=settings.keep_races_days and settings.keep_races_days * _DAY_MS,
        races_bytes=settings.keep_races_mib * 2**20,
        players_ms=settings.forget_after_days * _DAY_MS or None,
    )
    # Backups and `forget` go down this list, so a feature comes before those that it refers to.
    kernel.install(
        [
            identity.feature(admin, clock, door),
            hosting.feature(rooms, clock, dealer, files, public_play=settings.public_play),
            nights.feature(rooms, tasks, dealer),
            talk.feature(allowed=settings.talk, rationed=settings.rate_limit),
            qr.feature(),
            matches.feature(
                matches.QuickMatch(database, clock, rooms, dealer, ladders),
                matches.OpenRooms(database, store.rooms, store.leases, kernel.directory),
                allowed=settings.public_play,
            ),
            ratings.feature(ladders),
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
            assist.feature(rooms, store.rooms, clock, tasks, files),
            daily.feature(
                database,
                rooms,
                kernel.finishing,
                calendar,
                standings,
                dealer,
                files,
                default_variant=settings.daily_variant,
            ),
            records.feature(
                database,
                clock,
                rooms,
                kernel.players,
                kernel.directory,
                files,
                dailies=standings,
                policy=retention,
            ),
        ]
    )
    return Assembly(kernel, standings, admin, ladders)
