"""Hosting: opening a room, and what its host can do there."""

from milligan_protocol import requests
from milligan_server.features.challenges import Challenges
from milligan_server.features.deals import Dealer
from milligan_server.features.hosting import handlers
from milligan_server.features.hosting.retries import Retries
from milligan_server.features.records import RaceFiles
from milligan_server.live.feature import Feature
from milligan_server.live.rooms import Rooms
from milligan_server.live.routing import command, repeatable
from milligan_server.store.clock import Clock
from milligan_server.store.ranking import Among
from milligan_server.store.rooms import RoomStore

__all__ = ["feature"]


def feature(
    rooms: Rooms,
    stored: RoomStore,
    clock: Clock,
    dealer: Dealer,
    files: RaceFiles,
    challenges: Challenges,
    among: Among,
    *,
    public_play: bool,
) -> Feature:
    retries = Retries(rooms, stored, files)
    hosting = handlers.Hosting(
        rooms, clock, dealer, retries, challenges, among, public_play=public_play
    )
    return Feature(
        offers=["challenge", "hand_over"],
        routes=[
            command(requests.Create, hosting.create, cost=2, answer_again=handlers.enter_again),
            command(requests.Configure, hosting.configure, cost=1),
            command(requests.Rematch, hosting.rematch, cost=1),
            command(requests.Remove, handlers.remove, cost=1),
            command(requests.Readmit, handlers.readmit, cost=1),
            command(requests.HandOver, handlers.hand_over, cost=1),
            command(requests.Start, handlers.start, cost=1),
            command(requests.End, handlers.end, cost=1),
            repeatable(requests.GetCost, handlers.tell_cost, cost=3),
        ],
    )
