"""Keeps this process's channels in step with Redis, and paces their broadcasts.

News of a room arrives in three ways: replies to our own writes, pub/sub from other processes, and
an audit that catches whatever pub/sub lost.
"""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Final

from milligan_protocol import messages
from milligan_server.live.channel import Channel, Listener
from milligan_server.live.disconnects import Disconnects
from milligan_server.live.finishing import Finishing
from milligan_server.live.jobs import all_of
from milligan_server.live.parked import ParkedRuns
from milligan_server.live.peer import Broadcast
from milligan_server.live.players import Players
from milligan_server.live.replay import LiveRun
from milligan_server.live.rooms import Rooms
from milligan_server.room import deadlines
from milligan_server.room.model import Head, State
from milligan_server.room.runs import next_beat_at
from milligan_server.store.bus import RoomNews
from milligan_server.store.rooms import Snapshot
from milligan_server.store.store import Store
from milligan_server.tasks import Tasks

RunListener = Callable[[Channel, LiveRun], None]
Companion = Callable[[State], Awaitable[messages.Message | None]]

# A little over a tenth, so that jitter cannot put eleven broadcasts into a receiver's second.
_QUIET_SECONDS: Final = 0.11
_FLUSH_SECONDS: Final = 0.04
_OVERDUE_SECONDS: Final = 0.2
# In lots, so that neither this process nor Redis keeps moves waiting for long.
_AUDITED_AT_ONCE: Final = 100
_AUDIT_GAP_SECONDS: Final = 0.02


