"""This process's copy of one room, and what its members here have been told of it."""

import asyncio
from collections.abc import Mapping, Sequence
from typing import Protocol

from msgspec.structs import replace

from milligan_protocol import messages
from milligan_server.live.peer import Broadcast, Peer
from milligan_server.room import results, views
from milligan_server.room.model import UNMOVED, Head, Profile, Room, State
from milligan_server.store.rooms import Snapshot, Version


class Listener(Protocol):
    peer: Peer

    def tell(self, broadcast: Broadcast) -> None:
        """Pass on a broadcast other than `progress`."""

    def review(self) -> None:
        """The room has changed in a way that may concern this listener alone."""


class Channel:
    """Only a cache: it is rebuilt from any snapshot, and newer news always beats older.

    State is coalesced, so a listener may never see a room as it stood for a moment. Events are
    not: each is passed on, in order, to everyone who was listening when it arrived.
    """

    __slots__ = (
        "_announced",
        "_last_outage",
        "_moved",
        "_outline",
        "_rev",
        "_stamp",
        "_untold",
        "alarm",
        "code",
        "companions",
        "companions_of",
        "followers",
        "heads",
        "holders",
        "last_event",
        "listeners",
        "profiles",
        "quiet_until",
        "room",
    )

    def __init__(self, code: str) -> None:
        self.code = code
        self.room: Room | None = None
        self.heads: dict[str, Head] = {}
        self.profiles: Mapping[str, Profile] = {}
        self.companions: tuple[Broadcast, ...] = ()
        """What features send beside the room."""
        self.companions_of: tuple[object, ...] = ()
        self._last_outage = 0
        self.last_event = 0
        self.listeners: list[Listener] = []
        self.followers: list[Listener] = []
        """The listeners to `review` after every move, even one that changes no count."""
        self.holders = 0
        self.alarm: asyncio.TimerHandle | None = None
        self.quiet_until = 0.0
        self._rev = ""
        self._stamp = 0
        self._moved: set[str] | None = None  # None: anything may have changed.
        self._outline: int | None = None
        self._announced: dict[str, messages.PlayerProgress] = {}
        self._untold: dict[Listener, list[Broadcast]] = {}

    @property
    def version(self) -> Version:
        return self._rev, sum(head.seq for head in self.heads.values())

    def state(self, now: int) -> State | None:
        if self.room is None:
            return None
        return State(self.room, self.heads, now, self.profiles, self._last_outage)

    def needs_companions(self) -> bool:
        """True once after each change of race, phase or seats."""
        subject = (self.room.stage, *self.room.seats) if self.room else ()
        if subject == self.companions_of:
            return False
        self.companions_of, self.companions = subject, ()
        return True

    def add(self, listener: Listener) -> None:
        self.listeners.append(listener)
        # The newcomer may have seen a state that is undone before the next broadcast.
        self._outline = self._moved = None

    def remove(self, listener: Listener) -> None:
        self.listeners.remove(listener)
        self._untold.pop(listener, None)

    def has_events_for(self, listener: Listener) -> bool:
        return listener in self._untold

    def unseen_events(
        self, snapshot: Snapshot, logged: Mapping[int, messages.Message]
    ) -> list[messages.Message]:
        """What leads from the room that we hold to a snapshot's."""
        events = [event for number, event in logged.items() if number > self.last_event]
        stages = [(each.race, each.phase) for each in events if isinstance(each, messages.Room)]
        reached = stages[-1] if stages else self.room and self.room.stage
        # The log has a gap after a failover or a long silence.
        if snapshot.state and snapshot.state.room.stage != reached:
            events += results.announcement(snapshot.state)
        return events

    def absorb(self, snapshot: Snapshot, logged: Mapping[int, messages.Message]) -> bool:
        """Take in a snapshot and the events before it. False if it is older than what we have."""
        if snapshot.stamp < self._stamp:
            return False
        if events := list(map(Broadcast, self.unseen_events(snapshot, logged))):
            for listener in self.listeners:
                self._untold.setdefault(listener, []).extend(events)
        room = snapshot.state.room if snapshot.state else None
        heads = dict(snapshot.state.heads) if snapshot.state else {}
        if room and self.room and room.race.id == self.room.race.id:
            heads |= {who: head for who, head in self.heads.items() if head.stamp > snapshot.stamp}
        else:
            self._announced = {}
        self.room, self.heads, self._rev, self._stamp = room, heads, snapshot.rev, snapshot.stamp
        if snapshot.state:
            self.profiles, self._last_outage = snapshot.state.profiles, snapshot.state.last_outage
        self.last_event = snapshot.last_event if room else max([self.last_event, *logged])
        self._moved = None
        return True

    def absorb_head(self, race: str, player: str, head: Head) -> bool:
        """Take in a stored move. True if it changed anything that others are shown."""
        room, old = self.room, self.heads.get(player, UNMOVED)
        if room is None or room.race.id != race or (head.stamp, head.seq) <= (old.stamp, old.seq):
            return False
        self.heads[player] = head
        if (
            head.foundation == old.foundation
            and head.rows_left == old.rows_left
            and head.undo_seq == old.undo_seq
            and not self.followers
            and not (player in room.race.racers and room.race.racers[player].warning)
        ):
            return False
        if self._moved is not None:
            self._moved.add(player)
        return True

    def note_time_passing(self) -> None:
        """Recorded runs may have moved."""
        if self._moved is not None and self.room:
            self._moved.update(self.room.race.playbacks.keys() & self.room.race.racers.keys())

    def flush(self, now: int) -> None:
        """Tell the listeners whatever is new."""
        moved, self._moved = self._moved, set()
        state = self.state(now)
        if state is not None and moved is not None:
            self._announce_progress(state, moved)
            for follower in self.followers:
                follower.review()
            return
        untold, self._untold = self._untold, {}
        if state is not None:
            untold = self._announce_room(state, untold)
        for listener in self.listeners:
            for event in untold.get(listener, ()):
                listener.tell(event)
            listener.review()

    def _announce_room(
        self, state: State, untold: Mapping[Listener, list[Broadcast]]
    ) -> dict[Listener, list[Broadcast]]:
        """Send the room as it is now in place of the last `room` event. Returns those after it."""
        view = views.room(state)
        broadcast, outline = Broadcast(view), _outline(view)
        later = {}
        for listener in untold if outline == self._outline else self.listeners:
            earlier, later[listener] = _around_last_room(untold.get(listener, ()))
            for event in (*earlier, broadcast):
                listener.tell(event)
        self._outline = outline
        self._announce_progress(state, set(state.room.race.racers))
        return later

    def _announce_progress(self, state: State, players: set[str]) -> None:
        told, runs = self._announced, {}
        for player in state.room.race.racers:
            known = player in told and player not in players
            runs[player] = told[player] if known else views.progress(state, player)
        self._announced = runs = views.placed(runs)
        changed = [entry for player, entry in runs.items() if entry != told.get(player)]
        if changed:
            broadcast = Broadcast(messages.Progress(state.room.race.id, changed))
            for listener in self.listeners:
                listener.peer.relay(broadcast)


def _around_last_room(events: Sequence[Broadcast]) -> tuple[list[Broadcast], list[Broadcast]]:
    for index in reversed(range(len(events))):
        if isinstance(events[index].message, messages.Room):
            return list(events[:index]), list(events[index + 1 :])
    return [], list(events)


def _outline(view: messages.Room) -> int:
    """A fingerprint of all that `room` says and `progress` does not."""
    seats = [(p.id, p.label, p.ready, p.online, p.points) for p in view.players]
    leavers = [(p.id, p.label, p.points) for p in view.leavers]
    return hash(repr((replace(view, players=[], leavers=[]), seats, leavers)))
