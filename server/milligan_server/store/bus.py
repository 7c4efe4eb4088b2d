"""News between processes, about rooms and for players. Only a hint: any of it can be lost."""

import asyncio
import contextlib
import itertools
import logging
import time
from collections.abc import Callable
from typing import Any, Final

import msgspec
from msgspec import Raw, Struct

from milligan_server.room.model import Head
from milligan_server.store import keys
from milligan_server.store.database import FAILURES, Database, Lane, Unavailable

log = logging.getLogger(__name__)

_RETRY_SECONDS: Final = 0.5
_ECHO_SECONDS: Final = 5.0
# The cluster client waits on one node at a time, so a long wait would delay the others' news.
_CLUSTER_POLL_SECONDS: Final = 0.04


class RoomNews(Struct, array_like=True, gc=False):
    """A run's new head or, with none, word that the room's document has changed."""

    code: str
    race: str = ""
    player: str = ""
    head: Head | None = None


class PlayerNews(Struct, array_like=True, gc=False):
    """An encoded message for every connection of one player."""

    player: str
    frame: bytes


_split: Final = msgspec.msgpack.Decoder(list[Raw]).decode
_decode_room_news: Final = msgspec.msgpack.Decoder(RoomNews).decode
_decode_player_news: Final = msgspec.msgpack.Decoder(PlayerNews).decode
_PLAYER_TOPIC: Final = keys.PLAYER_TOPIC.encode()
_ECHO: Final = msgspec.msgpack.encode([])


class Bus:
    """Each message on a topic is a list of news. Scripts publish the news of rooms."""

    def __init__(self, database: Database, process: str) -> None:
        self._database = database
        self._room_topics = [keys.room_topic(shard, process) for shard in range(keys.SHARDS)]
        self._stopped = False

    async def publish(self, news: PlayerNews) -> None:
        await self._database.call("SPUBLISH", keys.PLAYER_TOPIC, msgspec.msgpack.encode([news]))

    def stop(self) -> None:
        self._stopped = True  # redis-py can swallow a cancellation.

    async def listen(
        self,
        *,
        for_rooms: Callable[[RoomNews], None],
        for_players: Callable[[PlayerNews], None],
        subscribed: Callable[[], None],
    ) -> None:
        """Deliver news until stopped. `subscribed` marks the end of each gap in it."""

        def deliver(topic: bytes, item: Raw) -> None:
            if topic == _PLAYER_TOPIC:
                for_players(_decode_player_news(item))
            else:
                for_rooms(_decode_room_news(item))

        while not self._stopped:
            subscription: Any = self._database.client.pubsub()
            try:
                await subscription.ssubscribe(keys.PLAYER_TOPIC, *self._room_topics)
                subscribed()
                await self._relay(subscription, deliver)
            except Exception as error:
                if not isinstance(error, (*FAILURES, Unavailable)):
                    log.exception("The subscription to news failed")
                await asyncio.sleep(_RETRY_SECONDS)
            finally:
                with contextlib.suppress(*FAILURES):
                    await subscription.aclose()

    async def _relay(self, subscription: Any, deliver: Callable[[bytes, Raw], None]) -> None:
        """Return when an echo that we sent does not come back: the subscription is dead."""
        for topic in itertools.cycle(self._room_topics):
            await self._database.call("SPUBLISH", topic, _ECHO, lane=Lane.UPKEEP)
            echoed, until = False, time.monotonic() + _ECHO_SECONDS
            while not self._stopped and time.monotonic() < until:
                message = await self._next_message(subscription)
                if message and message["type"] == "smessage":
                    echoed = echoed or message["data"] == _ECHO
                    _deliver_each(message["channel"], message["data"], deliver)
            if self._stopped or not echoed:
                return

    async def _next_message(self, subscription: Any) -> Any:
        if self._database.clustered:
            return await subscription.get_sharded_message(timeout=_CLUSTER_POLL_SECONDS)
        return await subscription.get_message(timeout=1.0)


def _deliver_each(topic: bytes, data: bytes, deliver: Callable[[bytes, Raw], None]) -> None:
    try:
        items = _split(data)
    except msgspec.DecodeError:
        items = [Raw(data)]  # It fails again below, and is logged there.
    for item in items:
        try:
            deliver(topic, item)
        except Exception:
            log.exception("Failed to take in a piece of news")
