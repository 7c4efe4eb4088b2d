"""When events open and close, and what an outage does to that. Pure."""

from datetime import datetime, timedelta
from typing import Final

from msgspec.structs import replace

from milligan_server.features.clubs.model import Contest, Event, Rules

_DAY_SECONDS: Final = 86_400
_LONGEST_LAST_CALL_MS: Final = 3 * 3_600_000


def later(rules: Rules, instant: int, seconds: int) -> int:
    """Whole days keep their clock time, across daylight saving."""
    if seconds % _DAY_SECONDS or not seconds:
        return instant + 1000 * seconds
    whole, ms = divmod(instant, 1000)
    moment = datetime.fromtimestamp(whole, rules.zone) + timedelta(seconds=seconds)
    return 1000 * int(moment.timestamp()) + ms


def league_rounds(rules: Rules, opens_at: int) -> tuple[Event, ...]:
    def event(number: int) -> Event:
        opens = later(rules, opens_at, number * rules.every)
        closes = later(rules, opens, rules.window)
        if rules.window == rules.every:
            closes = later(rules, opens_at, (number + 1) * rules.every)
        return Event(number=number, round=number + 1, opens_at=opens, closes_at=closes)

    return tuple(map(event, range(rules.rounds)))


def last_call_at(event: Event) -> int:
    return event.closes_at - min((event.closes_at - event.opens_at) // 4, _LONGEST_LAST_CALL_MS)


def with_time_given_back(contest: Contest, away_ms: int, now: int) -> Contest:
    """Extend each window that the server missed more than half of, and move later rounds with it.

    A contest is looked at whenever a window opens or closes, and after each outage. So whatever
    time has been lost since the last look can be taken to have ended `now`.
    """
    gone_at, moved_by, events = now - away_ms, 0, []
    for event in contest.events:
        if event.opens_at > gone_at:
            event = replace(
                event, opens_at=event.opens_at + moved_by, closes_at=event.closes_at + moved_by
            )
        missed = min(event.closes_at, now) - max(event.opens_at, gone_at)
        if missed > 0 and not event.over:
            # Short absences add up only once, or a server that runs each evening would never
            # finish a round.
            before = 0 if event.extended else event.away_ms
            if 2 * (before + missed) > 1000 * contest.rules.window:
                extension = before + now - max(event.opens_at, gone_at)
                moved_by = (
                    extension + moved_by if event.opens_at > gone_at else max(extension, moved_by)
                )
                event = replace(event, closes_at=event.closes_at + extension, extended=True)
            event = replace(event, away_ms=event.away_ms + missed)
        events.append(event)
    return replace(contest, events=tuple(events))
