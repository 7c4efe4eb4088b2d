"""The normal forms of names, seeds and room codes, and text as both sides show it.

Each `normalise_*` returns the one form that is sent or stored, or raises `ValueError` with a
sentence for the person who typed it.
"""

import re
import string
import unicodedata
from typing import Final

from milligan_protocol import limits

CODE_ALPHABET: Final = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"
CODE_LENGTH: Final = 6
PYSOL_PREFIX: Final = "pysol:"

_UNPRINTABLE_CATEGORIES: Final = frozenset({"Cc", "Cs", "Zl", "Zp"})
_BIDI_CONTROLS: Final = frozenset(
    "\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
)
# What the dash key gives under a Japanese input method.
_OTHER_DASHES: Final = "\N{MINUS SIGN}\N{KATAKANA-HIRAGANA PROLONGED SOUND MARK}"
_ASCII_LOWER: Final = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_PYSOL_SEED: Final = re.compile(r"pysol:[1-9][0-9]*")


def is_printable(character: str) -> bool:
    return (
        unicodedata.category(character) not in _UNPRINTABLE_CATEGORIES
        and character not in _BIDI_CONTROLS
    )


def printable(text: str) -> str:
    """Make text from elsewhere safe to show, by replacing what could steer a terminal."""
    return "".join(character if is_printable(character) else "\ufffd" for character in text)


def normalise_name(text: str) -> str:
    """This takes a name with nothing visible, since players hold such names; see `names`."""
    name = unicodedata.normalize("NFC", text).strip()
    _require_printable(name, what="name", longest=limits.NAME_LENGTH)
    return name


def normalise_seed(text: str) -> str:
    trimmed = unicodedata.normalize("NFC", text).strip(string.whitespace)
    seed = unicodedata.normalize("NFC", trimmed.translate(_ASCII_LOWER))
    _require_printable(seed, what="seed", longest=limits.SEED_LENGTH)
    if seed.startswith(PYSOL_PREFIX) and not _PYSOL_SEED.fullmatch(seed):
        raise ValueError("A PySolFC seed is 'pysol:' and a deal number from 1 up, as in pysol:617.")
    return seed


def normalise_title(text: str) -> str:
    """Of a club or a contest."""
    title = " ".join(unicodedata.normalize("NFC", text).split())
    _require_printable(title, what="name", longest=limits.TITLE_LENGTH)
    return title


def normalise_said(text: str) -> str:
    said = unicodedata.normalize("NFC", text).strip()
    _require_printable(said, what="message", longest=limits.SAID_LENGTH)
    return said


def bare_code(text: str) -> str:
    """Any code as it was issued: without what typing, pasting or grouping it may have added."""
    return "".join(
        character
        for character in unicodedata.normalize("NFKC", text)
        if not character.isspace()
        and unicodedata.category(character) not in ("Pd", "Cf")
        and character not in _OTHER_DASHES
    ).upper()


def normalise_code(text: str) -> str:
    code = bare_code(text)
    if len(code) != CODE_LENGTH or not set(code) <= set(CODE_ALPHABET):
        raise ValueError("A room code is six letters and digits, as in K7M-Q4X.")
    return code


def display_code(code: str) -> str:
    return f"{code[:3]}-{code[3:]}"


def _require_printable(text: str, *, what: str, longest: int) -> None:
    if not 1 <= len(text) <= longest:
        raise ValueError(f"A {what} must be 1 to {longest} characters long.")
    if not all(map(is_printable, text)):
        raise ValueError(f"A {what} cannot hold control characters or line breaks.")


def exact_clock(ms: int) -> str:
    """To the millisecond: `4:05.250`."""
    return f"{clock(ms)}.{ms % 1000:03}"


def clock(ms: int) -> str:
    """A duration as a clock shows it: `4:05`, or `1:04:05`."""
    minutes, seconds = divmod(max(ms, 0) // 1000, 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"


def ordinal(number: int) -> str:
    ending = {1: "st", 2: "nd", 3: "rd"}.get(number % 10 if number % 100 // 10 != 1 else 0, "th")
    return f"{number:,}{ending}"
