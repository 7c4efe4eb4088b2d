"""Dealing a night's next round while this one is played."""

from milligan_server.features.deals import Dealer
from milligan_server.live.rooms import Rooms
from milligan_server.room.model import Race, Room, State
from milligan_server.room.schedule import needs_deal
from milligan_server.store.keys import new_race_id
from milligan_server.tasks import Tasks


class RoundDealer:
    def __init__(self, rooms: Rooms, tasks: Tasks, dealer: Dealer) -> None:
        self._rooms = rooms
        self._tasks = tasks
        self._dealer = dealer
        self._busy: set[str] = set()

    def deal_ahead(self, room: Room) -> None:
        if needs_deal(room) and room.code not in self._busy:
            self._busy.add(room.code)
            self._tasks.spawn(self._deal(room))

    async def _deal(self, room: Room) -> None:
        try:
            deal = await self._dealer.secret(room.race.deal.course, room.settings.grade)
        finally:
            self._busy.discard(room.code)

        def keep(state: State) -> Room:
            if not needs_deal(state.room) or state.room.race.deal.course != deal.course:
                return state.room
            return state.room.with_series(next_race=Race(new_race_id(room.code), deal))

        await self._rooms.change(room.code, keep)
