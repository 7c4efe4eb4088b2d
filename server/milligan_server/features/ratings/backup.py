"""Ratings, as the lines of a backup."""

from typing import Annotated

from msgspec import Meta, field

from milligan_protocol.vocabulary import RaceFormat
from milligan_server.store.lasting import BackupLine, Count, Digest, PlayerId, RaceId


class RatingLine(BackupLine, frozen=True, kw_only=True, tag="rating"):
    format: RaceFormat
    player: PlayerId
    mu: Annotated[float, Meta(ge=-1e6, le=1e6)]
    sigma: Annotated[float, Meta(gt=0, le=1e6)]
    races: Count
    steps: list[tuple[RaceId, Count, int, int]]
    """Each latest race, when it ended, the rating after it, and the change."""
    rivals: dict[PlayerId, tuple[Count, Count, Count]]
    """Wins, losses and draws."""
    absent: bool = False
    refunds: dict[Digest, int] = field(default_factory=dict)
    """What was given back for each banned rival."""

    def check(self) -> None:
        if self.races and not self.steps:
            raise ValueError("a rating has races but no steps")
