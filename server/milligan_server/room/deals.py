"""Making deals, and games of them."""

import secrets
from functools import lru_cache
from typing import Final, Protocol

from msgspec.structs import replace

from milligan_protocol.deals import deck_for
from milligan_protocol.racefile import RaceFile
from milligan_protocol.vocabulary import Grade, Length, RaceFormat, SeedSource, Variant
from milligan_server.engine import RULES, Game, position_after
from milligan_server.room.formats import Course
from milligan_server.room.model import Deal

_shared_deck: Final = lru_cache(maxsize=256)(deck_for)  # A room's racers need one shuffle.


class ProvenSprint(Protocol):
    @property
    def opening(self) -> list[str]: ...
    @property
    def line(self) -> list[str]: ...
    @property
    def grade(self) -> Grade: ...


def secret_seed() -> str:
    return secrets.token_hex(16)


def game_of(deal: Deal, *, undo: bool = True) -> Game:
    """A run of this deal, before its first move."""
    return Game(RULES[deal.variant], _shared_deck(deal.seed), undo=undo, position=deal.start)


def as_sprint(deal: Deal, length: Length, opening: str) -> Deal:
    """Raises `IllegalMove`, naming the move, unless a sprint can start after `opening`."""
    return starting_after(replace(deal, format=RaceFormat.SPRINT, length=length), opening)


def starting_after(deal: Deal, opening: str) -> Deal:
    """Raises `IllegalMove`, naming the move, unless its format can start after `opening`."""
    rules, deck = RULES[deal.variant], _shared_deck(deal.seed)
    start = position_after(rules, deck, opening, empties_stock=deal.course.rules.has_opening)
    return replace(deal, opening=" ".join(opening.split()), start=start)


def sprint_deal(course: Course, seed: str, source: SeedSource, sprint: ProvenSprint) -> Deal:
    deal = Deal(course.variant, seed, source, sprint.grade, " ".join(sprint.line))
    return as_sprint(deal, course.length, " ".join(sprint.opening))


def deal_of(file: RaceFile) -> Deal:
    """A finished race's deal, which is a known one from then on."""
    deal = Deal(Variant(file.variant), file.seed, SeedSource.HOST, proof=file.proof)
    if file.opening is None:
        return deal
    # A file does not say who found the opening of a host's seed.
    deal = replace(deal, chosen=file.seed_source != SeedSource.SERVER)
    if file.length is None:
        return starting_after(replace(deal, retry=True), file.opening)
    return as_sprint(deal, Length(file.length), file.opening)
