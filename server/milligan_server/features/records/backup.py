"""Race files and players' records, as the lines of a backup."""

from typing import Annotated

from msgspec import Meta, Raw, Struct

from milligan_protocol.racefile import read_race_file
from milligan_protocol.vocabulary import Length, RaceFormat
from milligan_server.room.formats import Course
from milligan_server.store.lasting import BackupLine, Count, PlayerId, RaceId


class RaceLine(BackupLine, frozen=True, kw_only=True, tag="race"):
    race: RaceId
    finished_at: Count
    reveals_at: Count
    file: Raw
    """The race file, byte for byte."""

    def check(self) -> None:
        if read_race_file(bytes(self.file)).race != self.race:
            raise ValueError("the file is another race's")


class Totals(Struct, frozen=True, kw_only=True, omit_defaults=True):
    games: Count = 0
    wins: Count = 0
    best_ms: Count | None = None
    loss_score: Count = 0
    streak: Count = 0
    best_streak: Count = 0
    races_won: Count = 0


class Outcome(Struct, frozen=True, kw_only=True, omit_defaults=True):
    race: RaceId
    kind: str
    variant: str
    starts_at: Count
    status: str
    place: Count
    racers: Count
    score: Count
    ms: Count
    format: RaceFormat = RaceFormat.CLASSIC
    length: Length = Length.STANDARD
    stopped: bool = False
    date: str | None = None
    event: str | None = None
    challenge: str | None = None


class PlayerLine(BackupLine, frozen=True, kw_only=True, tag="player"):
    player: PlayerId
    totals: dict[str, Totals]
    """By the name of a course."""
    recent: list[Outcome]
    """Newest first."""
    races: dict[RaceId, Count]
    """The start of every race whose file may name the player."""
    deals: tuple[Annotated[str, Meta(pattern=r"\A[0-9a-f]{12}\Z")], ...] = ()
    """The start of each commitment."""

    def check(self) -> None:
        for course in self.totals:
            Course.named(course)