class Hub:
    def __init__(
        self, store: Store, rooms: Rooms, finishing: Finishing, players: Players, tasks: Tasks
    ) -> None:
        self.players = players
        self.companions: list[Companion] = []
        self.store = store
        self.rooms = rooms
        self.tasks = tasks
        self.channels: dict[str, Channel] = {}
        self.disconnects = Disconnects(rooms, self.channels, tasks)
        self.parked = ParkedRuns()
        self.run_listeners: list[RunListener] = []
        self._finishing = finishing
        self._unannounced: set[Channel] = set()
        self._flush_scheduled = False
        self._reloading: dict[str, bool] = {}  # Code to whether more news came meanwhile.
        rooms.observers.append(self._absorb)
        players.on_change.append(self._take_in_profiles)

    @contextmanager
    def following(self, code: str) -> Iterator[Channel]:
        """Follow a room while entering it, or news could slip past before there is a member."""
        channel = self._acquire(code)
        try:
            yield channel
        finally:
            self._release(channel)

    def add(self, code: str, listener: Listener) -> Channel:
        channel = self._acquire(code)
        channel.add(listener)
        self._announce(channel)
        return channel

    def remove(self, channel: Channel, listener: Listener) -> None:
        channel.remove(listener)
        self._release(channel)

    def stored(self, channel: Channel, run: LiveRun, head: Head) -> None:
        """This process has stored a move."""
        if channel.absorb_head(run.race, run.player, head):
            # Progress that goes out now shares a send with the `ack`.
            if self._flush_if_rested(channel):
                self._unannounced.discard(channel)
            else:
                self._announce(channel)
        if head.foundation >= run.goal:
            self.tasks.spawn(self.rooms.reschedule(channel.code))
        self.run_changed(channel, run)

    def run_changed(self, channel: Channel, run: LiveRun) -> None:
        for listener in self.run_listeners:
            listener(channel, run)

    def hear(self, news: RoomNews) -> None:
        channel = self.channels.get(news.code)
        if channel is None:
            return
        if news.head is None or channel.room is None or channel.room.race.id != news.race:
            self._reload_soon(news.code)
        elif channel.absorb_head(news.race, news.player, news.head):
            self._announce(channel)

    async def audit(self) -> None:
        """Reload each room whose stored version is not ours, or that names a dead process."""
        codes = list(self.channels)
        lots = [codes[n : n + _AUDITED_AT_ONCE] for n in range(0, len(codes), _AUDITED_AT_ONCE)]
        await all_of(self._audit(lot, delay=n * _AUDIT_GAP_SECONDS) for n, lot in enumerate(lots))

    async def _audit(self, codes: list[str], *, delay: float) -> None:
        await asyncio.sleep(delay)
        held = {c.code: c.version for c in map(self.channels.get, codes) if c and c.room}
        stored = await self.store.rooms.versions(held)
        alive = self.store.leases.alive
        for code, version in stored.items():
            channel = self.channels.get(code)
            if channel is None or channel.room is None:
                continue
            # A move that lands while we ask may or may not be in the answer.
            if version != held[code] and version != channel.version:
                self._reload_soon(code)
            elif not channel.room.processes() <= alive:
                self.tasks.spawn(self.rooms.tick(code))

    async def keep_pulse(self) -> None:
        if await self.store.outages.pulse():  # Every race's clock has been put back.
            for code in self.channels:
                self.tasks.spawn(self.rooms.tick(code))

    async def _take_in_profiles(self, players: Collection[str]) -> None:
        wanted = set(players)
        shown = {
            (code, player): channel.profiles[player]
            for code, channel in self.channels.items()
            for player in wanted & channel.profiles.keys()
        }
        fresh = await self.store.profiles.fresh(player for _, player in shown)
        behind = {code for (code, p), old in shown.items() if old.changed_at != fresh[p].changed_at}
        await all_of(self.tasks.guard(self.rooms.tick(code)) for code in behind)

    def _acquire(self, code: str) -> Channel:
        channel = self.channels.get(code) or self.channels.setdefault(code, Channel(code))
        channel.holders += 1
        return channel

    def _release(self, channel: Channel) -> None:
        channel.holders -= 1
        if not channel.holders:
            del self.channels[channel.code]
            self._unannounced.discard(channel)
            if channel.alarm:
                channel.alarm.cancel()

    async def _absorb(self, snapshot: Snapshot) -> None:
        channel = self.channels.get(snapshot.code)
        if channel is None:
            return
        logged = {}
        if channel.room:
            logged = await self.store.rooms.events(snapshot, after=channel.last_event)
        for event in channel.unseen_events(snapshot, logged):
            if isinstance(event, messages.Result):  # Whoever sees it must find it in their record.
                await self._finishing.wait_for(event.race)
        if channel.holders and channel.absorb(snapshot, logged):
            self._announce(channel)
            self._set_alarm(channel)
            if channel.needs_companions():
                self.tasks.spawn(self._accompany(channel))

    async def _accompany(self, channel: Channel) -> None:
        subject, state = channel.companions_of, channel.state(self.store.clock.now())
        found = [await companion(state) for companion in self.companions] if state else []
        if subject is channel.companions_of and any(found):
            channel.companions = tuple(Broadcast(message) for message in found if message)
            for listener in channel.listeners:
                listener.review()

    def _announce(self, channel: Channel) -> None:
        self._unannounced.add(channel)
        if not self._flush_scheduled:
            self._flush_scheduled = True
            asyncio.get_running_loop().call_soon(self._flush)

    def _flush(self) -> None:
        if not self._unannounced:
            self._flush_scheduled = False
            return
        asyncio.get_running_loop().call_later(_FLUSH_SECONDS, self._flush)
        channels, self._unannounced = self._unannounced, set()
        for channel in channels:
            if not self._flush_if_rested(channel):
                self._unannounced.add(channel)

    def _flush_if_rested(self, channel: Channel) -> bool:
        now = monotonic()
        if now < channel.quiet_until:
            return False
        channel.quiet_until = now + _QUIET_SECONDS
        channel.flush(self.store.clock.now())
        return True

    def _reload_soon(self, code: str) -> None:
        if code not in self._reloading:
            self.tasks.spawn(self._reload(code))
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
        now = self.store.clock.now()
        if (state := channel.state(now)) is None:
            return
        due_at, beat_at = deadlines.due_at(state), next_beat_at(state.room.race, now)
        if instants := [instant for instant in (due_at, beat_at) if instant is not None]:
            wait = (min(instants) - now) / 1000
            delay = wait + 0.002 if wait > 0 else _OVERDUE_SECONDS
            channel.alarm = asyncio.get_running_loop().call_later(
                delay, self._wake, channel, due_at
            )

    def _wake(self, channel: Channel, due_at: int | None) -> None:
        channel.note_time_passing()
        self._announce(channel)
        if due_at is not None and self.store.clock.now() >= due_at:
            self.tasks.spawn(self.rooms.tick(channel.code))
        else:
            self._set_alarm(channel)
