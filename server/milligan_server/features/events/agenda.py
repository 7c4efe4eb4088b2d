"""What awaits a player. Each feature that has something for them adds a source."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Final

from milligan_protocol import limits, messages, requests
from milligan_protocol.messages import AgendaItem
from milligan_protocol.vocabulary import Phase
from milligan_server.live.jobs import all_of
from milligan_server.live.rooms import Rooms
from milligan_server.live.session import Session
from milligan_server.room.model import Room
from milligan_server.room.runs import is_running
from milligan_server.store.database import Database
from milligan_server.store.keys import PREFIX, in_shard, shard_of
from milligan_server.tasks import Tasks

EVERY_PLAYING: Final = PREFIX + "{*}:playing:*"

_URGENCY: Final = {"running": 0, "round": 1, "tie": 1, "answer": 2, "daily": 3, "upcoming": 4}


class Agenda:
    def __init__(self, database: Database, rooms: Rooms, tasks: Tasks) -> None:
        self.sources: list[Callable[[str], Awaitable[list[AgendaItem]]]] = [self._running]
        self._database = database
        self._rooms = rooms
        self._tasks = tasks

    async def agenda(self, session: Session, request: requests.GetAgenda) -> None:
        found = await asyncio.gather(*(source(session.me.player) for source in self.sources))
        items = [item for each in found for item in each]
        # The room of an attempt is left to its event, which can say more about it.
        events = {item.event for item in items if item.event and not item.code}
        items = [item for item in items if not (item.code and item.event in events)]
        items.sort(key=lambda item: (_URGENCY[item.kind], item.closes_at or 0))
        session.answer(request, messages.Agenda(items))

    def note_racers(self, room: Room) -> None:
        if room.race.phase is Phase.COUNTDOWN:
            self._tasks.spawn(self._note_racers(room))

    async def forget(self, player: str) -> None:
        await self._database.call("DEL", _key(player))

    async def _note_racers(self, room: Room) -> None:
        await all_of(
            self._database.call("SET", _key(player), room.code, "EX", 2 * limits.MAX_TIME_LIMIT)
            for player in room.race.live_racers
        )

    async def _running(self, player: str) -> list[AgendaItem]:
        code = await self._database.call("GET", _key(player))
        state = await self._rooms.load(code.decode()) if code else None
        if state is None or not is_running(state, player):
            return []
        race = state.room.race
        return [
            AgendaItem(
                kind="running",
                title=f"{race.deal.course.title} {race.deal.format}",
                text="Your game is still running, until {when}.",
                at=race.ends_at,
                event=race.origin.event,
                code=state.room.code,
            )
        ]


def _key(player: str) -> str:
    """String: the room of the player's latest race."""
    return in_shard(shard_of(player), f"playing:{player}")
