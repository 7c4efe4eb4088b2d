"""This process's copy of one room, and what its members here have been told of it."""

import asyncio
from collections.abc import Iterator
from typing import Final, Protocol

from msgspec.structs import replace

from milligan_protocol import messages
from milligan_protocol.vocabulary import Phase
from milligan_server.race.model import UNMOVED, Head, Room, State
from milligan_server.service import views
from milligan_server.service.peer import Broadcast, Peer
from milligan_server.store.rooms import Snapshot, Version

_PHASES: Final = tuple(Phase)

Stage = tuple[str, Phase]
"""A race and its phase."""


class Listener(Protocol):
    peer: Peer
    stage: Stage
    """The latest that this listener has been shown."""

    def review(self) -> None:
        """The room has changed in a way that may concern this listener alone."""


class Channel:
    """Only a cache: it is rebuilt from any snapshot, and newer news always beats older."""

    __slots__ = (
        "_announced",
        "_moved",
        "_outline",
        "_rev",
        "_stamp",
        "alarm",
        "code",
        "heads",
        "holders",
        "listeners",
        "quiet_until",
        "room",
        "spectators",
    )

    def __init__(self, code: str) -> None:
        self.code = code
        self.room: Room | None = None
        self.heads: dict[str, Head] = {}
        self.listeners: list[Listener] = []
        self.spectators: list[Listener] = []
        self.holders = 0
        self.alarm: asyncio.TimerHandle | None = None
        self.quiet_until = 0.0
        self._rev = ""
        self._stamp = 0
        self._moved: set[str] | None = None  # None: anything may have changed.
        self._outline: int | None = None
        self._announced: dict[str, messages.PlayerProgress] = {}

    @property
    def version(self) -> Version:
        return self._rev, sum(head.seq for head in self.heads.values())

    def state(self, now: int) -> State | None:
        return None if self.room is None else State(self.room, self.heads, now)

    def add(self, listener: Listener) -> None:
        self.listeners.append(listener)
        # The newcomer may have seen a state that is undone before the next broadcast.
        self._outline = self._moved = None

    def would_swallow_a_race(self, snapshot: Snapshot) -> bool:
        """Whether it replaces a race that some listener has yet to hear of at all."""
        if self.room is None or snapshot.state is None:
            return False
        held = self.room.race.id
        return snapshot.state.room.race.id != held and any(
            listener.stage[0] != held for listener in self.listeners
        )

    def absorb(self, snapshot: Snapshot) -> bool:
        """Take in a snapshot. False if it is older than what we have."""
        if snapshot.stamp < self._stamp:
            return False
        room = snapshot.state.room if snapshot.state else None
        heads = dict(snapshot.state.heads) if snapshot.state else {}
        if room and self.room and room.race.id == self.room.race.id:
            heads |= {who: head for who, head in self.heads.items() if head.stamp > snapshot.stamp}
        else:
            self._announced = {}
        self.room, self.heads, self._rev, self._stamp = room, heads, snapshot.rev, snapshot.stamp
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
            and not self.spectators
            and not (player in room.race.racers and room.race.racers[player].warning)
        ):
            return False
        if self._moved is not None:
            self._moved.add(player)
        return True

    def look_again(self) -> None:
        """Time has passed, so recorded runs may have moved."""
        if self._moved is not None and self.room:
            self._moved.update(self.room.race.recordings.keys() & self.room.race.racers.keys())

    def flush(self, now: int) -> None:
        """Tell the listeners whatever is new."""
        moved, self._moved = self._moved, set()
        state = self.state(now)
        if state is not None and moved is not None:
            self._announce_progress(state, moved)
            for spectator in self.spectators:
                spectator.review()
            return
        if state is not None:
            self._announce_room(state)
        for listener in self.listeners:
            listener.review()

    def _announce_room(self, state: State) -> None:
        race = state.room.race
        stage = (race.id, race.phase)
        view = views.room(state)
        outline = _outline(view)
        behind = [listener for listener in self.listeners if listener.stage != stage]
        for old_stage in {listener.stage for listener in behind}:
            for message in _missed(state, old_stage):
                _relay(message, [listener for listener in behind if listener.stage == old_stage])
        _relay(view, behind if outline == self._outline else self.listeners)
        self._outline = outline
        self._announce_progress(state, set(race.racers))
        if race.phase is Phase.FINISHED and behind:
            _relay(views.result(state), behind)
        for listener in behind:
            listener.stage = stage

    def _announce_progress(self, state: State, players: set[str]) -> None:
        changed = []
        for player in players:
            entry = views.progress(state, player)
            if entry != self._announced.get(player):
                self._announced[player] = entry
                changed.append(entry)
        if changed:
            _relay(messages.Progress(state.room.race.id, changed), self.listeners)


def _relay(message: messages.Message, listeners: list[Listener]) -> None:
    broadcast = Broadcast(message)
    for listener in listeners:
        listener.peer.relay(broadcast)


def _outline(view: messages.Room) -> int:
    """A fingerprint of all that `room` says and `progress` does not."""
    seats = [(p.id, p.label, p.ready, p.online, p.points) for p in view.players]
    return hash(repr((replace(view, players=[]), seats)))


def _missed(state: State, shown: Stage) -> Iterator[messages.Message]:
    """The changes of phase between `shown` and now, which coalescing must not swallow."""
    room, (shown_race, shown_phase) = state.room, shown
    first = _PHASES.index(shown_phase) + 1
    if shown_race != room.race.id:
        if room.previous and room.previous.id == shown_race and shown_phase is not Phase.FINISHED:
            before = State(replace(room, race=room.previous), {}, state.now)
            yield from _phases(before, _PHASES[first:])
            yield views.result(before)
        first = 0
    yield from _phases(state, _PHASES[first : _PHASES.index(room.race.phase)])


def _phases(state: State, phases: tuple[Phase, ...]) -> Iterator[messages.Room]:
    for phase in phases:
        room = state.room
        if phase is Phase.LOBBY:
            room = room.with_race(racers={})
        if phase is not Phase.FINISHED:
            room = room.with_race(phase=phase, final={})
        yield views.room(State(room, {}, room.race.starts_at))
