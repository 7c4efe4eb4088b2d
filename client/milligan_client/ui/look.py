"""Colours and characters, chosen to suit the terminal."""

import locale
import os
import sys
from dataclasses import dataclass, replace
from typing import Final

from rich.console import Console
from rich.style import Style

from milligan_protocol.text import printable

THEMES: Final = ("auto", "dark", "light", "terminal")

_style: Final = Style.parse


@dataclass(frozen=True)
class Palette:
    page: Style
    band: Style
    """Behind the first and last lines."""
    panel: Style
    strong: Style
    quiet: Style
    accent: Style
    good: Style
    alarm: Style
    chosen: Style
    """Picked cards, and the cursor's row in a list."""
    target: Style
    slot: Style
    back: Style
    free: Style
    """The face of a card in a column's last run."""
    buried: tuple[Style, Style]
    """The faces of the runs above it, by turns."""
    wanted: Style
    """The face of a card that the lowest foundations are waiting for."""
    edge: Style
    red: Style
    black: Style
    lines: tuple[Style, ...]
    """One for each player in a chart."""


_DARK: Final = Palette(
    page=_style("#e8f0e8 on #10452f"),
    band=_style("#e8f0e8 on #1c1c1c"),
    panel=_style("on #0a2e1e"),
    strong=_style("bold #ffffff"),
    quiet=_style("not bold #afd7c3"),
    accent=_style("bold #ffd75f"),
    good=_style("#87ff87"),
    alarm=_style("bold #ffffff on #af0000"),
    chosen=_style("#000000 on #ffd75f"),
    target=_style("bold #000000 on #87ff87"),
    slot=_style("#d7ffd7 on #2a6448"),
    back=_style("bold #ffffff on #2f5fa8"),
    free=_style("on #ffffff"),
    buried=(_style("on #d0d0d0"), _style("on #e4e4e4")),
    wanted=_style("on #afffaf"),
    edge=_style("#8a8a8a"),
    red=_style("bold #af0000"),
    black=_style("bold #000000"),
    lines=tuple(map(_style, ("#87d7ff", "#ffafd7", "#afff87", "#ffaf87", "#d7afff", "#87ffd7"))),
)
_LIGHT: Final = replace(
    _DARK,
    page=_style("#1c1c1c on #b4d8b8"),
    band=_style("#1c1c1c on #9cc7a2"),
    panel=_style("on #d3ead3"),
    strong=_style("bold #000000"),
    quiet=_style("not bold #3a3a3a"),
    accent=_style("bold #00308f"),
    good=_style("#005000"),
    target=_style("bold #ffffff on #005f00"),
    slot=_style("#1c1c1c on #8fbb95"),
    buried=(_style("on #dadada"), _style("on #eeeeee")),
    lines=tuple(map(_style, ("#005f5f", "#87005f", "#005000", "#870000", "#5f00af", "#303030"))),
)
# The terminal's own background may be light or dark, so text on it keeps the terminal's colour.
_TERMINAL: Final = Palette(
    page=_style("default on default"),
    band=Style(),
    panel=Style(),
    strong=_style("bold"),
    quiet=_style("not bold"),
    accent=_style("bold"),
    good=_style("green"),
    alarm=_style("bold bright_white on red"),
    chosen=_style("black on bright_yellow"),
    target=_style("black on bright_green"),
    slot=_style("bright_white on bright_black"),
    back=_style("bright_white on blue"),
    free=_style("on bright_white"),
    buried=(_style("on white"), _style("on white")),
    wanted=_style("on bright_cyan"),
    edge=_style("bright_black"),
    red=_style("red"),
    black=_style("black"),
    lines=tuple(map(_style, ("green", "magenta", "red", "cyan", "bright_blue"))),
)
_PLAIN: Final = replace(
    _TERMINAL,
    good=Style(),
    alarm=_style("bold reverse"),
    chosen=_style("reverse"),
    target=_style("bold underline"),
    slot=Style(),
    back=_style("reverse"),
    free=_style("bold"),
    buried=(Style(), Style()),
    wanted=_style("bold italic"),
    edge=Style(),
    red=Style(),
    black=Style(),
    lines=(Style(),),
)
_PALETTES: Final = {"dark": _DARK, "light": _LIGHT, "terminal": _TERMINAL, "plain": _PLAIN}

_ASCII: Final = str.maketrans(
    dict(zip("·»▸✓─━│┃╭╮╰╯┏┓┗┛┤└█▁♣♢♡♠■□", "->>*-=||++++++++|+#_CDHS#.", strict=True))
    | {"…": "...", "↔": "left/right", "↕": "up/down"}
)


@dataclass(frozen=True)
class Look:
    theme: str = "dark"
    ascii_only: bool = False
    unicode_names: bool = True
    """Whether the terminal can show other people's letters, whatever we draw with."""

    @classmethod
    def detect(cls, theme: str = "auto", ascii_only: bool | None = None) -> "Look":
        utf8 = _terminal_is_utf8()
        if os.environ.get("NO_COLOR"):
            theme = "plain"
        elif theme not in _PALETTES:
            theme = _fitting_theme()
        return cls(
            theme, not utf8 if ascii_only is None else ascii_only, utf8 or ascii_only is False
        )

    @property
    def palette(self) -> Palette:
        return _PALETTES[self.theme]

    @property
    def has_colour(self) -> bool:
        return self.theme != "plain"

    def spell(self, text: str) -> str:
        """Text as this terminal can safely show it."""
        if not (text.isascii() and text.isprintable()):
            text = printable(text)
            if self.ascii_only:
                text = text.translate(_ASCII)
            if not self.unicode_names:
                text = text.encode("ascii", "replace").decode()
        return text


def _fitting_theme() -> str:
    if Console(force_terminal=True).color_system not in ("256", "truecolor"):
        return "terminal"
    background = os.environ.get("COLORFGBG", "").rpartition(";")[2]
    return "light" if background in ("7", "15") else "dark"


def _terminal_is_utf8() -> bool:
    if sys.platform == "win32":
        return True
    # Python trades the C locale for C.UTF-8 as it starts, but the terminal knows nothing of that.
    if sys.flags.utf8_mode and not os.environ.get("LC_ALL"):
        traded = os.environ.get("LC_CTYPE") == "C.UTF-8"
        if traded and os.environ.get("LANG") and "utf" not in os.environ["LANG"].lower():
            return False
    return locale.getencoding().lower().replace("-", "") == "utf8"
