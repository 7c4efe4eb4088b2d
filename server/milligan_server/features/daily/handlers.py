"""The daily's requests."""

from functools import partial

from milligan_protocol import messages, requests
from milligan_protocol.vocabulary import Period, Variant
from milligan_server.features.daily.attempts import Attempts
from milligan_server.features.daily.calendar import ONE_DAY, Calendar, checked, span
from milligan_server.features.daily.claims import Claims
from milligan_server.features.daily.sharing import share_text
from milligan_server.features.daily.standings import Standings
from milligan_server.features.daily.tables import Tables
from milligan_server.features.sheets import Table, every_row
from milligan_server.live.session import Session
from milligan_server.room.formats import Course


class Handlers:
    def __init__(
        self,
        calendar: Calendar,
        attempts: Attempts,
        claims: Claims,
        tables: Tables,
        standings: Standings,
        default_variant: Variant,
    ) -> None:
        self._calendar = calendar
        self._attempts = attempts
        self._claims = claims
        self._tables = tables
        self._standings = standings
        self._default_variant = default_variant

    async def daily(self, session: Session, request: requests.Daily) -> None:
        course = self._course(request)
        code = await self._attempts.begin_or_resume(course, session)
        await session.enter(request, code)

    async def info(self, session: Session, request: requests.GetDailyInfo) -> None:
        course, me = self._course(request), session.me.player
        if request.date is None:
            day, attempt, _ = await self._attempts.current(course, me)
        else:
            day, attempt, _ = await self._attempts.on(course, checked(request.date), me)
        page = await self._tables.page(course, Period.DAY, day, me=me, offset=0, limit=0)
        daily = await self._claims.deal(course, day)
        revealed = daily and self._calendar.has_revealed(daily.reveals_at)
        streak, best_streak = await self._standings.streaks(me)
        answer = messages.DailyInfo(
            variant=course.variant,
            format=course.format,
            date=day.isoformat(),
            attempt=attempt,
            time_limit=course.time_limit,
            next_at=self._calendar.opens_at(day + ONE_DAY),
            reveals_at=daily.reveals_at if daily else self._calendar.reveals_at(course, day),
            seed=daily.deal.seed if daily and revealed else None,
            opening=daily.deal.opening if daily and revealed else None,
            total=page.total,
            me=page.me,
            streak=streak,
            best_streak=best_streak,
            share=share_text(course, day, page.me, page.total, streak) if page.me else None,
        )
        session.answer(request, answer)

    async def leaderboard(self, session: Session, request: requests.GetLeaderboard) -> None:
        course, me = self._course(request), session.me.player
        day = checked(request.date) if request.date else self._calendar.today()
        page = await self._tables.page(
            course, request.period, day, me=me, offset=request.offset, limit=request.limit
        )
        first, last = span(request.period, day)
        answer = messages.Leaderboard(
            variant=course.variant,
            format=course.format,
            date=day.isoformat(),
            period=request.period,
            first_date=first.isoformat(),
            last_date=last.isoformat(),
            total=page.total,
            entries=page.entries,
            me=page.me,
        )
        session.answer(request, answer)

    async def sheet(self, session: Session, request: requests.GetSheet) -> Table:
        course = self._course(request)
        day = checked(request.date) if request.date else self._calendar.today()
        read = partial(self._tables.page, course, request.period, day, me="")
        rows = [
            (each.place, each.label, each.score, each.ms) for each in await every_row(session, read)
        ]
        name = f"{course.variant}-{course.format}-{request.period}-{span(request.period, day)[0]}"
        return Table(name, ("Place", "Player", "Cards", "Milliseconds"), rows)

    def _course(
        self,
        request: requests.Daily
        | requests.GetDailyInfo
        | requests.GetLeaderboard
        | requests.GetSheet,
    ) -> Course:
        return Course(request.variant or self._default_variant, request.format)
