"""Graded practice deals with their winning lines. They are public: never use one as a secret."""

import json
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files

from milligan_protocol.vocabulary import Grade, Variant

__all__ = ["PracticeDeal", "find_practice_deal", "practice_deals"]


@dataclass(frozen=True, slots=True)
class PracticeDeal:
    name: str
    """Such as `easy-3`; unique within a variant."""
    variant: Variant
    seed: str
    grade: Grade
    line: list[str] = field(hash=False, repr=False)
    """A win, found with the stock known, in full notation and with no automatic moves."""


def practice_deals(variant: str | None = None, grade: str | None = None) -> list[PracticeDeal]:
    """The deals of a variant and a grade, or of all, easiest grade first within each variant."""
    return [
        _deal(entry)
        for entry in _entries()
        if variant in (None, entry["variant"]) and grade in (None, entry["grade"])
    ]


def find_practice_deal(variant: str, seed: str) -> PracticeDeal | None:
    """The practice deal with this normalised seed, if there is one."""
    for entry in _entries():
        if (entry["variant"], entry["seed"]) == (variant, seed):
            return _deal(entry)
    return None


@cache
def _entries() -> list[dict[str, str]]:
    text = files(__name__).joinpath("practice.json").read_text(encoding="utf-8")
    entries: list[dict[str, str]] = json.loads(text)["deals"]
    return entries


def _deal(entry: dict[str, str]) -> PracticeDeal:
    return PracticeDeal(
        name=entry["name"],
        variant=Variant(entry["variant"]),
        seed=entry["seed"],
        grade=Grade(entry["grade"]),
        line=entry["line"].split(),
    )
