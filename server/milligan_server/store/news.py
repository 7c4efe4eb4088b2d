"""Hearing what other processes did to our rooms. Only a hint: any of it can be lost."""

import asyncio
import contextlib
import itertools
import time
from collections.abc import Callable
from typing import Any, Final

import msgspec
from msgspec import Struct

from milligan_server.race.model import Head
from milligan_server.store import keys
from milligan_server.store.database import FAILURES, Database, Unavailable

_RETRY_SECONDS: Final = 0.5
_ECHO_SECONDS: Final = 5.0
# The cluster client waits on one node at a time, so a long wait would delay the others' news.
_CLUSTER_POLL_SECONDS: Final = 0.04


class News(Struct, array_like=True, gc=False):
    """A run's new head or, with none, word that the room's document has changed."""

    code: str
    race: str = ""
    player: str = ""
    head: Head | None = None


_decode: Final = msgspec.msgpack.Decoder(list[News]).decode
_ECHO: Final = msgspec.msgpack.encode([])


class Listener:
    def __init__(self, database: Database, process: str) -> None:
        self._database = database
        self._channels = [keys.news(shard, process) for shard in range(keys.SHARDS)]
        self._stopped = False

    def stop(self) -> None:
        self._stopped = True  # redis-py can swallow a cancellation.

    async def listen(self, hear: Callable[[News], None], subscribed: Callable[[], None]) -> None:
        """Deliver news until stopped. `subscribed` marks the end of each gap in it."""
        while not self._stopped:
            subscription: Any = self._database.client.pubsub()
            try:
                await subscription.ssubscribe(*self._channels)
                subscribed()
                await self._relay(subscription, hear)
            except (*FAILURES, Unavailable):
                await asyncio.sleep(_RETRY_SECONDS)
            finally:
                with contextlib.suppress(*FAILURES):
                    await subscription.aclose()

    async def _relay(self, subscription: Any, hear: Callable[[News], None]) -> None:
        """Return when an echo that we sent does not come back: the subscription is dead."""
        for channel in itertools.cycle(self._channels):
            await self._database.call("SPUBLISH", channel, _ECHO)
            echoed, until = False, time.monotonic() + _ECHO_SECONDS
            while not self._stopped and time.monotonic() < until:
                message = await self._next_message(subscription)
                if message and message["type"] == "smessage":
                    echoed = echoed or message["data"] == _ECHO
                    for news in _decode(message["data"]):
                        hear(news)
            if self._stopped or not echoed:
                return

    async def _next_message(self, subscription: Any) -> Any:
        if self._database.clustered:
            return await subscription.get_sharded_message(timeout=_CLUSTER_POLL_SECONDS)
        return await subscription.get_message(timeout=1.0)
