"""From a key press to the names that pages know keys by, whatever the keyboard's layout.

A Latin letter or a digit means what it says. Any other character also stands for the key in its
place on a US keyboard. Some terminals report that key; for the rest, common layouts are listed.
"""

import unicodedata
from typing import Final

from textual import events

_DIGITS: Final = "12345678"
# What the keys 1 to 8 type without Shift: in most layouts, then French, Belgian, Czech, Slovak.
_NUMBER_ROWS: Final = (_DIGITS, "&é\"'(-è_", "&é\"'(§è!", "+ěščřžýá", "+ľščťžýá")
# Players on other layouts press these too, so they are no sign of a layout. While none is known,
# they are columns only where the page has no other use for them.
_AMBIGUOUS: Final = "-+_!"
_US_LETTERS: Final = "qwertyuiopasdfghjklzxcvbnm"
_LETTER_ROWS: Final = (  # A space is a key that types no letter, or more than one.
    "йцукенгшщзфывапролдячсмить",  # Russian
    "йцукенгшщзфівапролдячсмить",  # Ukrainian
    " ςερτυθιοπασδφγηξκλζχψωβνμ",  # Greek
    "  קראטוןםפשדגכעיחלךזסבהנמצ",  # Hebrew
    "ضصثقفغعهخحشسيبلاتنمئءؤر ىة",  # Arabic
    "ضصثقفغعهخحشسیبلاتنمظطزرذدپ",  # Persian
    "ㅂㅈㄷㄱㅅㅛㅕㅑㅐㅔㅁㄴㅇㄹㅎㅗㅓㅏㅣㅋㅌㅊㅍㅠㅜㅡ",  # Korean
    "ๆไำพะัีรนยฟหกดเ้่าสผปแอิืท",  # Thai
)
_US_KEY: Final = {
    letter: key
    for row in _LETTER_ROWS
    for letter, key in zip(row, _US_LETTERS, strict=True)
    if letter != " "
}
# Escape followed at once by another key looks like that key with Alt, and Textual reads it so.
_AFTER_ESCAPE: Final = dict(zip("¡™£¢∞§¶•", _DIGITS, strict=True)) | {
    f"alt+{key}": key for key in "12345678ru"
}


class PlacedKey(events.Key):
    """A key press from a terminal that says which key of a US keyboard is in its place."""

    def __init__(self, key: str, character: str | None, us_key: str, *, shifted: bool) -> None:
        super().__init__(key, character)
        self.us_key, self.shifted = us_key, shifted


class Keyboard:
    def __init__(self) -> None:
        self._number_row: str | None = None
        """The layout's, once a key has shown which it is: `-` is column 6 only in French."""

    def read(self, event: events.Key) -> list[list[str]]:
        """The presses in an event, each as the names that it may have, the likeliest first."""
        typed = (event.character or event.key).lower()
        names = [event.key, typed]
        if isinstance(event, PlacedKey) and not event.shifted and event.us_key in _DIGITS:
            return [[event.us_key]]
        if isinstance(event, PlacedKey) and not typed.isascii():
            return [[*names, event.us_key]]
        if typed in set(self._number_row or ()):
            return [[self._digit(typed), *names]]
        if follower := _AFTER_ESCAPE.get(typed) or _AFTER_ESCAPE.get(event.key):
            return [["escape"], [follower]]
        if row := next((row for row in _NUMBER_ROWS if typed in set(row)), None):
            if typed in _AMBIGUOUS:
                return [names if self._number_row else [*names, _DIGITS[row.index(typed)]]]
            self._number_row = row
            return [[self._digit(typed), *names]]
        if len(typed) == 1 and typed.isdecimal():
            return [[str(int(typed))]]
        return [[*names, _US_KEY.get(typed) or unicodedata.normalize("NFKC", typed)]]

    def _digit(self, typed: str) -> str:
        assert self._number_row
        return _DIGITS[self._number_row.index(typed)]
