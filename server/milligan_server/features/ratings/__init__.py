"""Ratings: one for each format, from the places of the people in a race."""

from milligan_protocol import requests
from milligan_server.features.ratings.backup import RatingLine
from milligan_server.features.ratings.handlers import Handlers
from milligan_server.features.ratings.ratings import Ratings
from milligan_server.features.sheets import Sheets
from milligan_server.live.feature import Duty, Feature
from milligan_server.live.routing import repeatable
from milligan_server.store.lasting import Lasting
from milligan_server.store.profiles import Profiles
from milligan_server.store.ranking import Among

__all__ = ["Ratings", "feature"]


def feature(ratings: Ratings, profiles: Profiles, sheets: Sheets, among: Among) -> Feature:
    handlers = Handlers(ratings, profiles, among)
    sheets.tables["ratings"] = handlers.sheet
    return Feature(
        offers=["ratings"],
        routes=[
            repeatable(requests.GetRatings, handlers.table, cost=2),
            repeatable(requests.GetRoomRatings, handlers.of_room, cost=1),
            repeatable(requests.GetRatingHistory, handlers.history, cost=3),
        ],
        duties=[Duty(ratings.retire_absent, every=600)],
        on_race_finished=ratings.count,
        lasting=[Lasting(RatingLine, ratings.export, ratings.restore)],
        beside_room=handlers.beside_room,
        on_ban=ratings.refund,
        on_forget=ratings.forget,
    )
