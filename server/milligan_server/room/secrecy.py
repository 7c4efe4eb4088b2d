"""The one rule for when a seed, and so the stock or a sprint's opening, may be shown."""

from typing import Final

from milligan_protocol.vocabulary import Phase, SeedSource
from milligan_server.room import outages
from milligan_server.room.formats import COURSES
from milligan_server.room.model import State

SEALED: Final = 2**52
"""As `reveals_at`: until the feature that opened the race says otherwise."""
_LONGEST_ATTEMPT_MS: Final = 1000 * max(course.time_limit for course in COURSES)


def embargo_has_passed(reveals_at: int, now: int, last_outage: int) -> bool:
    """For a deal that nobody in its own race is playing any more.

    After an outage, a late attempt in another room may have been given time beyond `reveals_at`.
    """
    may_run_on = last_outage > max(reveals_at - _LONGEST_ATTEMPT_MS, 0)
    return now >= reveals_at + (outages.MOST_MS if may_run_on else 0)


def revealed_seed(state: State) -> str | None:
    race = state.room.race
    public = race.deal.source is SeedSource.HOST or (
        race.phase is Phase.FINISHED
        and embargo_has_passed(race.reveals_at, state.now, state.last_outage)
    )
    return race.deal.seed if public else None


def revealed_opening(state: State) -> str | None:
    return None if revealed_seed(state) is None else state.room.race.deal.opening
