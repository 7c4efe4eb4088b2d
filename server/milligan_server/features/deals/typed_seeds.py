"""What someone who typed or pasted a seed probably meant.

A seed deals the same cards for ever, stray characters and all, so tidying it is only an offer.
"""

import unicodedata
from contextlib import suppress
from typing import Final

import regex

from milligan_protocol.text import PYSOL_PREFIX, normalise_seed

# Joiners and selectors are part of the spelling in emoji and in Persian, so there they stay.
_INVISIBLE: Final = regex.compile(
    r"(?<=[^\p{ASCII}\s])(?:[\ufe0f\U000e0020-\U000e007f]+|[\u200c\u200d](?=[^\p{ASCII}\s]))"
    r"(*SKIP)(*FAIL)|\p{Default_Ignorable_Code_Point}"
)
_FULL_WIDTH: Final = regex.compile(r"\p{East_Asian_Width=Fullwidth}")
_QUOTED: Final = regex.compile(r"[\p{Quotation_Mark}`]\s*(.+?)\s*[\p{Quotation_Mark}`]")
_PYSOL: Final = regex.compile(
    r"py ?sol ?(?:fc)?[\W_]*(?:(?:deal|game|no)[\W_]*)?(\d+(?:[ ,.]\d{3})*)\.?", regex.IGNORECASE
)


def readings(typed: str) -> list[str]:
    """The seeds that the text may mean, the likeliest first. Raises `ValueError` if none."""
    found = []
    with suppress(ValueError):
        found.append(normalise_seed(_tidied(typed)))
    try:
        found.append(normalise_seed(typed))
    except ValueError:
        if not found:
            raise
    return list(dict.fromkeys(found))


def spelled_out(seed: str) -> str:
    """A seed in quotes, with what cannot be seen in it written as code points."""
    seen = regex.sub(r"[^\S ]|\p{DI}", lambda found: f"<U+{ord(found[0]):04X}>", seed)
    return f"'{seen}'"


def _tidied(typed: str) -> str:
    text = _FULL_WIDTH.sub(lambda wide: unicodedata.normalize("NFKC", wide[0]), typed)
    text = " ".join(_INVISIBLE.sub("", text).split())
    if quoted := _QUOTED.fullmatch(text):
        text = quoted[1]
    if pysol := _PYSOL.fullmatch(text):
        number = "".join(str(int(digit)) for digit in pysol[1] if digit.isdecimal())
        return PYSOL_PREFIX + number.lstrip("0")
    return text.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
