"""Events: one deal, a window, who may enter, one attempt each, and a table.

The daily is the server's own, and a club's rounds and ties are others. Each says who may enter and
keeps its own table. The rest is here, with the agenda, which tells a player what awaits them.
"""

from milligan_protocol import requests
from milligan_server.features.events.agenda import EVERY_PLAYING, Agenda
from milligan_server.features.events.attempts import (
    Attempts,
    Claim,
    Event,
    SealedDeal,
    already_played,
)
from milligan_server.live.feature import Feature
from milligan_server.live.routing import repeatable

__all__ = ["Agenda", "Attempts", "Claim", "Event", "SealedDeal", "already_played", "feature"]


def feature(attempts: Attempts, agenda: Agenda) -> Feature:
    return Feature(
        offers=["events"],
        routes=[
            repeatable(requests.MakeAttempt, attempts.attempt, cost=10),
            repeatable(requests.GetAgenda, agenda.agenda, cost=10),
        ],
        on_commit=agenda.note_racers,
        on_forget=agenda.forget,
        dispensable=[EVERY_PLAYING],
    )
