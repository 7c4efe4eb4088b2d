"""Names as the eye sees them, by Unicode's data on invisible and look-alike characters."""

import json
import unicodedata
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from importlib.resources import files
from typing import Final

import regex

from milligan_protocol.text import normalise_name

NAMELESS: Final = "Player"
"""Shown in place of a name that has nothing visible."""

_IGNORABLE: Final = regex.compile(r"[\p{Default_Ignorable_Code_Point}\p{Cf}]")
# Letters and symbols with no ink. Some fonts leave a gap for them, and some do not.
_FILLER: Final = regex.compile(r"(?V1)[[\p{Default_Ignorable_Code_Point}&&\p{L}]\u2800]")
_INK: Final = regex.compile(r"[^\s\p{M}\p{Cc}]")
_REPEATED_MARK: Final = regex.compile(r"(\p{M})\1+")
_LEADING_MARKS: Final = regex.compile(r"^\p{M}+")
_NO_GLYPH: Final = regex.compile(r"[\p{Private_Use}\p{Unassigned}]")


def is_visible(name: str) -> bool:
    return bool(_INK.search(_IGNORABLE.sub("", _FILLER.sub("", name))))


def choose_name(text: str) -> str:
    """A newly typed name. Unlike `normalise_name`, which stored names must pass, it must show."""
    name = normalise_name(text)
    if not is_visible(name):
        raise ValueError("A name must have something in it that others can see.")
    return name


@lru_cache(maxsize=8192)
def shown(name: str) -> str:
    """A name to show by itself. Among others, use `labels`."""
    return _FILLER.sub(" ", name).strip() if is_visible(name) else NAMELESS


def numbered(name: str, number: int) -> str:
    return shown(name) if number == 1 else f"{shown(name)} #{number}"


def numbers(names: Mapping[str, str], taken: Iterable[str] = ()) -> dict[str, int]:
    """For each id in turn, the lowest number that sets its name apart from the labels so far."""
    looks = {look for label in taken for look in _looks(label)}
    given: dict[str, int] = {}
    last_number: dict[str, int] = {}
    for player, name in names.items():
        number = last_number.get(name, 1)
        while not looks.isdisjoint(_looks(numbered(name, number))):
            number += 1
        given[player] = last_number[name] = number
        looks.update(_looks(numbered(name, number)))
    return given


def labels(names: Mapping[str, str]) -> dict[str, str]:
    """Tell everyone apart: the first Fox keeps the name, and the next is `Fox #2`."""
    return {player: numbered(names[player], number) for player, number in numbers(names).items()}


@lru_cache(maxsize=8192)
def _looks(label: str) -> tuple[tuple[str, str], ...]:
    """Two labels that share one of these can be taken for each other."""
    # Both are needed: `Ian` is like `lan` as written, and like `ian` without case.
    plain = unicodedata.normalize("NFKD", label)
    return ("written", _skeleton(label)), ("caseless", _skeleton(plain.casefold()))


def _skeleton(text: str) -> str:
    """The skeleton of Unicode's UTS #39, also blind to spacing and to marks that do not show."""
    text = _IGNORABLE.sub("", text)
    for form in ("NFD", "NFKD"):
        text = unicodedata.normalize(form, text).translate(_prototypes())
    text = " ".join(unicodedata.normalize("NFD", text).split())
    text = _REPEATED_MARK.sub(r"\1", _LEADING_MARKS.sub("", text))
    return _NO_GLYPH.sub("\ufffd", text)


@cache
def _prototypes() -> dict[int, str]:
    """For each look-alike character, the text that stands for its whole group."""
    # The library's own module would keep all of this data, which is 16 MiB once parsed.
    data = files("confusable_homoglyphs").joinpath("confusables.json").read_bytes()
    # The library lists each pair both ways, and wraps right-to-left letters in direction marks.
    groups = {
        text.strip("\u200e"): [alike["c"].strip("\u200e") for alike in alikes]
        for text, alikes in json.loads(data).items()
    }
    return {
        ord(text): max(text, alikes[0], key=lambda each: (len(groups[each]), len(each), each))
        for text, alikes in groups.items()
        if len(text) == len(alikes) == 1
    }
