"""One server process without its sockets: the kernel's parts, and the features plugged into it."""

import asyncio
import contextlib
from collections.abc import Iterable
from typing import Final, TypeVar

from milligan_protocol import requests
from milligan_server.live import entry, seat
from milligan_server.live.directory import Directory
from milligan_server.live.feature import Feature
from milligan_server.live.finishing import Finishing
from milligan_server.live.greeting import Greeter
from milligan_server.live.hub import Hub
from milligan_server.live.jobs import Jobs
from milligan_server.live.meters import Meters
from milligan_server.live.moves import Moves, require_notation
from milligan_server.live.peer import Peer
from milligan_server.live.players import Players
from milligan_server.live.rooms import Rooms
from milligan_server.live.routing import Router, repeatable
from milligan_server.live.session import Session
from milligan_server.store.database import Unavailable
from milligan_server.store.store import Store
from milligan_server.tasks import Tasks
from milligan_server.workers.pool import Worker

_Listener = TypeVar("_Listener")

_GOODBYE_SECONDS: Final = 1.0
_CROWD: Final = 500


class Kernel:
    """Only `app` and `gateway` hold this. A feature is handed the parts that it needs."""

    def __init__(
        self, store: Store, *, password: str | None, public_url: str | None, room_idle_ms: int
    ) -> None:
        self.store = store
        self.features: list[Feature] = []
        self.meters = Meters()
        self.tasks = Tasks()
        self.jobs = Jobs(store.jobs)
        self.players = Players(store.profiles, store.clock, store.outages, self.jobs)
        self.finishing = Finishing(store, self.jobs)
        self.finishing.subscribers.append(self.players.keep_racers)
        self.rooms = Rooms(store, self.finishing, idle_ms=room_idle_ms)
        self.hub = Hub(store, self.rooms, self.finishing, self.players, self.tasks)
        self.directory = Directory[Session](store.bus)
        self.router = Router(store.receipts, self.meters)
        self._moves = Moves(self.hub, self.meters)
        self._greeter = Greeter(store.clock, password=password, public_url=public_url)
        self._serve = self.router.serve
        # Moves are rationed for each connection, so that no neighbour can use up a racer's.
        move = repeatable(requests.Move, self._move, cost=0)
        self.router.add((*self._greeter.routes, *entry.ROUTES, *seat.ROUTES, move))

    def install(self, features: Iterable[Feature]) -> None:
        for feature in features:
            self.features.append(feature)
            self.router.add(feature.routes)
            self._greeter.offers.update(feature.offers)
            _add(self._greeter.doorkeepers, feature.on_hello)
            _add(self.rooms.after_commit, feature.on_commit)
            _add(self.hub.run_listeners, feature.on_run)
            _add(self.finishing.subscribers, feature.on_race_finished)
            _add(self.hub.companions, feature.beside_room)
            _add(self.players.on_change, feature.on_players_changed)
            _add(self.players.on_ban, feature.on_ban)
            _add(self.players.on_forget, feature.on_forget)

    def open_session(self, peer: Peer) -> Session:
        return Session(peer, self.hub, self._moves, self.directory, self._serve)

    def start(self) -> None:
        tasks, hub = self.tasks, self.hub
        tasks.spawn(
            self.store.bus.listen(
                for_rooms=hub.hear,
                for_players=self.directory.hear,
                subscribed=lambda: tasks.spawn(hub.audit()),
            )
        )
        tasks.repeat(self.store.leases.renew, every=1.0)
        tasks.repeat(hub.keep_pulse, every=1.0)
        tasks.repeat(self.players.read_notices, every=1.0)
        tasks.repeat(self.sweep_rooms, every=1.0)
        tasks.repeat(self.sweep_jobs, every=2.0)
        tasks.repeat(hub.audit, every=2.0)
        tasks.repeat(self.put_moves_first, every=1.0)
        tasks.repeat(hub.parked.drop_old, every=10.0)
        for feature in self.features:
            for duty in feature.duties:
                tasks.repeat(duty.work, every=duty.every)

    async def stop(self) -> None:
        self.store.bus.stop()
        await self.tasks.stop()
        for worker in self._workers():
            worker.stop()
        # Giving up the lease shows everyone who was here as offline, without a write for each.
        with contextlib.suppress(Unavailable, TimeoutError):
            await asyncio.wait_for(self.store.leases.release(), _GOODBYE_SECONDS)

    async def sweep_rooms(self) -> None:
        """Attend to every room that is due, whether or not anybody here is in it."""
        while not self.tasks.stopping and (codes := await self.store.rooms.claim_due()):
            await asyncio.gather(*(self.tasks.guard(self.rooms.reschedule(c)) for c in codes))

    async def sweep_jobs(self) -> None:
        while not self.tasks.stopping and await self.jobs.run_due():
            pass

    async def put_moves_first(self) -> None:
        """In a crowd there is always a move to delay, and even a low-priority worker delays it."""
        for worker in self._workers():
            worker.only_spare_time = len(self.directory.players) >= _CROWD

    def _workers(self) -> list[Worker]:
        return [worker for feature in self.features for worker in feature.workers]

    async def _move(self, session: Session, request: requests.Move) -> None:
        require_notation(request)
        await self._moves.handle(session.require_member(), request)


def _add(listeners: list[_Listener], listener: _Listener | None) -> None:
    if listener is not None:
        listeners.append(listener)
