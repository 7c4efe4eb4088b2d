"""Bots: seating them, and working out their runs."""

import secrets

from milligan_protocol import requests
from milligan_server.features.bots.recorder import BotRecorder
from milligan_server.live.feature import Feature
from milligan_server.live.peer import Budget, Peer
from milligan_server.live.rooms import Rooms
from milligan_server.live.routing import command
from milligan_server.live.session import Session
from milligan_server.room import lifecycle, seating
from milligan_server.room.model import Room
from milligan_server.tasks import Tasks

__all__ = ["feature", "pay_for_new_runs"]


def feature(rooms: Rooms, tasks: Tasks) -> Feature:
    recorder = BotRecorder(rooms, tasks)
    return Feature(
        offers=["bots"],
        routes=[command(requests.AddBot, _add_bot, cost=1)],
        workers=[recorder.worker],
        on_commit=recorder.record_missing_runs,
    )


def pay_for_new_runs(payer: Peer, room: Room) -> None:
    """Each bot's run is worked out afresh for a new deal, by a worker that all rooms share."""
    if bots := lifecycle.bot_count(room):
        payer.spend(Budget.BOT_RUNS, bots)


async def _add_bot(session: Session, request: requests.AddBot) -> None:
    session.peer.spend(Budget.BOT_RUNS)
    bot = f"bot-{secrets.token_hex(6)}"
    await session.change_room(lambda state, me: seating.add_bot(state, me, bot, request.strength))
    session.confirm(request)
