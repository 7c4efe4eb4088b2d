"""The ways into a room: its link, as text and as a QR code, and its big screen."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Final

from rich.style import Style

from milligan_client.app.qr import qr_lines
from milligan_client.invitation import invite_in
from milligan_client.ui.canvas import Box, Canvas
from milligan_client.ui.keys import Key
from milligan_client.ui.page import Page
from milligan_client.ui.pages.prompt import prompt
from milligan_client.ui.room.frame import RoomFrame
from milligan_protocol.text import display_code

_INK: Final = Style.parse("#ffffff on #000000")
_LEAST_TEXT_WIDTH: Final = 28


class SharePage(Page):
    def __init__(self, room_page: RoomFrame) -> None:
        super().__init__()
        self._room_page = room_page

    def heading(self) -> Sequence[str]:
        return ("Invite", f"room {display_code(self._room_page.room.code)}")

    @property
    def _big_screen(self) -> str:
        return f"{self._room_page.visit.public}/tv/{self._room_page.room.code}"

    def draw(self, canvas: Canvas, body: Box) -> None:
        palette, page, box = canvas.palette, self._room_page, body.centred(100)
        code = [] if canvas.look.ascii_only else self._fitting_code(box)
        y = body.y + (body.height - len(code)) // 2
        for row, line in enumerate(code, y):
            canvas.put(box.x, row, line, _INK)
        x = box.x + (len(code[0]) + 2 if code else 1)
        sections = [
            ("To join", page.link, page.reach if page.invite else page.visit.reach),
            ("For a big screen", self._big_screen, "It takes no seat."),
        ]
        y = y + 1 if code else body.y + 1
        for title, link, remark in sections:
            canvas.put(x, y, title, palette.strong)
            y = canvas.paragraph(x, y + 1, box.right - x, link, palette.accent)
            y = canvas.paragraph(x, y, box.right - x, remark, palette.quiet) + 1
        if not code:
            needs = "--unicode" if canvas.look.ascii_only else "a larger window"
            canvas.put(x, y, f"The QR code needs {needs}.", palette.quiet)

    def _fitting_code(self, box: Box) -> list[str]:
        for margin in (4, 2):
            lines = qr_lines(self._room_page.link, margin=margin)
            if len(lines) <= box.height and len(lines[0]) + _LEAST_TEXT_WIDTH <= box.width:
                return lines
        return []

    def keys(self) -> Iterator[Key]:
        yield Key("c", partial(self.copy, self._room_page.link), "copy link")
        yield Key("t", partial(self.copy, self._big_screen), "copy big screen's")
        yield Key("a", self._ask_for_invite, "attach an invitation")
        yield Key("q escape i", self.close, "back")

    async def _ask_for_invite(self) -> None:
        invite = await prompt(
            self.shell,
            "Paste an invitation to this server.",
            lambda text: text.strip() and invite_in(text),
            advice="Its operator makes one with `milligan-server invite`. Leave it empty for none.",
        )
        if invite is not None:
            self._room_page.invite = invite or None
