"""Challenges: a finished race played again, with a table of everybody's first attempt."""

from milligan_protocol import requests
from milligan_server.features.challenges.challenges import Challenges
from milligan_server.features.events import Agenda
from milligan_server.features.sheets import Sheets
from milligan_server.live.feature import Feature
from milligan_server.live.routing import repeatable

__all__ = ["Challenges", "feature"]


def feature(challenges: Challenges, agenda: Agenda, sheets: Sheets) -> Feature:
    agenda.sources.append(challenges.answers_for)
    sheets.tables["challenge"] = challenges.sheet
    return Feature(
        routes=[repeatable(requests.GetChallengeTable, challenges.table, cost=10)],
        on_race_finished=challenges.enter,
    )
