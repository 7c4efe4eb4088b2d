"""The daily challenge: one deal a day, one attempt each, and the tables."""

from milligan_protocol import requests
from milligan_protocol.vocabulary import Variant
from milligan_server.features.daily.attempts import Attempts
from milligan_server.features.daily.backup import ClaimLine, DealLine, EntryLine
from milligan_server.features.daily.calendar import DAILIES, Calendar, checked, span
from milligan_server.features.daily.claims import Claims
from milligan_server.features.daily.handlers import Handlers
from milligan_server.features.daily.standings import Standings
from milligan_server.features.daily.tables import Tables
from milligan_server.features.deals import Dealer
from milligan_server.features.records import RaceFiles
from milligan_server.features.sheets import Sheets
from milligan_server.live.feature import Feature
from milligan_server.live.finishing import Finishing
from milligan_server.live.rooms import Rooms
from milligan_server.live.routing import repeatable
from milligan_server.store.database import Database
from milligan_server.store.lasting import Lasting

__all__ = [
    "DAILIES",
    "Calendar",
    "Claims",
    "Standings",
    "Tables",
    "checked",
    "feature",
    "span",
]


def feature(
    database: Database,
    rooms: Rooms,
    finishing: Finishing,
    calendar: Calendar,
    tables: Tables,
    standings: Standings,
    dealer: Dealer,
    files: RaceFiles,
    sheets: Sheets,
    *,
    default_variant: Variant,
) -> Feature:
    claims = Claims(database)
    attempts = Attempts(rooms, finishing, calendar, claims, tables, dealer, files)
    handlers = Handlers(calendar, attempts, claims, tables, standings, default_variant)
    sheets.tables["leaderboard"] = handlers.sheet
    entries = ("leaderboard entry", "leaderboard entries")
    deals = ("daily deal", "daily deals")
    return Feature(
        offers=["daily"],
        routes=[
            repeatable(requests.Daily, handlers.daily, cost=5),
            repeatable(requests.GetDailyInfo, handlers.info, cost=3),
            repeatable(requests.GetLeaderboard, handlers.leaderboard, cost=2),
        ],
        on_race_finished=standings.enter,
        lasting=[
            Lasting(EntryLine, tables.export, tables.restore, entries),
            Lasting(ClaimLine, claims.export_claims, claims.restore_claim),
            Lasting(DealLine, claims.export_deals, claims.restore_deal, deals),
        ],
        # A claim stays until it expires, or forgetting would earn a second attempt.
        on_forget=standings.forget,
    )
