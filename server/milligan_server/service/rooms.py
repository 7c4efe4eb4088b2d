"""Changing a stored room: load it, apply a pure transition, commit if nobody else has."""

import asyncio
import secrets
from collections.abc import Callable
from typing import Final
from weakref import WeakValueDictionary

from msgspec.structs import replace

from milligan_protocol.text import CODE_ALPHABET, CODE_LENGTH, display_code
from milligan_protocol.vocabulary import ErrorCode, Phase
from milligan_server.race import deadlines
from milligan_server.race.model import Room, State
from milligan_server.race.refusal import Refusal
from milligan_server.service.filing import file_race
from milligan_server.service.policy import Policy
from milligan_server.store.database import Unavailable
from milligan_server.store.rooms import Snapshot
from milligan_server.store.store import Store

Transition = Callable[[State], Room]

_MOST_COMMITS: Final = 200
_SOON_MS: Final = 500


def new_code() -> str:
    return "".join(secrets.choice(CODE_ALPHABET) for _ in range(CODE_LENGTH))


def no_such_room(code: str) -> Refusal:
    return Refusal(
        ErrorCode.NO_SUCH_ROOM, f"There is no room {display_code(code)}; it may have expired."
    )


class Rooms:
    """`observe` is told of every snapshot that this process ends up seeing."""

    def __init__(self, store: Store, policy: Policy, observe: Callable[[Snapshot], None]) -> None:
        self._store = store
        self._policy = policy
        self._observe = observe
        # Only to spare retries: correctness rests on the revision.
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def load(self, code: str) -> State | None:
        snapshot = await self._store.rooms.load(code)
        self._observe(snapshot)
        return snapshot.state

    async def create(self, room: Room) -> bool:
        """Store a new room. False if its code is taken."""
        state = State(room, {}, room.touched_at)
        created, snapshot = await self._commit(Snapshot(room.code, 0, None), state)
        self._observe(snapshot)
        return created

    async def change(self, code: str, transition: Transition) -> State:
        """Apply a transition, and whatever is due before and after it."""
        state = await self._settle(code, transition)
        if state is None:
            raise no_such_room(code)
        return state

    async def tick(self, code: str) -> State | None:
        """Apply whatever is due."""
        return await self._settle(code, None)

    async def reschedule(self, code: str) -> State | None:
        """Tick a room that was claimed as due, and store when it is due next."""
        return await self._settle(code, None, must_commit=True)

    async def _settle(
        self, code: str, transition: Transition | None, *, must_commit: bool = False
    ) -> State | None:
        async with self._locks.setdefault(code, asyncio.Lock()):
            snapshot = await self._store.rooms.load(code)
            try:
                for _ in range(_MOST_COMMITS):
                    if (state := snapshot.state) is None:
                        return None
                    expires_at = deadlines.expires_at(state.room, self._policy.room_idle_ms)
                    if expires_at is not None and state.now >= expires_at:
                        snapshot = await self._store.rooms.delete(snapshot)
                        continue
                    room = await self._advance(state)
                    requested = room == state.room
                    if requested and transition:
                        room = deadlines.pass_host(state.holding(transition(state)))
                    if room != state.room:
                        room = replace(room, touched_at=state.now)
                    elif not must_commit:
                        return state
                    committed, snapshot = await self._commit(snapshot, state.holding(room))
                    if committed:
                        must_commit = False
                        transition = None if requested else transition
                raise Unavailable("The room is changing too fast.")
            finally:
                self._observe(snapshot)

    async def _advance(self, state: State) -> Room:
        room = deadlines.advance(state, await self._store.leases.lapsed(state.room.processes()))
        if room.race.phase is Phase.FINISHED and state.room.race.phase is not Phase.FINISHED:
            await file_race(self._store, state.holding(room), keep_ms=self._policy.keep_races_ms)
        return room

    async def _commit(self, old: Snapshot, new: State) -> tuple[bool, Snapshot]:
        instants = (
            deadlines.due_at(new),
            deadlines.expires_at(new.room, self._policy.room_idle_ms),
        )
        due_at = min(instant for instant in instants if instant is not None)
        # Work that is due already is done by this caller; the entry is for when it dies first.
        return await self._store.rooms.commit(old, new.room, max(due_at, new.now + _SOON_MS))
