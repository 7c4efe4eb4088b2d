"""A player's one attempt at a day's deal.

An attempt is claimed first, and its room is then opened from the claim. Both steps are safe to
repeat, so neither a crash nor a second connection can win a player another look at the deal.
"""

from datetime import date
from functools import partial
from typing import Final, NamedTuple

from msgspec.structs import replace

from milligan_protocol.racefile import RaceFile
from milligan_protocol.vocabulary import Attempt, ErrorCode, Period, Phase, RoomKind
from milligan_server.features.daily.calendar import ONE_DAY, Calendar
from milligan_server.features.daily.claims import Claim, Claims, DailyDeal
from milligan_server.features.daily.tables import Tables
from milligan_server.features.deals import Dealer
from milligan_server.features.records import RaceFiles
from milligan_server.live.finishing import Finishing
from milligan_server.live.peer import Budget, Peer
from milligan_server.live.rooms import Rooms
from milligan_server.live.session import Session
from milligan_server.room import lifecycle, seating
from milligan_server.room.formats import Course
from milligan_server.room.ghosts import Ghost, with_ghosts
from milligan_server.room.model import Deal, Head, Race, Settings
from milligan_server.room.refusal import Refusal
from milligan_server.store.keys import new_race_id

_GHOSTS: Final = 3


class Progress(NamedTuple):
    day: date
    attempt: Attempt
    claim: Claim | None = None


class Attempts:
    def __init__(
        self,
        rooms: Rooms,
        finishing: Finishing,
        calendar: Calendar,
        claims: Claims,
        tables: Tables,
        dealer: Dealer,
        race_files: RaceFiles,
    ) -> None:
        self._rooms = rooms
        self._finishing = finishing
        self._calendar = calendar
        self._claims = claims
        self._tables = tables
        self._dealer = dealer
        self._files = race_files

    async def current(self, course: Course, player: str) -> Progress:
        """Yesterday's attempt if it is still running, or else today's."""
        today = self._calendar.today()
        yesterday = await self.on(course, today - ONE_DAY, player)
        if yesterday.attempt is Attempt.RUNNING:
            return yesterday
        return await self.on(course, today, player)

    async def on(self, course: Course, day: date, player: str) -> Progress:
        claim = await self._claims.claim(course, day, player)
        if claim is None:
            if day in await self._tables.days_played(course, player):
                return Progress(day, Attempt.PLAYED)
            if day == (today := self._calendar.today()):
                return Progress(day, Attempt.OPEN)
            return Progress(day, Attempt.MISSED if day < today else Attempt.UPCOMING)
        state = await self._rooms.tick(claim.code)
        if state and state.room.race.id == claim.race:
            over = state.room.race.phase is Phase.FINISHED
        else:  # Its room has been closed, or was never opened.
            out_of_time = self._calendar.now() >= claim.starts_at + 1000 * course.time_limit
            over = out_of_time or await self._files.kept(claim.race) is not None
        if not over:
            return Progress(day, Attempt.RUNNING, claim)
        await self._finishing.wait_for(claim.race)  # An attempt that is over is on its table.
        return Progress(day, Attempt.PLAYED, claim)

    async def begin_or_resume(self, course: Course, session: Session) -> str:
        """The code of the attempt's room."""
        me, payer = session.me, session.peer
        day, attempt, claim = await self.current(course, me.player)
        if attempt is Attempt.PLAYED:
            raise Refusal(
                ErrorCode.ALREADY_PLAYED, "You have played today's daily; come back tomorrow."
            )
        if claim is None:
            day, claim = await self._claim(course, me.player, payer)
        if await self._rooms.load(claim.code) is None:
            await self._open_room(course, day, claim, session)
        return claim.code

    async def _claim(self, course: Course, player: str, payer: Peer) -> tuple[date, Claim]:
        payer.spend(Budget.NEW_DEALS)
        while True:
            day = self._calendar.today()
            daily = await self._claims.deal(course, day)
            if daily is None:
                deal = await self._dealer.proven_secret(course)
                offer = DailyDeal(deal, self._calendar.reveals_at(course, day))
                daily = await self._claims.offer_deal(day, offer)
            code, now = await self._rooms.vacancy()
            if self._calendar.day_of(now) == day:  # Midnight may have come.
                break
        if (
            now + 1000 * course.time_limit > daily.reveals_at
        ):  # The operator has changed the time zone.
            raise Refusal(ErrorCode.WRONG_PHASE, "Today's daily has closed; come back tomorrow.")
        claim = Claim(code, new_race_id(code), now)
        return day, await self._claims.offer_claim(course, day, player, claim)

    async def _open_room(self, course: Course, day: date, claim: Claim, session: Session) -> None:
        daily = await self._claims.deal(course, day)
        assert daily is not None, "the deal is stored before any claim, in the same slot"
        now = self._calendar.now()
        race = Race(claim.race, daily.deal, reveals_at=daily.reveals_at)
        roster = await session.introduce()
        settings = Settings(course.time_limit, countdown=0, spectate=False)
        room = seating.open_room(claim.code, RoomKind.DAILY, roster, settings, race, now)
        room = with_ghosts(replace(room, date=day.isoformat()), await self._ghosts(daily.deal, day))
        await self._rooms.open(lifecycle.line_up(room, room.seats, claim.starts_at))

    async def _ghosts(self, deal: Deal, day: date) -> list[Ghost]:
        best = await self._tables.page(deal.course, Period.DAY, day, me="", offset=0, limit=_GHOSTS)
        read = partial(_ghost_of_attempt, deal.first_head)
        found = [await self._files.peek(entry.race, read) for entry in best.entries if entry.race]
        return [ghost for ghost in found if ghost]


def _ghost_of_attempt(start: Head, file: RaceFile) -> Ghost:
    return Ghost.of(file.players[0], start)
