"""Everything lasting, as the records of a backup.

This is a published format, so it shares no class with the store or the protocol and says nothing
of keys. Every later release must read these records: add fields only with defaults, and raise
`backup_file.FORMAT` for anything that an older release could not afford to ignore.
"""

from datetime import date
from typing import Annotated

from msgspec import Meta, Raw, Struct

from milligan_protocol.vocabulary import Grade, SeedSource, Variant

# Ids become parts of keys, and numbers must be exact in Lua.
_PlayerId = Annotated[str, Meta(pattern=r"\A[0-9a-f]{24}\Z")]
_RaceId = Annotated[str, Meta(pattern=r"\A[0-3][0-9a-f]{33}\Z")]
_Count = Annotated[int, Meta(ge=0, lt=2**53)]


class _Record(Struct, frozen=True, kw_only=True, tag_field="t"):
    pass


class RaceRecord(_Record, frozen=True, kw_only=True, tag="race"):
    race: _RaceId
    finished_at: _Count
    reveals_at: _Count
    file: Raw
    """The race file, byte for byte."""


class Totals(Struct, frozen=True, kw_only=True, omit_defaults=True):
    games: _Count = 0
    wins: _Count = 0
    best_ms: _Count | None = None
    loss_score: _Count = 0
    streak: _Count = 0
    best_streak: _Count = 0


class Outcome(Struct, frozen=True, kw_only=True):
    race: _RaceId
    kind: str
    variant: str
    starts_at: _Count
    status: str
    place: _Count
    racers: _Count
    score: _Count
    ms: _Count


class PlayerRecord(_Record, frozen=True, kw_only=True, tag="player"):
    player: _PlayerId
    totals: dict[Variant, Totals]
    recent: list[Outcome]
    """Newest first."""
    races: dict[_RaceId, _Count]
    """The start of every race whose file may name the player."""


class DealRecord(_Record, frozen=True, kw_only=True, tag="deal"):
    variant: Variant
    day: date
    seed: str
    source: SeedSource
    grade: Grade | None
    proof: str | None
    reveals_at: _Count


class ClaimRecord(_Record, frozen=True, kw_only=True, tag="claim"):
    variant: Variant
    day: date
    player: _PlayerId
    code: Annotated[str, Meta(pattern=r"\A[0-9A-Z]{6}\Z")]
    race: _RaceId
    starts_at: _Count


class EntryRecord(_Record, frozen=True, kw_only=True, tag="entry"):
    """A row of a day's table. Weeks, months and streaks follow from these."""

    variant: Variant
    day: date
    player: _PlayerId
    name: str
    race: _RaceId
    score: Annotated[int, Meta(ge=0, le=104)]
    ms: _Count


Record = RaceRecord | PlayerRecord | DealRecord | ClaimRecord | EntryRecord
