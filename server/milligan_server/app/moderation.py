"""The operator's commands for rooms and leaderboards."""

import re
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from datetime import date
from typing import Final

from milligan_protocol.text import clock, display_code, normalise_code
from milligan_protocol.vocabulary import Period, Variant
from milligan_server.app.errors import OperatorError
from milligan_server.app.server import policy_of
from milligan_server.app.settings import RANGES, Settings, StoreSettings
from milligan_server.app.storage import reach_existing_store
from milligan_server.app.words import counted, say, say_table
from milligan_server.race.days import checked, span
from milligan_server.race.model import State
from milligan_server.race.refusal import Refusal
from milligan_server.service import moderation
from milligan_server.store.store import Store

_PLAYER_ID: Final = re.compile(r"[0-9a-f]{24}")
_NAMES_SHOWN: Final = 6


async def show_rooms(settings: StoreSettings) -> None:
    async with _joined(settings) as store:
        rows = [_room_row(store, state) for state in await moderation.list_rooms(store)]
    if rows:
        say_table([("CODE", "KIND", "VARIANT", "PHASE", "ONLINE", "IDLE", "PLAYERS"), *rows])
    else:
        say(f"There are no rooms in {store.name}.")


async def close_room(settings: StoreSettings, typed_code: str) -> None:
    try:
        code = normalise_code(typed_code.strip().rstrip("/").rpartition("/r/")[2])
    except ValueError as error:
        raise OperatorError(str(error)) from None
    # The servers' own settings are not known here, so this process lets nothing expire.
    lenient = Settings(
        room_idle=RANGES["room-idle"][-1], keep_races_days=RANGES["keep-races-days"][-1]
    )
    async with _joined(settings) as store:
        try:
            ended_a_race = await moderation.close_room(store, policy_of(lenient), code)
        except Refusal as refusal:
            raise OperatorError(str(refusal)) from None
    say(f"{'Ended the race and closed' if ended_a_race else 'Closed'} room {display_code(code)}.")


async def show_tables(
    settings: StoreSettings,
    variants: Sequence[Variant],
    day: date | None,
    period: Period,
    limit: int,
) -> None:
    _check_year(day)
    shown = 0
    async with reach_existing_store(settings) as store:
        for variant in variants:
            if (when := day or await store.dailies.latest_day(variant)) is None:
                continue
            page = await store.leaderboards.page(
                variant, period, when, me="", offset=0, limit=limit
            )
            if not page.total:
                continue
            dates = " to ".join(map(str, dict.fromkeys(span(period, when))))
            if shown:
                say("")
            say(f"{variant}, {dates}: {counted(page.total, 'player')}")
            rows = [(str(e.place), str(e.score), clock(e.ms), e.id, e.name) for e in page.entries]
            say_table([("PLACE", "SCORE", "TIME", "PLAYER", "NAME"), *rows])
            shown += 1
    if not shown:
        say(f"There are no entries for that {period} in {store.name}.")


async def remove_entries(
    settings: StoreSettings, typed_player: str, variants: Sequence[Variant], day: date | None
) -> None:
    _check_year(day)
    player = typed_player.strip().lower()
    if not _PLAYER_ID.fullmatch(player):
        raise OperatorError("Name the player by id, as `milligan-server leaderboard` shows it.")
    async with reach_existing_store(settings) as store:
        removed = await moderation.remove_entries(store, player, variants, day)
    if not removed:
        raise OperatorError(f"Player {player} has no entry{f' on {day}' if day else ''} there.")
    for entry in removed:
        say(
            f"Removed from {entry.variant}, {entry.day}: score {entry.score} "
            f"in {clock(entry.ms)}, race {entry.race}, by {entry.name}"
        )


@asynccontextmanager
async def _joined(settings: StoreSettings) -> AsyncIterator[Store]:
    """A store that knows the time, and which servers are alive."""
    async with reach_existing_store(settings) as store:
        await store.leases.renew()
        try:
            yield store
        finally:
            await store.leases.release()


def _check_year(day: date | None) -> None:
    try:
        if day:
            checked(day)
    except Refusal as refusal:
        raise OperatorError(str(refusal)) from None


def _room_row(store: Store, state: State) -> tuple[str, ...]:
    room, race = state.room, state.room.race
    links = [(seat.link, seat.online) for seat in room.seats.values() if seat.link]
    online = sum(here and link.process in store.leases.alive for link, here in links)
    moves = (race.starts_at + head.moved_ms for head in state.heads.values())
    names = [seat.name for seat in room.seats.values()]
    if len(names) > _NAMES_SHOWN:
        names[_NAMES_SHOWN:] = [f"and {len(names) - _NAMES_SHOWN} more"]
    return (
        display_code(room.code),
        room.kind,
        race.deal.variant,
        race.phase,
        f"{online}/{len(links)}",
        clock(state.now - max([room.touched_at, *moves])),
        ", ".join(names),
    )
