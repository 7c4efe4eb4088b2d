"""How the three games differ."""

from dataclasses import dataclass
from typing import Final

from milligan_protocol.vocabulary import Variant


@dataclass(frozen=True, slots=True)
class Rules:
    kings_only: bool
    """Whether an empty column takes only a king, or a run headed by one."""
    has_reserve: bool


RULES: Final = {
    Variant.MISS_MILLIGAN: Rules(kings_only=True, has_reserve=True),
    Variant.MILLIE: Rules(kings_only=False, has_reserve=False),
    Variant.IMPERIAL_GUARDS: Rules(kings_only=False, has_reserve=True),
}
