"""The one list of features, and what each is given."""

from dataclasses import dataclass
from typing import Final

from milligan_server.app.settings import Settings
from milligan_server.features import (
    announce,
    bots,
    challenges,
    clubs,
    coach,
    daily,
    deals,
    events,
    hosting,
    matches,
    nights,
    players,
    qr,
    ratings,
    records,
    scorecards,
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
    referee: clubs.Referee
    chats: announce.Chats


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
    attempts = events.Attempts(rooms, kernel.finishing, clock, files)
    agenda = events.Agenda(database, rooms, tasks)
    days = daily.Days(calendar, attempts, daily.Claims(database), tables, dealer)
    chats = announce.Chats(database, clock, settings.address())
    referee = clubs.Referee(
        clubs.Stored(database), store.profiles, store.outages, tasks, dealer, files, chats
    )
    playing, among = clubs.Playing(referee, attempts, clock), referee.stored.among
    cards = scorecards.Scorecards(database, store.profiles)
    night_tables = nights.NightTables(cards, among)
    answers = challenges.Challenges(cards, files, clock)
    extras = records.Extras(
        streaks=standings.streaks,
        nights=night_tables.summaries,
        places=[standings.place_of, playing.place_of, answers.place_of],
    )
    retention = records.RetentionPolicy(
        races_ms=settings.keep_races_days and settings.keep_races_days * _DAY_MS,
        races_bytes=settings.keep_races_mib * 2**20,
    )
    # Backups and `forget` go down this list, so a feature comes before those that it refers to.
    kernel.install(
        [
            players.feature(admin, kernel.directory, clock, door),
            hosting.feature(
                rooms,
                store.rooms,
                clock,
                dealer,
                files,
                answers,
                among,
                public_play=settings.public_play,
            ),
            clubs.feature(
                referee,
                playing,
                kernel.players,
                clock,
                attempts=attempts,
                agenda=agenda,
                sheets=exports,
                ratings=ladders,
                nights=night_tables,
                time_zone=settings.time_zone,
                address=settings.address(),
            ),
            nights.feature(rooms, tasks, dealer, night_tables, exports),
            challenges.feature(answers, agenda, exports),
            scorecards.feature(cards),
            events.feature(attempts, agenda),
            talk.feature(allowed=settings.talk, rationed=settings.rate_limit),
            qr.feature(),
            matches.feature(
                matches.QuickMatch(database, clock, rooms, dealer, ladders),
                matches.OpenRooms(database, store.rooms, store.leases, kernel.directory),
                allowed=settings.public_play,
            ),
            sheets.feature(exports),
            ratings.feature(ladders, store.profiles, exports, among),
            announce.feature(
                database,
                clock,
                standings,
                chats,
                settings.destinations(),
                address=settings.address(),
                daily_variant=settings.daily_variant,
            ),
            deals.feature(dealer, pool),
            bots.feature(rooms, tasks),
            coach.feature(rooms, store.rooms, kernel.directory, clock, tasks, files),
            spectating.feature(store.rooms),
            daily.feature(days, standings, agenda, exports, among, settings.daily_variant),
            records.feature(database, clock, files, tasks, extras=extras, policy=retention),
        ]
    )
    return Assembly(kernel, tables, standings, admin, ladders, referee, chats)
