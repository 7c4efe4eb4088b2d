"""The one rule for when a seed, and so the stock or a sprint's opening, may be shown."""

from milligan_protocol.vocabulary import Phase, SeedSource
from milligan_server.room.model import Race


def embargo_has_passed(reveals_at: int, now: int) -> bool:
    """For a deal that nobody in its own race is playing any more."""
    return now >= reveals_at


def revealed_seed(race: Race, now: int) -> str | None:
    public = race.deal.source is SeedSource.HOST or (
        race.phase is Phase.FINISHED and embargo_has_passed(race.reveals_at, now)
    )
    return race.deal.seed if public else None


def revealed_opening(race: Race, now: int) -> str | None:
    return None if revealed_seed(race, now) is None else race.deal.opening
