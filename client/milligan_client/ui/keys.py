"""What a key does on a page, and the keys that scroll a list."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Key:
    """`names` are Textual's, or single characters. A key with a label is listed and clickable.

    The action may be asynchronous; `busy` is then shown until it is done.
    """

    names: str
    action: Callable[[], object]
    label: str = ""
    shown_as: str = ""
    busy: str = ""

    @property
    def name(self) -> str:
        return self.shown_as or self.names.split()[0]


class Scroll:
    """A cursor in a list that may be longer than its window."""

    def __init__(self) -> None:
        self.cursor = 0
        self._top = 0

    def move(self, lines: int) -> None:
        self.cursor += lines

    def keys(self, label: str = "") -> list[Key]:
        return [
            Key("down", lambda: self.move(1), label, "↕"),
            Key("up", lambda: self.move(-1)),
            Key("pagedown", lambda: self.move(10)),
            Key("pageup", lambda: self.move(-10)),
        ]

    def index(self, length: int) -> int:
        self.cursor = max(min(self.cursor, length - 1), 0)
        return self.cursor

    def around_cursor(self, length: int, height: int) -> range:
        cursor = self.index(length)
        self._top = max(min(self._top, cursor, length - height), cursor - height + 1, 0)
        return range(self._top, min(self._top + height, length))

    def from_cursor(self, length: int, height: int) -> range:
        """For text with no chosen line: the cursor is the first line shown."""
        top = self.index(length - height + 1)
        return range(top, min(top + height, length))
