"""Working out the runs of a room's bots. Once stored, a run needs no process to keep it going."""

from functools import partial

from milligan_server.race import lifecycle
from milligan_server.race.model import Room
from milligan_server.service.rooms import Rooms
from milligan_server.service.tasks import Tasks
from milligan_server.workers.jobs import record_bot
from milligan_server.workers.pool import Worker


class BotRecorder:
    def __init__(self, rooms: Rooms, tasks: Tasks) -> None:
        self._rooms = rooms
        self._tasks = tasks
        self._worker = Worker()
        self._busy: set[str] = set()

    def attend(self, room: Room) -> None:
        """Start on whichever of the room's bots have no run yet."""
        if room.code not in self._busy and lifecycle.unrecorded_bots(room):
            self._busy.add(room.code)
            self._tasks.spawn(self._record_all(room))

    def stop(self) -> None:
        self._worker.stop()

    async def _record_all(self, room: Room) -> None:
        try:
            while bots := lifecycle.unrecorded_bots(room):
                bot, strength = next(iter(bots.items()))
                deal = room.race.deal
                recording = await self._worker.run(record_bot, deal.variant, deal.seed, strength)
                add = partial(lifecycle.add_recording, deal=deal, bot=bot, recording=recording)
                room = (await self._rooms.change(room.code, add)).room
        finally:
            self._busy.discard(room.code)
