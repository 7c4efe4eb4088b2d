"""Telling rooms of the connections that have gone, a few rooms at a time.

When a crowd drops at once, its return goes first, and leaves most of this with nothing to store.
"""

import asyncio
from collections import OrderedDict
from collections.abc import Mapping
from typing import Final

from milligan_server.live.channel import Channel
from milligan_server.live.rooms import Rooms
from milligan_server.room import seating
from milligan_server.room.model import Actor, Room, State
from milligan_server.room.presence import Presence, presence
from milligan_server.store.database import Unavailable
from milligan_server.tasks import Tasks

_ROOMS_AT_ONCE: Final = 4
_RETRY_SECONDS: Final = 1.0


class Disconnects:
    def __init__(self, rooms: Rooms, channels: Mapping[str, Channel], tasks: Tasks) -> None:
        self._rooms = rooms
        self._channels = channels
        self._tasks = tasks
        self._waiting: OrderedDict[str, list[Actor]] = OrderedDict()
        self._workers = 0

    def report(self, code: str, *actors: Actor) -> None:
        self._waiting.setdefault(code, []).extend(actors)
        if self._workers < _ROOMS_AT_ONCE:
            self._workers += 1
            self._tasks.spawn(self._work())

    async def _work(self) -> None:
        try:
            while self._waiting and not self._tasks.stopping:
                code, actors = self._waiting.popitem(last=False)
                if gone := [actor for actor in actors if not self._is_back(code, actor)]:
                    await self._tasks.guard(self._store(code, gone))
        finally:
            self._workers -= 1

    def _is_back(self, code: str, actor: Actor) -> bool:
        channel = self._channels.get(code)
        if channel is None or channel.room is None:
            return False
        watching = actor.visit.id in channel.room.watchers
        return presence(channel.room, actor, watching=watching) is Presence.REPLACED

    async def _store(self, code: str, actors: list[Actor]) -> None:
        def disconnect_all(state: State) -> Room:
            for actor in actors:
                state = state.holding(seating.disconnect(state, actor))
            return state.room

        try:
            await self._rooms.change(code, disconnect_all)
        except Unavailable:  # Our lease vouches for these visits, so nobody else would end them.
            asyncio.get_running_loop().call_later(_RETRY_SECONDS, self.report, code, *actors)
