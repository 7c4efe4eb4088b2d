"""The calendar of the daily challenge."""

import calendar
from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo
from typing import Final

from milligan_protocol.vocabulary import ErrorCode, Length, Period
from milligan_server.room.formats import COURSES, Course
from milligan_server.room.refusal import Refusal

DAILIES: Final = tuple(course for course in COURSES if course.length is Length.STANDARD)
ONE_DAY: Final = timedelta(days=1)
_YEARS: Final = range(1970, 9999)


@dataclass(frozen=True, slots=True)
class Calendar:
    zone: tzinfo
    now: Callable[[], int]
    has_revealed: Callable[[int], bool]
    """Whether no attempt that was to end by that instant can still be running."""

    def today(self) -> date:
        return self.day_of(self.now())

    def day_of(self, instant: int) -> date:
        return datetime.fromtimestamp(instant // 1000, self.zone).date()

    def opens_at(self, day: date) -> int:
        return 1000 * int(datetime.combine(day, time.min, self.zone).timestamp())

    def reveals_at(self, course: Course, day: date) -> int:
        """When an attempt begun in the day's last moment has run out."""
        return self.opens_at(day + ONE_DAY) + 1000 * course.time_limit


def span(period: Period, day: date) -> tuple[date, date]:
    """The first and last day of the period that holds `day`. Weeks begin on Monday."""
    if period is Period.WEEK:
        monday = day - timedelta(days=day.weekday())
        return monday, monday + timedelta(days=6)
    if period is Period.MONTH:
        return day.replace(day=1), day.replace(day=calendar.monthrange(day.year, day.month)[1])
    return day, day


def streaks(played: Collection[date], today: date) -> tuple[int, int]:
    """The current and the longest run of consecutive days. Today breaks nothing until it ends."""
    ending_on: dict[date, int] = {}
    for day in sorted(played):
        ending_on[day] = ending_on.get(day - ONE_DAY, 0) + 1
    current = ending_on.get(today) or ending_on.get(today - ONE_DAY, 0)
    return current, max(ending_on.values(), default=0)


def checked(day: date) -> date:
    """Refuse a day so far off that its neighbours or its instants cannot be worked out."""
    if day.year not in _YEARS:
        raise Refusal(ErrorCode.BAD_MESSAGE, f"There were no dailies in the year {day.year}.")
    return day
