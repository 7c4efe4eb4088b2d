"""Each day's daily as an event: open to all, from midnight to midnight."""

from dataclasses import dataclass
from datetime import date
from typing import Final

from milligan_protocol.vocabulary import Attempt, ErrorCode, Period, RoomKind
from milligan_server.features.daily.calendar import DAILIES, ONE_DAY, Calendar, checked
from milligan_server.features.daily.claims import Claims
from milligan_server.features.daily.tables import Tables
from milligan_server.features.deals import Dealer
from milligan_server.features.events import Attempts, Claim, SealedDeal, already_played
from milligan_server.room.formats import Course
from milligan_server.room.model import Origin
from milligan_server.room.refusal import Refusal

_GHOSTS: Final = 3


@dataclass(frozen=True, slots=True)
class Days:
    calendar: Calendar
    attempts: Attempts
    claims: Claims
    tables: Tables
    dealer: Dealer

    async def find(self, name: str, player: str) -> "Day":
        course, _, day = name.partition(":")
        try:
            daily = {each.name: each for each in DAILIES}[course]
            return Day(self, daily, checked(date.fromisoformat(day)), player)
        except (KeyError, ValueError):
            raise Refusal(ErrorCode.BAD_MESSAGE, "There is no such daily.") from None

    async def current(self, course: Course, player: str) -> "Day":
        """Yesterday's if the player's attempt at it is still running, or else today's."""
        today = self.calendar.today()
        yesterday = Day(self, course, today - ONE_DAY, player)
        is_running = await yesterday.attempt() is Attempt.RUNNING
        return yesterday if is_running else Day(self, course, today, player)


@dataclass(frozen=True, slots=True)
class Day:
    days: Days
    course: Course
    date: date
    player: str

    @property
    def kind(self) -> RoomKind:
        return RoomKind.DAILY

    @property
    def origin(self) -> Origin:
        return Origin(event=f"daily:{self.course.name}:{self.date}", date=str(self.date))

    @property
    def time_limit(self) -> int:
        return self.course.time_limit

    async def attempt(self) -> Attempt:
        days = self.days
        if claim := await days.claims.claim(self.course, self.date, self.player):
            over = await days.attempts.is_over(claim, self.time_limit)
            return Attempt.PLAYED if over else Attempt.RUNNING
        if self.date in await days.tables.days_played(self.course, self.player):
            return Attempt.PLAYED
        if self.date == (today := days.calendar.today()):
            return Attempt.OPEN
        return Attempt.MISSED if self.date < today else Attempt.UPCOMING

    async def claim(self) -> Claim | None:
        attempt = await self.attempt()
        if attempt is Attempt.PLAYED:
            raise already_played()
        if attempt in (Attempt.MISSED, Attempt.UPCOMING):
            raise _not_open()
        return await self.days.claims.claim(self.course, self.date, self.player)

    async def deal(self) -> SealedDeal:
        days = self.days
        if dealt := await days.claims.deal(self.course, self.date):
            return dealt
        deal = await days.dealer.proven_secret(self.course)
        offer = SealedDeal(deal, days.calendar.reveals_at(self.course, self.date))
        return await days.claims.offer_deal(self.date, offer)

    async def admit(self, offer: Claim) -> Claim:
        # It could end after the seed is out only if the operator has changed the time zone.
        in_time = offer.starts_at + 1000 * self.time_limit <= (await self.deal()).reveals_at
        if not in_time or self.days.calendar.day_of(offer.starts_at) != self.date:
            raise _not_open()
        return await self.days.claims.offer_claim(self.course, self.date, self.player, offer)

    async def ghosts(self) -> dict[str, str]:
        best = await self.days.tables.page(
            self.course, Period.DAY, self.date, me="", offset=0, limit=_GHOSTS
        )
        return {entry.id: entry.race for entry in best.entries if entry.race}


def _not_open() -> Refusal:
    return Refusal(ErrorCode.WRONG_PHASE, "That day's daily is not open now.")
