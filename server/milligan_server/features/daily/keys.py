"""The daily's keys. All of one course's share a hash tag."""

from datetime import date
from typing import Final

from milligan_protocol.vocabulary import Period
from milligan_server.room.formats import Course
from milligan_server.store.keys import PREFIX

EVERY_CLAIM: Final = PREFIX + "{daily:*}:claim:*"
EVERY_DAY_TABLE: Final = PREFIX + "{daily:*}:day:*"


def _key(course: Course, name: str) -> str:
    return f"{PREFIX}{{daily:{course.name}}}:{name}"


def deals(course: Course) -> str:
    """Hash: date to that day's deal."""
    return _key(course, "deals")


def claim(course: Course, day: date, player: str) -> str:
    """String: a player's one attempt. It expires once the day is long over."""
    return _key(course, f"claim:{day}:{player}")


def table(course: Course, period: Period, first_day: date) -> str:
    """Sorted set: player by rank key."""
    return _key(course, f"{period}:{first_day}")


def day_races(course: Course, day: date) -> str:
    """Hash: player to the race of their attempt."""
    return _key(course, f"races:{day}")


def days_played(course: Course, player: str) -> str:
    """Set: the dates on which a player has an entry."""
    return _key(course, f"days:{player}")


def parse_claim(key: str) -> tuple[Course, date, str]:
    *_, course, _, day, player = key.split(":")
    return Course.named(course.rstrip("}")), date.fromisoformat(day), player


def parse_day_table(key: str) -> tuple[Course, date]:
    *_, course, _, day = key.split(":")
    return Course.named(course.rstrip("}")), date.fromisoformat(day)
