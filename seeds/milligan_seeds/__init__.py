"""Graded practice deals and sprints, with their wins. All are public: never use one as a secret."""

import json
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files

from milligan_protocol.vocabulary import Grade, Length, Variant

__all__ = [
    "PracticeDeal",
    "PracticeSprint",
    "find_practice_deal",
    "find_practice_sprint",
    "practice_deals",
    "practice_sprints",
]


@dataclass(frozen=True, slots=True)
class PracticeDeal:
    name: str
    """Such as `easy-3`; unique within a variant."""
    variant: Variant
    seed: str
    grade: Grade
    line: list[str] = field(hash=False, repr=False)
    """A win, found with the stock known, in full notation and with no automatic moves."""


@dataclass(frozen=True, slots=True)
class PracticeSprint:
    variant: Variant
    length: Length
    seed: str
    grade: Grade
    opening: list[str] = field(hash=False, repr=False)
    """The moves from the deal to the start."""
    line: list[str] = field(hash=False, repr=False)
    """The rest of a win. Both are in full notation, to be played with no automatic moves."""


def practice_deals(variant: str | None = None, grade: str | None = None) -> list[PracticeDeal]:
    """The deals of a variant and a grade, or of all, easiest grade first within each variant."""
    return [
        _deal(entry)
        for entry in _entries("deals")
        if variant in (None, entry["variant"]) and grade in (None, entry["grade"])
    ]


def find_practice_deal(variant: str, seed: str) -> PracticeDeal | None:
    """The practice deal with this normalised seed, if there is one."""
    for entry in _entries("deals"):
        if (entry["variant"], entry["seed"]) == (variant, seed):
            return _deal(entry)
    return None


def practice_sprints(variant: str, length: str, grade: str | None = None) -> list[PracticeSprint]:
    """The sprints of a variant and a length, of one grade or of all, easiest grade first."""
    return [
        _sprint(entry)
        for entry in _entries("sprints")
        if (variant, length) == (entry["variant"], entry["length"])
        and grade in (None, entry["grade"])
    ]


def find_practice_sprint(variant: str, length: str, seed: str) -> PracticeSprint | None:
    """The practice sprint with this normalised seed, if there is one."""
    return next((each for each in practice_sprints(variant, length) if each.seed == seed), None)


@cache
def _entries(section: str) -> list[dict[str, str]]:
    text = files(__name__).joinpath("practice.json").read_text(encoding="utf-8")
    entries: list[dict[str, str]] = json.loads(text)[section]
    return entries


def _deal(entry: dict[str, str]) -> PracticeDeal:
    return PracticeDeal(
        name=entry["name"],
        variant=Variant(entry["variant"]),
        seed=entry["seed"],
        grade=Grade(entry["grade"]),
        line=entry["line"].split(),
    )


def _sprint(entry: dict[str, str]) -> PracticeSprint:
    return PracticeSprint(
        variant=Variant(entry["variant"]),
        length=Length(entry["length"]),
        seed=entry["seed"],
        grade=Grade(entry["grade"]),
        opening=entry["opening"].split(),
        line=entry["line"].split(),
    )
