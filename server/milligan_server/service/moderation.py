"""What an operator can do to rooms and leaderboards, from outside any server process."""

import asyncio
import contextlib
from collections.abc import Iterable
from datetime import date
from typing import Final

from milligan_protocol.vocabulary import Variant
from milligan_server.race import lifecycle
from milligan_server.race.model import Room, State
from milligan_server.race.refusal import Refusal
from milligan_server.service.handlers.records import parse_kept_file
from milligan_server.service.policy import Policy
from milligan_server.service.rooms import Rooms, no_such_room
from milligan_server.store.bulk import each
from milligan_server.store.records import EntryRecord
from milligan_server.store.store import Store

# A server announces a room as it finds it, so the result must stand long enough to be found.
_RESULT_SECONDS: Final = 1.0


async def list_rooms(store: Store) -> list[State]:
    snapshots = each(store.rooms.load, await store.rooms.codes())
    return [snapshot.state async for snapshot in snapshots if snapshot.state]


async def close_room(store: Store, policy: Policy, code: str) -> bool:
    """Delete a room, giving a race that is under way its result first. True if there was one."""
    rooms = Rooms(store, policy, lambda _: None)
    snapshot = await store.rooms.load(code)
    if snapshot.state is None:
        raise no_such_room(code)
    ended_a_race = False
    while snapshot.state:
        if snapshot.state.room.race.phase in lifecycle.UNDER_WAY:
            ended_a_race = True
            with contextlib.suppress(Refusal):  # Somebody else closed it first.
                if (await rooms.change(code, _end_race)).room.processes():
                    await asyncio.sleep(_RESULT_SECONDS)
            snapshot = await store.rooms.load(code)
        else:
            snapshot = await store.rooms.delete(snapshot)
    return ended_a_race


async def remove_entries(
    store: Store, player: str, variants: Iterable[Variant], day: date | None
) -> list[EntryRecord]:
    """Take a player off one day's tables, or off every day's. It gives no second attempt."""
    boards, removed = store.leaderboards, []
    for variant in variants:
        for played in [day] if day else sorted(await boards.days_played(variant, player)):
            if entry := await boards.entry(variant, played, player):
                await boards.remove(variant, played, player)
                removed.append(entry)
        await _restore_earlier_name(store, variant, player)
    return removed


def _end_race(state: State) -> Room:
    if state.room.race.phase not in lifecycle.UNDER_WAY:
        return state.room
    # The result would wait for these bots' runs, and there may be no server to work them out.
    for bot in lifecycle.unrecorded_bots(state.room):
        state = state.holding(lifecycle.add_recording(state, state.room.race.deal, bot, ()))
    return lifecycle.close_all_runs(state)


async def _restore_earlier_name(store: Store, variant: Variant, player: str) -> None:
    """Tables show a player's latest name, which must not outlive the entry that brought it."""
    days = await store.leaderboards.days_played(variant, player)
    latest = await store.leaderboards.entry(variant, max(days), player) if days else None
    if latest and (kept := await store.archive.get(latest.race)):
        for run in parse_kept_file(kept.unpack()).players:
            if run.id == player:
                await store.leaderboards.rename(variant, player, run.name)
