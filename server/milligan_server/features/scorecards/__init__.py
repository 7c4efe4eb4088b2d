"""Scorecards: small tables that outlast their rooms, such as a night's or a challenge's."""

from milligan_server.features.scorecards.cards import Card, CardLine, Row, Scorecards
from milligan_server.live.feature import Feature
from milligan_server.store.lasting import Lasting

__all__ = ["Card", "Row", "Scorecards", "feature"]


def feature(cards: Scorecards) -> Feature:
    return Feature(on_forget=cards.forget, lasting=[Lasting(CardLine, cards.export, cards.restore)])
