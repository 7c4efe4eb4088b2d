"""The daily's requests."""

from datetime import date
from functools import partial

from milligan_protocol import messages, requests
from milligan_protocol.messages import AgendaItem
from milligan_protocol.vocabulary import Attempt, ErrorCode, Period, RaceFormat, Variant
from milligan_server.features.daily.calendar import ONE_DAY, checked, span
from milligan_server.features.daily.days import Day, Days
from milligan_server.features.daily.sharing import share_text, title_of
from milligan_server.features.daily.standings import Standings
from milligan_server.features.sheets import Table, every_row
from milligan_server.live.session import Session
from milligan_server.room.formats import Course
from milligan_server.room.refusal import Refusal
from milligan_server.store.ranking import Among

_Request = requests.Daily | requests.GetDailyInfo | requests.GetLeaderboard | requests.GetSheet


class Handlers:
    def __init__(self, days: Days, standings: Standings, among: Among, variant: Variant) -> None:
        self._days = days
        self._calendar = days.calendar
        self._tables = days.tables
        self._standings = standings
        self._among = among
        self._default_variant = variant

    async def daily(self, session: Session, request: requests.Daily) -> None:
        day = await self._days.current(self._course(request), session.me.player)
        try:
            await self._days.attempts.enter(day, session, request)
        except Refusal as refusal:
            if refusal.code is not ErrorCode.WRONG_PHASE or day.date >= self._calendar.today():
                raise
            await self.daily(session, request)  # Midnight came while the deal was being proved.

    async def info(self, session: Session, request: requests.GetDailyInfo) -> None:
        course, me = self._course(request), session.me.player
        if request.date is None:
            day = await self._days.current(course, me)
        else:
            day = Day(self._days, course, checked(request.date), me)
        session.answer(request, await self._info(day))

    async def leaderboard(self, session: Session, request: requests.GetLeaderboard) -> None:
        course, day, me = self._course(request), self._date(request), session.me.player
        among = await self._among(request.club, me)
        page = await self._tables.page(
            course,
            request.period,
            day,
            me=me,
            offset=request.offset,
            limit=request.limit,
            among=among,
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
        course, day = self._course(request), self._date(request)
        among = await self._among(request.club, session.me.player)
        read = partial(self._tables.page, course, request.period, day, me="", among=among)
        name = f"{course.variant}-{course.format}-{request.period}-{span(request.period, day)[0]}"
        return Table.of_runs(name, await every_row(session, read))

    async def agenda(self, player: str) -> list[AgendaItem]:
        items = []
        for race_format in (RaceFormat.SPRINT, RaceFormat.CLASSIC):
            day = await self._days.current(Course(self._default_variant, race_format), player)
            info = await self._info(day)
            item = AgendaItem(kind="daily", title=title_of(day.course), text="", at=info.next_at)
            if info.attempt == Attempt.PLAYED:
                item.text, item.share = (
                    "You have played today's. The next opens {when}.",
                    info.share,
                )
            elif info.attempt == Attempt.RUNNING:
                item.kind, item.text = "running", "Your attempt is still running."
                item.event = day.origin.event
            else:
                item.text = "It closes {when}. You have not played."
                item.event, item.closes_at = day.origin.event, info.next_at
            items.append(item)
        return items

    async def _info(self, day: Day) -> messages.DailyInfo:
        course, me, attempt = day.course, day.player, await day.attempt()
        page = await self._tables.page(course, Period.DAY, day.date, me=me, offset=0, limit=0)
        daily = await self._days.claims.deal(course, day.date)
        shown = daily.deal if daily and self._calendar.has_revealed(daily.reveals_at) else None
        streak, best_streak = await self._standings.streaks(me)
        return messages.DailyInfo(
            variant=course.variant,
            format=course.format,
            date=day.date.isoformat(),
            attempt=attempt,
            time_limit=course.time_limit,
            next_at=self._calendar.opens_at(day.date + ONE_DAY),
            reveals_at=daily.reveals_at if daily else self._calendar.reveals_at(course, day.date),
            seed=shown.seed if shown else None,
            opening=shown.opening if shown else None,
            total=page.total,
            me=page.me,
            streak=streak,
            best_streak=best_streak,
            share=share_text(course, day.date, page.me, page.total, streak) if page.me else None,
        )

    def _course(self, request: _Request) -> Course:
        return Course(request.variant or self._default_variant, request.format)

    def _date(self, request: requests.GetLeaderboard | requests.GetSheet) -> date:
        return checked(request.date) if request.date else self._calendar.today()
