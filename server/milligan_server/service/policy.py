"""The operator's choices that use cases depend on."""

from dataclasses import dataclass, field

from milligan_protocol.vocabulary import Variant
from milligan_server.race.days import Calendar


@dataclass(frozen=True, slots=True, kw_only=True)
class Policy:
    password: str | None = field(repr=False)
    public_url: str | None
    calendar: Calendar
    daily_variant: Variant
    deal_pool: int
    room_idle_ms: int
    keep_races_ms: int
    keep_races_bytes: int
