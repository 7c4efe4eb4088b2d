"""Spectating: following a rival's board once one's own run is over."""

from milligan_protocol import requests
from milligan_server.features.spectating.rivals import Spectating
from milligan_server.live.feature import Feature
from milligan_server.live.routing import repeatable
from milligan_server.store.rooms import RoomStore

__all__ = ["feature"]


def feature(rooms: RoomStore) -> Feature:
    return Feature(
        offers=["spectate"],
        routes=[repeatable(requests.Spectate, Spectating(rooms).spectate, cost=1)],
    )
