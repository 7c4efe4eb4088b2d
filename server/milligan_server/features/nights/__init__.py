"""Nights: dealing each round ahead of time, and the host's two ways to step in.

Once a round is dealt, `race.schedule` begins it on whichever process gets there.
"""

from milligan_protocol import requests
from milligan_server.features.deals import Dealer
from milligan_server.features.nights import controls
from milligan_server.features.nights.rounds import RoundDealer
from milligan_server.live.feature import Feature
from milligan_server.live.rooms import Rooms
from milligan_server.live.routing import command
from milligan_server.tasks import Tasks

__all__ = ["feature"]


def feature(rooms: Rooms, tasks: Tasks, dealer: Dealer) -> Feature:
    return Feature(
        offers=["nights"],
        routes=[
            command(requests.Hold, controls.hold, cost=1),
            command(requests.EndNight, controls.end_night, cost=1),
        ],
        on_commit=RoundDealer(rooms, tasks, dealer).deal_ahead,
    )
