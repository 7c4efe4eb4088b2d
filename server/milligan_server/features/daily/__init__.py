"""The daily challenge: the server's own event, open to all, with tables that can be huge."""

from milligan_protocol import requests
from milligan_protocol.vocabulary import Variant
from milligan_server.features.daily.backup import ClaimLine, DealLine, EntryLine
from milligan_server.features.daily.calendar import DAILIES, Calendar, checked, span
from milligan_server.features.daily.claims import Claims
from milligan_server.features.daily.days import Days
from milligan_server.features.daily.handlers import Handlers
from milligan_server.features.daily.standings import Standings
from milligan_server.features.daily.tables import Tables
from milligan_server.features.events import Agenda
from milligan_server.features.sheets import Sheets
from milligan_server.live.feature import Feature
from milligan_server.live.routing import repeatable
from milligan_server.store.lasting import Lasting
from milligan_server.store.ranking import Among

__all__ = [
    "DAILIES",
    "Calendar",
    "Claims",
    "Days",
    "Standings",
    "Tables",
    "checked",
    "feature",
    "span",
]


def feature(
    days: Days, standings: Standings, agenda: Agenda, sheets: Sheets, among: Among, variant: Variant
) -> Feature:
    claims, tables, handlers = days.claims, days.tables, Handlers(days, standings, among, variant)
    days.attempts.finders["daily"] = days.find
    agenda.sources.append(handlers.agenda)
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
