"""The list of open rooms, and how many players are online."""

from typing import Final

from milligan_protocol import messages, requests
from milligan_protocol.vocabulary import Phase
from milligan_server.live.directory import Directory
from milligan_server.live.session import Session
from milligan_server.store.database import Database
from milligan_server.store.documents import Documents
from milligan_server.store.keys import PREFIX
from milligan_server.store.leases import Leases
from milligan_server.store.rooms import RoomStore

_ONLINE: Final = PREFIX + "{matches}:online"
"""String: how many players each process has."""
_MOST_ROOMS: Final = 200


class OpenRooms:
    def __init__(
        self, database: Database, rooms: RoomStore, leases: Leases, directory: Directory[Session]
    ) -> None:
        self._counts = Documents(database, dict[str, int]())
        self._rooms = rooms
        self._leases = leases
        self._directory = directory

    async def rooms(self, session: Session, request: requests.GetRooms) -> None:
        found = await self._rooms.listings(self._leases.alive)
        found.sort(key=lambda room: (room.phase != Phase.LOBBY, -room.players, room.code))
        online = sum(self._with_ours(await self._counts.get(_ONLINE)).values())
        session.answer(request, messages.Rooms(found[:_MOST_ROOMS], online))

    async def report_count(self) -> None:
        if len(self._leases.alive) > 1:
            await self._counts.change(_ONLINE, self._with_ours)

    def _with_ours(self, counts: dict[str, int]) -> dict[str, int]:
        counts = {**counts, self._leases.process: len(self._directory.players)}
        return {name: count for name, count in counts.items() if name in self._leases.alive}
