"""How to get from a lost position of a game in progress back to the last winnable one."""

from typing import Final, NamedTuple
from weakref import WeakKeyDictionary

from milligan_protocol.notation import Action
from milligan_server import solver
from milligan_server.live.replay import LiveRun
from milligan_server.room.model import Deal
from milligan_server.store.rooms import RoomStore
from milligan_server.workers.jobs import review_run
from milligan_server.workers.pool import Worker

_SECONDS: Final = 2.0


class WayBack(NamedTuple):
    back_to: int | None = None
    """None if no win is known from any position of the run."""
    undos: int | None = None
    """None if undo does not reach."""


class WaysBack:
    def __init__(self, rooms: RoomStore, worker: Worker) -> None:
        self._rooms = rooms
        self._worker = worker
        # A player may play on in a lost game, and the slip stays the same until it is undone.
        self._known: WeakKeyDictionary[LiveRun, tuple[int | None, list[str]]] = WeakKeyDictionary()

    async def find(self, deal: Deal, run: LiveRun, seq: int) -> WayBack:
        """From the position at `seq`, which is lost."""
        stored = await self._rooms.turns(run.race, run.player, 0, seq) if seq else []
        turns = [turn.played for turn in stored]
        path = solver.path_of(turns)
        back_to = await self._last_winnable(deal, run, turns, path)
        if back_to is None:
            return WayBack()
        to_undo = [turns[each] for each in path[path.index(back_to) : -1]]
        reaches = run.game.undo and not any(turn.startswith(Action.DEAL) for turn in to_undo)
        return WayBack(back_to, len(to_undo) if reaches else None)

    async def _last_winnable(
        self, deal: Deal, run: LiveRun, turns: list[str], path: list[int]
    ) -> int | None:
        if run in self._known:
            back_to, earlier = self._known[run]
            if back_to in (None, *path[:-1]) and turns[: len(earlier)] == earlier:
                return back_to
        found = await self._worker.run(review_run, deal, turns, _SECONDS)
        back_to = found.seq if found else None
        self._known[run] = back_to, turns
        return back_to
