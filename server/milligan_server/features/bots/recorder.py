"""Working out the runs of a room's bots. Once stored, a run needs no process to keep it going."""

import logging
from dataclasses import dataclass
from functools import partial

from milligan_protocol.vocabulary import Phase, Strength
from milligan_server.live.rooms import Rooms
from milligan_server.room import lifecycle
from milligan_server.room.model import Deal, Playback, Room
from milligan_server.tasks import Tasks
from milligan_server.workers.jobs import record_bot
from milligan_server.workers.pool import Overdue, Worker, asker

log = logging.getLogger(__name__)


@dataclass(slots=True)
class _Need:
    room: Room
    asker: object


class BotRecorder:
    """Runs are worked out one at a time, and each is chosen only when the worker is free."""

    def __init__(self, rooms: Rooms, tasks: Tasks) -> None:
        self.worker = Worker()
        self._rooms = rooms
        self._tasks = tasks
        self._needs: dict[str, _Need] = {}
        self._served: list[object] = []  # Askers, the one served longest ago first.
        self._working = False

    def record_missing_runs(self, room: Room) -> None:
        if not lifecycle.unrecorded_bots(room):
            self._needs.pop(room.code, None)
            return
        self._needs.setdefault(room.code, _Need(room, asker.get())).room = room
        if not self._working:
            self._working = True
            self._tasks.spawn(self._work())

    async def _work(self) -> None:
        try:
            while self._needs and not self._tasks.stopping:
                await self._tasks.guard(self._meet(self._most_urgent()))
        finally:
            self._working = False
            self._served.clear()

    def _most_urgent(self) -> _Need:
        """Rooms with somebody in them come first, their askers by turns, races before lobbies."""
        turns = {who: turn for turn, who in enumerate(self._served)}

        def patience(need: _Need) -> tuple[bool, int, bool]:
            room = need.room
            return not room.processes(), turns.get(need.asker, -1), room.race.phase is Phase.LOBBY

        need = min(self._needs.values(), key=patience)
        waiting = {each.asker for each in self._needs.values()} - {need.asker}
        self._served = [*(who for who in self._served if who in waiting), need.asker]
        return need

    async def _meet(self, need: _Need) -> None:
        code, recorded = need.room.code, False
        try:
            # The room may have gone or changed since, on any process.
            state = await self._rooms.load(code)
            if state and (bots := lifecycle.unrecorded_bots(state.room)):
                bot, strength = next(iter(bots.items()))
                deal = state.room.race.deal
                playback = await self._record(deal, strength)
                add = partial(lifecycle.add_playback, deal=deal, bot=bot, playback=playback)
                await self._rooms.change(code, add)
                recorded = True
        finally:
            if not recorded:  # A room that still lacks a run falls due, and is stored again.
                self._needs.pop(code, None)

    async def _record(self, deal: Deal, strength: Strength) -> Playback:
        try:
            return await self.worker.run(record_bot, deal, strength)
        except Overdue as error:  # The bot resigns, since the result waits for its run.
            log.warning("%s", error)
            return ()
