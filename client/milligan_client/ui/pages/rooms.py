"""The rooms that anyone may join or watch."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Final

from milligan_client.app import reports, words
from milligan_client.app.user import Visit
from milligan_client.ui.canvas import Box, Canvas
from milligan_client.ui.page import Key, Note, Page, Scroll
from milligan_protocol.messages import ListedRoom, Rooms
from milligan_protocol.text import display_code
from milligan_protocol.vocabulary import Phase, RoomKind

_PHASES: Final[dict[str, str]] = {Phase.LOBBY: "waiting", Phase.COUNTDOWN: "starting"}


class RoomsPage(Page):
    TICK_SECONDS = 3

    def __init__(self, visit: Visit, listing: Rooms, note: Note | None = None) -> None:
        super().__init__()
        self.chosen: ListedRoom | None = None
        self.to_watch = False
        self._visit, self._listing, self._standing_note = visit, listing, note
        self._scroll = Scroll()

    def heading(self) -> Sequence[str]:
        return ("Open rooms", self._visit.server_name)

    def corner(self) -> Note:
        return Note(f"{self._listing.online:,} online")

    def status(self) -> Note | None:
        return self._standing_note or (None if self._listing.rooms else Note(self._visit.elsewhere))

    def tick(self) -> None:
        if self.is_active and self._visit.client.online:
            self.attempt(self._read_again)

    def draw(self, canvas: Canvas, body: Box) -> None:
        palette, box, rooms = canvas.palette, body.centred(76), self._listing.rooms
        if not rooms:
            advice = "No room is open now. Try a quick match, or host one and list it."
            canvas.put(0, body.height // 2, advice, align="^")
            return
        headings, *lines = reports.table(
            "<<<><", [("Room", "Game", "Kind", "Players", "Now"), *map(_row, rooms)], box.width - 1
        )
        canvas.put(box.x + 1, body.y + 1, headings, palette.quiet)
        for y, index in enumerate(
            self._scroll.around_cursor(len(rooms), body.height - 2), body.y + 2
        ):
            area = Box(box.x, y, box.width, 1)
            if index == self._scroll.cursor:
                canvas.fill(area, palette.chosen)
            canvas.put(box.x + 1, y, lines[index])
            canvas.clickable(area, partial(self._scroll.move, index - self._scroll.cursor))

    def keys(self) -> Iterator[Key]:
        if room := self._at_cursor():
            yield from self._scroll.keys("choose")
            if room.joinable:
                yield Key("enter j", partial(self._choose, room, to_watch=False), "join")
            yield Key("w enter", partial(self._choose, room, to_watch=True), "watch")
        yield Key("q escape", self.close, "back")

    def scrolled(self, lines: int) -> None:
        self._scroll.move(lines)

    def _at_cursor(self) -> ListedRoom | None:
        rooms = self._listing.rooms
        return rooms[self._scroll.index(len(rooms))] if rooms else None

    def _choose(self, room: ListedRoom, *, to_watch: bool) -> None:
        self.chosen, self.to_watch = room, to_watch
        self.close()

    async def _read_again(self) -> None:
        """The cursor stays with its room, wherever that moves."""
        listing = await self._visit.client.rooms()
        room, codes = self._at_cursor(), [each.code for each in listing.rooms]
        if room and room.code in codes:
            self._scroll.cursor = codes.index(room.code)
        self._listing = listing


def _row(room: ListedRoom) -> tuple[object, ...]:
    return (
        display_code(room.code),
        words.title(room.variant, room.format, room.length),
        "quick" if room.kind == RoomKind.QUICK else "hosted",
        room.players,
        _PHASES.get(room.phase, room.phase) + ("" if room.joinable else ", no seat"),
    )
