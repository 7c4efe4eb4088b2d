"""Changing a stored room: load it, apply a pure transition, commit if nobody else has."""

import asyncio
import contextlib
import secrets
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Final
from weakref import WeakValueDictionary

from msgspec.structs import replace

from milligan_protocol.text import CODE_ALPHABET, CODE_LENGTH, display_code
from milligan_protocol.vocabulary import ErrorCode
from milligan_server.live.finishing import Finishing, job_id
from milligan_server.room import deadlines, results, views
from milligan_server.room.model import Room, State
from milligan_server.room.refusal import Refusal
from milligan_server.store.database import Unavailable
from milligan_server.store.receipts import Receipt, Repeated
from milligan_server.store.rooms import Change, Snapshot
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


@dataclass(slots=True)
class _Edit:
    """One caller's work on a room, over however many commits it takes."""

    snapshot: Snapshot
    transition: Transition | None
    receipt: Receipt | None
    must_commit: bool
    job: str | None = None


class Rooms:
    def __init__(self, store: Store, finishing: Finishing, *, idle_ms: int) -> None:
        self.observers: list[Callable[[Snapshot], Awaitable[None]]] = []
        """Shown the last snapshot of every call, before that call returns."""
        self.after_commit: list[Callable[[Room], None]] = []
        """Shown each room that this process stores."""
        self._store = store
        self._finishing = finishing
        self._idle_ms = idle_ms
        # Only to spare retries: correctness rests on the revision.
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def load(self, code: str) -> State | None:
        snapshot = await self._store.rooms.load(code)
        await self._show(snapshot)
        return snapshot.state

    async def vacancy(self) -> tuple[str, int]:
        """A code that no room has, and the exact time at which that was so."""
        while (snapshot := await self._store.rooms.load(new_code())).state:
            pass
        return snapshot.code, self._store.clock.instant(snapshot.stamp)

    async def open(self, room: Room, *, receipt: Receipt | None = None) -> bool:
        """Store a new room, which its roster can then enter. False if its code is taken."""
        vacancy = await self._store.rooms.load(room.code)
        room = replace(room, outages_ms=vacancy.outages_ms)
        state = await self._store.rooms.state(room, {}, self._store.clock.instant(vacancy.stamp))
        state = state.holding(deadlines.settle(state))
        if vacancy.state is None and (opened := await self._commit(vacancy, state, receipt)):
            await self._show(opened)
            return True
        await self._store.receipts.refuse_repeat(receipt, room.code)
        return False

    async def change(
        self, code: str, transition: Transition, *, receipt: Receipt | None = None
    ) -> State:
        """Apply a transition, and whatever is due before and after it."""
        state = await self._settle(code, transition, receipt)
        if state is None:
            raise no_such_room(code)
        return state

    async def tick(self, code: str) -> State | None:
        """Apply whatever is due."""
        return await self._settle(code)

    async def reschedule(self, code: str) -> State | None:
        """Tick a room that was claimed as due, and store when it is due next."""
        return await self._settle(code, must_commit=True)

    async def _settle(
        self,
        code: str,
        transition: Transition | None = None,
        receipt: Receipt | None = None,
        *,
        must_commit: bool = False,
    ) -> State | None:
        failure = None
        async with self._locks.setdefault(code, asyncio.Lock()):
            edit = _Edit(await self._store.rooms.load(code), transition, receipt, must_commit)
            try:
                await self._edit(edit)
            except (Refusal, Repeated, Unavailable) as error:
                failure = error  # What was committed before it must still be acted on.
        if edit.job:
            with contextlib.suppress(Unavailable):  # The job is stored, and will come up again.
                await self._finishing.jobs.wait_for(edit.job)
        await self._show(edit.snapshot)
        if failure:
            raise failure
        return edit.snapshot.state

    async def _edit(self, edit: _Edit) -> None:
        for _ in range(_MOST_COMMITS):
            if (state := edit.snapshot.state) is None:
                return
            expires_at = deadlines.expires_at(state.room, self._idle_ms)
            if expires_at is not None and state.now >= expires_at:
                edit.snapshot = await self._store.rooms.delete(edit.snapshot)
            elif not await self._step(edit, state):
                return
        raise Unavailable("The room is changing too fast.")

    async def _step(self, edit: _Edit, state: State) -> bool:
        """Try one commit: of what is due, or else of what was asked. False if there is neither."""
        store, code = self._store, state.room.code
        room = deadlines.advance(state, await store.leases.lapsed(state.room.processes()))
        state_after = state
        asked = edit.transition if room == state.room else None
        receipt = edit.receipt if asked else None
        if asked:
            await store.receipts.refuse_repeat(receipt, code)
            state_after = await store.rooms.state(asked(state), state.heads, state.now)
            room = deadlines.settle(state_after)
        if room != state.room:
            room = replace(room, touched_at=state.now)
        elif not edit.must_commit and not receipt:
            return False

        if committed := await self._commit(edit.snapshot, state_after.holding(room), receipt):
            edit.must_commit = False
            if asked:
                edit.transition = None
            edit.job = job_id(state.room, room) or edit.job
        edit.snapshot = committed or await store.rooms.load(code)
        return True

    async def _commit(self, old: Snapshot, new: State, receipt: Receipt | None) -> Snapshot | None:
        room, before = new.room, old.state.room if old.state else new.room
        instants = (deadlines.due_at(new), deadlines.expires_at(room, self._idle_ms))
        due_at = min(instant for instant in instants if instant is not None)
        change = Change(
            room,
            # Work that is due already is done by this caller; the entry is for when it dies first.
            due_at=max(due_at, new.now + _SOON_MS),
            events=results.announcement(new) if results.is_news(before, room) else (),
            jobs=await self._finishing.jobs_for(before, new),
            listing=views.listing(room),
            receipt=receipt,
        )
        if committed := await self._store.rooms.commit(old, change):
            for listener in self.after_commit:
                listener(room)
        return committed

    async def _show(self, snapshot: Snapshot) -> None:
        for observer in self.observers:
            await observer(snapshot)
