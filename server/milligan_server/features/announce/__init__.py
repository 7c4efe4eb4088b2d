"""Announcements: each day's podium, and a night's final table, posted to the group's chat;
and a way for clubs to post to theirs.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import Final

from milligan_protocol import messages
from milligan_server.features.announce import wording
from milligan_server.features.announce.chats import ChatLine, Chats
from milligan_server.features.announce.destination import Destination
from milligan_server.features.announce.outbox import EVERY_OUTBOX, Outbox
from milligan_server.features.announce.wording import inert
from milligan_server.features.daily import Standings
from milligan_server.live.feature import Duty, Feature
from milligan_server.live.finishing import FinishedRace
from milligan_server.store.clock import Clock
from milligan_server.store.database import Database
from milligan_server.store.lasting import Lasting

__all__ = ["Chats", "Destination", "feature", "inert"]

_NIGHTS_IN_AN_HOUR: Final = 20  # Any host can ask for a post, and a night can take a second.


def feature(
    database: Database,
    clock: Clock,
    standings: Standings,
    chats: Chats,
    destinations: Sequence[Destination],
    *,
    address: str,
    daily_variant: str,
) -> Feature:
    for_clubs = Feature(
        duties=[Duty(chats.send_to_chats, every=1)],
        lasting=[Lasting(ChatLine, chats.export, chats.restore)],
        dispensable=[EVERY_OUTBOX],
    )
    if not destinations:
        return for_clubs
    outboxes = [Outbox(database, clock, destination) for destination in destinations]
    announcer = _Announcer(outboxes, standings, f"{address}/#daily/{daily_variant}")
    return replace(
        for_clubs,
        offers=["announce"],
        duties=[
            *for_clubs.duties,
            Duty(announcer.post_podiums, every=5),
            *(Duty(outbox.send_next, every=1) for outbox in outboxes),
        ],
        on_race_finished=announcer.post_night,
    )


class _Announcer:
    def __init__(self, outboxes: Sequence[Outbox], standings: Standings, link: str) -> None:
        self._outboxes = outboxes
        self._standings = standings
        self._link = link
        self._posted: date | None = None

    async def post_night(self, finished: FinishedRace) -> None:
        race, table = finished.room.race, finished.night
        if isinstance(table, messages.Final) and table.rounds and finished.room.settings.announce:
            await self._post(race.id, *wording.night(race.deal.course, table), _NIGHTS_IN_AN_HOUR)

    async def post_podiums(self) -> None:
        day = self._standings.closed_yesterday()
        if day is None or day == self._posted:
            return
        if tables := await self._standings.podiums(day):
            await self._post(str(day), *wording.podiums(day, tables, self._link), math.inf)
        self._posted = day

    async def _post(self, subject: str, title: str, body: str, most_in_an_hour: float) -> None:
        for outbox in self._outboxes:
            await outbox.add(subject, title, body, most_in_an_hour=most_in_an_hour)
