"""The operator's commands for rooms and leaderboards."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from datetime import date
from typing import Final

from milligan_protocol.text import clock, display_code, normalise_code
from milligan_protocol.vocabulary import Period, RaceFormat, Variant
from milligan_server.app.admin.finding import find_player
from milligan_server.app.admin.words import counted, say, say_table
from milligan_server.app.errors import OperatorError
from milligan_server.app.features import Assembly, assemble
from milligan_server.app.settings import LONGEST_ROOM_IDLE, Settings, StoreSettings
from milligan_server.app.storage import reach_existing_store
from milligan_server.features.daily import DAILIES, Claims, checked, span
from milligan_server.live import closing
from milligan_server.room.formats import Course
from milligan_server.room.model import State
from milligan_server.room.people import named
from milligan_server.room.refusal import Refusal
from milligan_server.store.bulk import each
from milligan_server.store.store import Store

_NAMES_SHOWN: Final = 6


async def show_rooms(settings: StoreSettings, *, ids: bool = False) -> None:
    async with _joined(settings) as store:
        snapshots = each(store.rooms.load, await store.rooms.codes())
        rows = [_room_row(store, found.state, ids) async for found in snapshots if found.state]
    if rows:
        say_table([("CODE", "KIND", "VARIANT", "PHASE", "ONLINE", "IDLE", "PLAYERS"), *rows])
    else:
        say(f"There are no rooms in {store.name}.")


async def close_room(settings: StoreSettings, typed_code: str) -> None:
    try:
        code = normalise_code(typed_code.strip().rstrip("/").rpartition("/r/")[2])
    except ValueError as error:
        raise OperatorError(str(error)) from None
    async with idle_server(settings) as server:
        kernel = server.kernel
        try:
            ended_a_race = await closing.close_room(kernel.rooms, kernel.store.rooms, code)
        except Refusal as refusal:
            raise OperatorError(str(refusal)) from None
    say(f"{'Ended the race and closed' if ended_a_race else 'Closed'} room {display_code(code)}.")


async def show_tables(
    settings: StoreSettings,
    variants: Sequence[Variant],
    day: date | None,
    period: Period,
    limit: int,
    race_format: RaceFormat | None = None,
) -> None:
    _check_year(day)
    shown = 0
    async with idle_server(settings) as server:
        store = server.kernel.store
        for course in _dailies(variants, race_format):
            if (when := day or await Claims(store.database).latest_day(course)) is None:
                continue
            page = await server.tables.page(course, period, when, me="", offset=0, limit=limit)
            if not page.total:
                continue
            dates = " to ".join(map(str, dict.fromkeys(span(period, when))))
            if shown:
                say("")
            say(f"{_title(course)}, {dates}: {counted(page.total, 'player')}")
            rows = [(str(e.place), str(e.score), clock(e.ms), e.id, e.name) for e in page.entries]
            say_table([("PLACE", "SCORE", "TIME", "PLAYER", "NAME"), *rows])
            shown += 1
    if not shown:
        say(f"There are no entries for that {period} in {store.name}.")


async def remove_entries(
    settings: StoreSettings,
    typed_player: str,
    variants: Sequence[Variant],
    day: date | None,
    race_format: RaceFormat | None = None,
) -> None:
    _check_year(day)
    courses = _dailies(variants, race_format)
    async with idle_server(settings) as server:
        player = await find_player(server, typed_player)
        name = (await server.kernel.store.profiles.get(player)).name
        removed = await server.standings.remove(player, courses, day)
    if not removed:
        raise OperatorError(f"Player {player} has no entry{f' on {day}' if day else ''} there.")
    for entry in removed:
        say(
            f"Removed from {_title(entry.course)}, {entry.day}: score {entry.score} "
            f"in {clock(entry.ms)}, race {entry.race}, by {name}"
        )


@asynccontextmanager
async def idle_server(settings: StoreSettings) -> AsyncIterator[Assembly]:
    """One that files the result of a race that it ends, but starts no work of its own."""
    # The servers' own settings are not known here, so this process lets nothing expire.
    lenient = Settings(room_idle=LONGEST_ROOM_IDLE)
    async with _joined(settings) as store:
        server = assemble(store, lenient)
        await server.kernel.tasks.stop()
        yield server


@asynccontextmanager
async def _joined(settings: StoreSettings) -> AsyncIterator[Store]:
    """A store that knows the time, and which servers are alive."""
    async with reach_existing_store(settings) as store:
        await store.leases.renew()
        try:
            yield store
        finally:
            await store.leases.release()


def _dailies(variants: Sequence[Variant], race_format: RaceFormat | None) -> list[Course]:
    return [
        course
        for course in DAILIES
        if course.variant in variants and race_format in (None, course.format)
    ]


def _title(course: Course) -> str:
    classic = course.format is RaceFormat.CLASSIC
    return course.variant if classic else f"{course.variant} {course.format}"


def _check_year(day: date | None) -> None:
    try:
        if day:
            checked(day)
    except Refusal as refusal:
        raise OperatorError(str(refusal)) from None


def _room_row(store: Store, state: State, ids: bool) -> tuple[str, ...]:
    room, race = state.room, state.room.race
    visits = [(seat.visit, seat.online) for seat in room.seats.values() if seat.visit]
    online = sum(here and visit.process in store.leases.alive for visit, here in visits)
    moves = (race.starts_at + head.moved_ms for head in state.heads.values())
    names = [named(state, player)[0] for player in room.seats]
    if ids:
        names = [f"{who} {named(state, who)[0]}" for who, seat in room.seats.items() if seat.visit]
    elif len(names) > _NAMES_SHOWN:
        names[_NAMES_SHOWN:] = [f"and {len(names) - _NAMES_SHOWN} more"]
    return (
        display_code(room.code),
        room.kind,
        _title(race.deal.course),
        race.phase,
        f"{online}/{len(visits)}",
        clock(state.now - max([room.touched_at, *moves])),
        ", ".join(names),
    )
