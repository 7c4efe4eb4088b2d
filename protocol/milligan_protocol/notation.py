"""Move notation: `d`, `u`, `z`, `35x3`, and shorthands `35*` and `3*`. `str(move)` writes it."""

import re
from enum import StrEnum
from functools import lru_cache
from typing import Final

from msgspec import Struct

# A pile's number is its place in this string: columns are 0-7.
PILE_LETTERS: Final = "12345678rf"
RESERVE: Final = 8
FOUNDATION: Final = 9

_TRANSFER: Final = re.compile(r"([1-8r])([1-8rf])(?:x([2-9]|[1-9][0-9]{1,2}))?")
_SHORTHAND: Final = re.compile(r"([1-8r])([1-8rf])?\*")


class Action(StrEnum):
    DEAL = "d"
    UNDO = "u"
    RESTART = "z"


class Transfer(Struct, frozen=True, gc=False):
    """Exactly `count` cards from one pile to another."""

    source: int
    target: int
    count: int = 1

    def __str__(self) -> str:
        piles = PILE_LETTERS[self.source] + PILE_LETTERS[self.target]
        return piles if self.count == 1 else f"{piles}x{self.count}"


class Shorthand(Struct, frozen=True, gc=False):
    """A transfer that leaves the count, and perhaps the target, to the server."""

    source: int
    target: int | None = None

    def __str__(self) -> str:
        target = "" if self.target is None else PILE_LETTERS[self.target]
        return f"{PILE_LETTERS[self.source]}{target}*"


AnyMove = Action | Transfer | Shorthand


class NotationError(ValueError):
    """The text is not a move."""


@lru_cache(maxsize=2048)
def parse_move(text: str) -> AnyMove:
    if text in ("d", "u", "z"):
        return Action(text)
    if found := _TRANSFER.fullmatch(text):
        source, target, count = found.groups("1")
        return Transfer(PILE_LETTERS.index(source), PILE_LETTERS.index(target), int(count))
    if found := _SHORTHAND.fullmatch(text):
        source, target = found.groups("")
        return Shorthand(PILE_LETTERS.index(source), PILE_LETTERS.index(target) if target else None)
    raise NotationError("A move is d, u, z, or a source and a target, as in 35, 35x3, 4f or 3*.")
