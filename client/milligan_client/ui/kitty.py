"""The parts of the kitty keyboard protocol that Textual lacks. Not for Windows.

Textual does not ask where a key is on the keyboard, and garbles an input method's text beyond four
characters. It has no hook for its parser, so this module alone reaches into its private parts.
The protocol: https://sw.kovidgoyal.net/kitty/keyboard-protocol/
"""

import re
from collections.abc import Iterable
from typing import Final

from textual import _xterm_parser, events
from textual.drivers import linux_driver
from textual.keys import Keys

from milligan_client.ui.keyboard import PlacedKey

_ALSO_REPORT_ALTERNATE_KEYS: Final = "\x1b[=4;2u"
_LONGEST_SEQUENCE: Final = 8000
_SHIFT: Final = 1
_LOCKS: Final = 64 | 128
_MODIFIER_KEYS: Final = frozenset([*range(57358, 57361), *range(57441, 57455)])
_UNFINISHED: Final = re.compile(r"\x1b\[[\d:;]*")
_KEY: Final = re.compile(
    r"\x1b\[(?P<code>\d+)(?::\d*(?::(?P<us_code>\d*))?)?"
    r"(?:;(?P<modifiers>\d*)(?::\d*)?(?:;(?P<text>[\d:]*))?)?u"
)


class KittyParser(_xterm_parser.XTermParser):
    def _sequence_to_key_events(self, sequence: str, alt: bool = False) -> Iterable[events.Key]:
        if match := _KEY.fullmatch(sequence):
            return self._keys(match)
        if _UNFINISHED.fullmatch(sequence):  # Textual's own pattern is slow to fail on a long one.
            return ()
        return super()._sequence_to_key_events(sequence, alt)

    def _keys(self, match: re.Match[str]) -> list[events.Key]:
        code, us_code = int(match["code"]), int(match["us_code"] or 0)
        held = (int(match["modifiers"] or 1) - 1) & ~_LOCKS
        if code in _MODIFIER_KEYS:  # Reaching for Shift must not dismiss a question.
            return [events.Key(Keys.Ignore, None)]
        if code > 127 and us_code and not match["text"]:  # As for ctrl+c in a Russian layout.
            code = us_code
        modifiers = held + 1 if held else ""
        parse = super()._sequence_to_key_events
        keys = [
            key
            for text in (match["text"] or "").split(":")
            for key in parse(f"\x1b[{code};{modifiers};{text}u")
        ]
        if us_code and match["text"] and len(keys) == 1:
            return [
                PlacedKey(keys[0].key, keys[0].character, chr(us_code), shifted=bool(held & _SHIFT))
            ]
        return keys


class KittyDriver(linux_driver.LinuxDriver):
    def start_application_mode(self) -> None:
        vars(linux_driver)["XTermParser"] = KittyParser
        _xterm_parser._MAX_SEQUENCE_SEARCH_THRESHOLD = _LONGEST_SEQUENCE
        super().start_application_mode()  # type: ignore[no-untyped-call]
        if self._writer_thread:  # There is none in a background job, which Textual leaves stopped.
            self.write(_ALSO_REPORT_ALTERNATE_KEYS)
