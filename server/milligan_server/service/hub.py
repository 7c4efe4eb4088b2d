"""Keeps this process's channels in step with Redis, and paces their broadcasts.

News of a room arrives by three roads: replies to our own writes, pub/sub from other processes, and
an audit that catches whatever pub/sub lost.
"""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Final

from milligan_protocol.cards import CARDS_IN_PLAY
from milligan_server.race import deadlines
from milligan_server.race.model import Head
from milligan_server.race.runs import next_beat_at
from milligan_server.service.channel import Channel
from milligan_server.service.policy import Policy
from milligan_server.service.rooms import Rooms
from milligan_server.service.tasks import Tasks
from milligan_server.store.news import News
from milligan_server.store.rooms import Snapshot
from milligan_server.store.store import Store

# A little over a tenth, so that jitter cannot put eleven broadcasts into a receiver's second.
_QUIET_SECONDS: Final = 0.11
_FLUSH_SECONDS: Final = 0.04
_OVERDUE_SECONDS: Final = 0.2


class Hub:
    def __init__(self, store: Store, policy: Policy, tasks: Tasks) -> None:
        self.rooms = Rooms(store, policy, self._absorb)
        self.channels: dict[str, Channel] = {}
        self._store = store
        self._tasks = tasks
        self._loop = asyncio.get_running_loop()
        self._unannounced: set[Channel] = set()
        self._flush_scheduled = False
        self._reloading: dict[str, bool] = {}  # Code to whether more news came meanwhile.

    @contextmanager
    def following(self, code: str) -> Iterator[Channel]:
        """Follow a room while entering it, or news could slip past before there is a member."""
        channel = self.acquire(code)
        try:
            yield channel
        finally:
            self.release(channel)

    def acquire(self, code: str) -> Channel:
        channel = self.channels.get(code) or self.channels.setdefault(code, Channel(code))
        channel.holders += 1
        return channel

    def release(self, channel: Channel) -> None:
        channel.holders -= 1
        if not channel.holders:
            del self.channels[channel.code]
            self._unannounced.discard(channel)
            if channel.alarm:
                channel.alarm.cancel()

    def stored(self, channel: Channel, race: str, player: str, head: Head) -> None:
        """This process has stored a move."""
        if channel.absorb_head(race, player, head):
            # Progress that goes out now shares a send with the `ack`.
            if self._flush_if_rested(channel):
                self._unannounced.discard(channel)
            else:
                self.announce(channel)
        if head.foundation == CARDS_IN_PLAY:
            self._tasks.spawn(self.rooms.reschedule(channel.code))

    def hear(self, news: News) -> None:
        channel = self.channels.get(news.code)
        if channel is None:
            return
        if news.head is None or channel.room is None or channel.room.race.id != news.race:
            self._reload_soon(news.code)
        elif channel.absorb_head(news.race, news.player, news.head):
            self.announce(channel)

    def announce(self, channel: Channel) -> None:
        self._unannounced.add(channel)
        if not self._flush_scheduled:
            self._flush_scheduled = True
            self._loop.call_soon(self._flush)

    async def audit(self) -> None:
        """Reload each room whose stored version is not ours, or that names a dead process."""
        stored = await self._store.rooms.versions(self.channels)
        alive = self._store.leases.alive
        for code, version in stored.items():
            channel = self.channels.get(code)
            if channel is None or channel.room is None:
                continue
            if version != channel.version:
                self._reload_soon(code)
            elif not channel.room.processes() <= alive:
                self._tasks.spawn(self.rooms.tick(code))

    def _absorb(self, snapshot: Snapshot) -> None:
        channel = self.channels.get(snapshot.code)
        if channel is None:
            return
        if channel.would_swallow_a_race(snapshot):
            channel.flush(self._store.clock.now())
        if channel.absorb(snapshot):
            self.announce(channel)
            self._set_alarm(channel)

    def _flush(self) -> None:
        if not self._unannounced:
            self._flush_scheduled = False
            return
        self._loop.call_later(_FLUSH_SECONDS, self._flush)
        channels, self._unannounced = self._unannounced, set()
        for channel in channels:
            if not self._flush_if_rested(channel):
                self._unannounced.add(channel)

    def _flush_if_rested(self, channel: Channel) -> bool:
        now = monotonic()
        if now < channel.quiet_until:
            return False
        channel.quiet_until = now + _QUIET_SECONDS
        channel.flush(self._store.clock.now())
        return True

    def _reload_soon(self, code: str) -> None:
        if code not in self._reloading:
            self._tasks.spawn(self._reload(code))
        self._reloading[code] = True

    async def _reload(self, code: str) -> None:
        try:
            while self._reloading[code]:
                self._reloading[code] = False
                await self.rooms.load(code)
        finally:
            del self._reloading[code]

    def _set_alarm(self, channel: Channel) -> None:
        """Meet a room's next deadline on the dot. The sweeper would get there within a second."""
        if channel.alarm:
            channel.alarm.cancel()
            channel.alarm = None
        now = self._store.clock.now()
        if (state := channel.state(now)) is None:
            return
        due_at, beat_at = deadlines.due_at(state), next_beat_at(state.room.race, now)
        if instants := [instant for instant in (due_at, beat_at) if instant is not None]:
            wait = (min(instants) - now) / 1000
            delay = wait + 0.002 if wait > 0 else _OVERDUE_SECONDS
            channel.alarm = self._loop.call_later(delay, self._wake, channel, due_at)

    def _wake(self, channel: Channel, due_at: int | None) -> None:
        channel.look_again()
        self.announce(channel)
        if due_at is not None and self._store.clock.now() >= due_at:
            self._tasks.spawn(self.rooms.tick(channel.code))
        else:
            self._set_alarm(channel)
