"""Nights: dealing each round ahead of time, the host's two ways to step in, and the table.

Once a round is dealt, `room.schedule` begins it on whichever process gets there.
"""

from milligan_protocol import requests
from milligan_server.features.deals import Dealer
from milligan_server.features.nights.rounds import RoundDealer
from milligan_server.features.nights.tables import NightTables
from milligan_server.features.sheets import Sheets
from milligan_server.live.feature import Feature
from milligan_server.live.rooms import Rooms
from milligan_server.live.routing import command, repeatable
from milligan_server.live.session import Session
from milligan_server.room import lifecycle
from milligan_server.tasks import Tasks

__all__ = ["NightTables", "feature"]


def feature(
    rooms: Rooms, tasks: Tasks, dealer: Dealer, tables: NightTables, sheets: Sheets
) -> Feature:
    sheets.tables["night"] = tables.sheet
    return Feature(
        offers=["nights"],
        routes=[
            command(requests.Hold, _hold, cost=1),
            command(requests.EndNight, _end_night, cost=1),
            repeatable(requests.GetNight, tables.night, cost=3),
        ],
        on_commit=RoundDealer(rooms, tasks, dealer).deal_ahead,
        on_race_finished=tables.keep,
    )


async def _hold(session: Session, request: requests.Hold) -> None:
    await session.change_room(lambda state, me: lifecycle.hold(state, me, request.held))
    session.confirm(request)


async def _end_night(session: Session, request: requests.EndNight) -> None:
    await session.change_room(lifecycle.end_night)
    session.confirm(request)
