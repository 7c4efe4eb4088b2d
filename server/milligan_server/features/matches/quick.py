"""Quick match: from one request to a seat.

The queue only says who belongs together. The room is opened by the first of them, or by any other
if that takes too long, and from then on it runs by itself. So no process holds anything that
matters, and a player whose process dies need only ask again.
"""

import asyncio
from bisect import bisect
from functools import partial
from typing import Final, NamedTuple
from weakref import WeakValueDictionary

from msgspec.structs import replace

from milligan_protocol import requests
from milligan_protocol.vocabulary import (
    ErrorCode,
    Grade,
    Phase,
    RaceFormat,
    RoomKind,
    Strength,
    Variant,
)
from milligan_server.features.deals import GRADES, Dealer
from milligan_server.features.matches import queue
from milligan_server.features.matches.queue import Lobby, Queue, Ticket
from milligan_server.features.ratings import Ratings
from milligan_server.live.peer import Budget
from milligan_server.live.rooms import Rooms, new_code
from milligan_server.live.session import Session
from milligan_server.room import seating
from milligan_server.room.formats import Course
from milligan_server.room.model import Race, Room, Settings, State
from milligan_server.room.refusal import Refusal
from milligan_server.room.runs import is_running
from milligan_server.store.clock import Clock
from milligan_server.store.database import Database
from milligan_server.store.documents import Documents
from milligan_server.store.keys import PREFIX, new_race_id

_POLL_SECONDS: Final = 0.1
# From the first arrival: how long a secret deal is waited for, and then the room's opener.
_DEAL_MS: Final = queue.GATHER_MS - 3000
_OPENER_MS: Final = queue.GATHER_MS - 1500
_TIME_TO_ENTER_MS: Final = 1000

_RATING_STEPS: Final = (1400, 1600, 1750, 1900)
_STAND_INS: Final = (
    (Strength.BEGINNER, Strength.BEGINNER),
    (Strength.REGULAR, Strength.BEGINNER),
    (Strength.REGULAR, Strength.REGULAR),
    (Strength.EXPERT, Strength.REGULAR),
    (Strength.EXPERT, Strength.EXPERT),
)


class _Level(NamedTuple):
    """What suits one player."""

    grade: Grade
    bots: int
    """An index of `_STAND_INS`."""


class QuickMatch:
    def __init__(
        self, database: Database, clock: Clock, rooms: Rooms, dealer: Dealer, ratings: Ratings
    ) -> None:
        self._queues = Documents(database, Queue(), lambda _: 2 * queue.KEPT_MS)
        self._clock = clock
        self._rooms = rooms
        self._dealer = dealer
        self._ratings = ratings
        self._watching: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def quick(self, session: Session, request: requests.Quick) -> None:
        me = session.me
        usual = RaceFormat.SPRINT if me.prefers_sprints else RaceFormat.CLASSIC
        race_format = request.format or usual
        session.peer.check(Budget.NEW_DEALS)
        session.peer.spend(Budget.RUNS)
        course = Course.nearest(
            request.variant or Variant.MISS_MILLIGAN, race_format, request.length
        )
        key = f"{PREFIX}{{matches}}:queue:{course.name}"
        rating = await self._ratings.rating_of(me.player, race_format)
        level = await self._level_of(me.player, course, rating)
        while True:
            lobby = await self._lobby_for(key, me.player, rating)
            state = await self._opened(session, lobby, course, level)
            try:
                if state and _has_a_race_for(state, me.player):
                    await self._ease(state.room, level)
                    await session.enter(request, lobby.code)
                    return
            except Refusal as refusal:
                if refusal.code is not ErrorCode.ROOM_FULL:
                    raise
            turn_away = partial(queue.turned_away, player=me.player, code=lobby.code)
            await self._queues.change(key, turn_away)

    async def _lobby_for(self, key: str, player: str, rating: int) -> Lobby:
        def step(old: Queue) -> Queue:
            now = self._clock.now()
            return queue.matched(queue.with_ticket(old, player, Ticket(rating, now)), now, new_code)

        while True:
            stored = await self._queues.change(key, step)
            if lobby := stored.lobby_of(player):
                return lobby
            await asyncio.sleep(queue.POOLING_MS / 1000)

    async def _opened(
        self, session: Session, lobby: Lobby, course: Course, level: _Level
    ) -> State | None:
        if session.me.player != next(iter(lobby.ratings)):
            async with self._watching.setdefault(lobby.code, asyncio.Lock()):  # One polls for all.
                while self._clock.now() < lobby.opened_at + _OPENER_MS:
                    if state := await self._rooms.load(lobby.code):
                        return state
                    await asyncio.sleep(_POLL_SECONDS)
        if await self._rooms.load(lobby.code) is None:
            session.peer.charge(Budget.NEW_DEALS)
            await self._open(lobby, course, session, level)
        return await self._rooms.load(lobby.code)

    async def _open(self, lobby: Lobby, course: Course, session: Session, level: _Level) -> None:
        patience_ms = lobby.opened_at + _DEAL_MS - self._clock.now()
        deal = await self._dealer.no_harder(course, level.grade, within=patience_ms / 1000)
        now = self._clock.now()
        settings = replace(Settings.standard(course), listed=True)
        race, roster = Race(new_race_id(lobby.code), deal), await session.introduce()
        room = replace(
            seating.open_room(lobby.code, RoomKind.QUICK, roster, settings, race, now),
            host="",
            begins_at=max(lobby.opened_at + queue.GATHER_MS, now + _TIME_TO_ENTER_MS),
            stand_ins=_STAND_INS[level.bots],
        )
        await self._rooms.open(room)

    async def _level_of(self, player: str, course: Course, rating: int) -> _Level:
        grade, newcomer = await self._dealer.fitting(player, course)
        return _Level(grade, 0 if newcomer else bisect(_RATING_STEPS, rating))

    async def _ease(self, room: Room, level: _Level) -> None:
        """A match suits its least experienced person, who may be the last to arrive."""
        if room.race.phase is not Phase.LOBBY:
            return
        race = None
        if _is_harder(room.race.deal.grade, level.grade):
            patience_ms = (room.begins_at or 0) - _TIME_TO_ENTER_MS - self._clock.now()
            course = room.race.deal.course
            deal = await self._dealer.no_harder(course, level.grade, within=patience_ms / 1000)
            race = Race(new_race_id(room.code), deal)

        def eased(state: State) -> Room:
            room = state.room
            if room.race.phase is not Phase.LOBBY:
                return room
            if race and _is_harder(room.race.deal.grade, level.grade):
                room = replace(room, race=race)
            return replace(room, stand_ins=min(room.stand_ins, bots, key=_STAND_INS.index))

        bots = _STAND_INS[level.bots]
        if race or level.bots < _STAND_INS.index(room.stand_ins):
            await self._rooms.change(room.code, eased)


def _is_harder(grade: Grade | None, than: Grade) -> bool:
    return grade in GRADES[GRADES.index(than) + 1 :]


def _has_a_race_for(state: State, player: str) -> bool:
    room, race = state.room, state.room.race
    if not room.stand_ins:  # Another room took the code first.
        return False
    awaited = race.phase is Phase.COUNTDOWN and player in race.expected
    awaited &= player in room.seats and player not in race.racers
    return race.phase is Phase.LOBBY or awaited or is_running(state, player)
