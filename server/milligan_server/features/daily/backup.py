"""The daily's deals, attempts and tables, as the lines of a backup."""

from datetime import date
from typing import Annotated

from msgspec import Meta

from milligan_protocol.cards import CARDS_IN_PLAY
from milligan_protocol.vocabulary import Grade, RaceFormat, SeedSource, Variant
from milligan_server.engine import IllegalMove
from milligan_server.room.deals import as_sprint
from milligan_server.room.formats import Course
from milligan_server.room.model import Deal
from milligan_server.store.lasting import BackupLine, Count, PlayerId, RaceId


class _OfADaily(BackupLine, frozen=True, kw_only=True):
    variant: Variant
    format: RaceFormat = RaceFormat.CLASSIC
    day: date

    @property
    def course(self) -> Course:
        return Course(self.variant, self.format)


class DealLine(_OfADaily, frozen=True, kw_only=True, tag="deal"):
    seed: str
    source: SeedSource
    grade: Grade | None
    proof: str | None
    reveals_at: Count
    opening: str | None = None

    def deal(self) -> Deal:
        deal = Deal(self.variant, self.seed, self.source, self.grade, self.proof)
        return as_sprint(deal, self.course.length, self.opening) if self.opening else deal

    def check(self) -> None:
        try:
            if self.deal().course != self.course:
                raise ValueError("only a sprint has an opening, and it must have one")
        except IllegalMove as error:
            raise ValueError(str(error)) from None


class ClaimLine(_OfADaily, frozen=True, kw_only=True, tag="claim"):
    player: PlayerId
    code: Annotated[str, Meta(pattern=r"\A[0-9A-Z]{6}\Z")]
    race: RaceId
    starts_at: Count


class EntryLine(_OfADaily, frozen=True, kw_only=True, tag="entry"):
    """A row of a day's table. Weeks, months and streaks follow from these."""

    player: PlayerId
    race: RaceId
    score: Annotated[int, Meta(ge=0, le=CARDS_IN_PLAY)]
    ms: Count
