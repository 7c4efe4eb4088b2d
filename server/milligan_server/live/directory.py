"""Reaching a player wherever they are connected, in a room or not."""

from collections.abc import Set
from typing import Generic, Protocol, TypeVar

from milligan_protocol import codec
from milligan_protocol.messages import Message
from milligan_server.live.peer import Peer
from milligan_server.store.bus import Bus, PlayerNews


class Connected(Protocol):
    @property
    def peer(self) -> Peer: ...


_Session = TypeVar("_Session", bound=Connected)


class Directory(Generic[_Session]):
    def __init__(self, bus: Bus) -> None:
        self._bus = bus
        self._sessions: dict[str, list[_Session]] = {}

    @property
    def players(self) -> Set[str]:
        """Everyone who is connected to this process."""
        return self._sessions.keys()

    def sessions(self, player: str) -> list[_Session]:
        return list(self._sessions.get(player, ()))

    def add(self, player: str, session: _Session) -> None:
        self._sessions.setdefault(player, []).append(session)

    def remove(self, player: str, session: _Session) -> None:
        self._sessions[player].remove(session)
        if not self._sessions[player]:
            del self._sessions[player]

    async def tell(self, player: str, message: Message) -> None:
        """Send to each of a player's connections, on every process. Delivery is not assured."""
        await self._bus.publish(PlayerNews(player, codec.encode(message)))

    def hear(self, news: PlayerNews) -> None:
        if news.player in self._sessions and (message := codec.decode_message(news.frame)):
            for session in self._sessions[news.player]:
                session.peer.send(message)
