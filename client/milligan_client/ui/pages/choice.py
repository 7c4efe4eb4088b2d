"""A list to choose from, by letter, by arrows or by mouse."""

from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Final, NamedTuple

from milligan_client.ui import cards
from milligan_client.ui.canvas import Box, Canvas
from milligan_client.ui.keys import Key
from milligan_client.ui.page import Note, Page, Shell

_REFRESH_SECONDS: Final = 30
_KEYS: Final = "123456789abcdefghijklmnoprstuvwxyz"


class Choice(NamedTuple):
    key: str
    title: str
    detail: str = ""
    leads: bool = False
    """It stands apart at the top, with its detail on a line of its own."""
    listed: bool = True
    """Otherwise only its key is there."""


async def choose(
    shell: Shell,
    heading: Sequence[str],
    intro: str,
    choices: Sequence[Choice],
    cursor: str | None = None,
    note: Note | None = None,
    *,
    banner: bool = False,
    refresh: Callable[[], Awaitable[Sequence[Choice]]] | None = None,
) -> str | None:
    """The key of what was chosen, or `None`. `cursor` is the key to begin at.

    `refresh` brings newer choices, while these are already on show.
    """
    page = _ChoicePage(heading, intro, note, banner, refresh)
    page.offer(choices, cursor)
    return (await shell.show(page)).chosen


async def pick(shell: Shell, title: str, intro: str, options: Mapping[str, str]) -> str | None:
    """Ask for one of `options`, which maps values to what is shown for them."""
    values = dict(zip(_KEYS, options, strict=False))
    choices = [Choice(key, options[value]) for key, value in values.items()]
    return values.get(await choose(shell, [title], intro, choices) or "")


class _ChoicePage(Page):
    def __init__(
        self,
        heading: Sequence[str],
        intro: str,
        note: Note | None,
        banner: bool,
        refresh: Callable[[], Awaitable[Sequence[Choice]]] | None,
    ) -> None:
        super().__init__()
        self.chosen: str | None = None
        self._heading, self._intro, self._refresh = heading, intro, refresh
        self._standing_note, self._banner = note, banner

    def offer(self, choices: Sequence[Choice], cursor: str | None) -> None:
        self._all, self._choices = choices, [each for each in choices if each.listed]
        self.scroll.cursor = next((n for n, e in enumerate(self._choices) if e.key == cursor), 0)

    def on_mount(self) -> None:
        if self._refresh:
            self.run(self._renew)
            self.set_interval(_REFRESH_SECONDS, partial(self.run, self._renew))

    async def _renew(self) -> None:
        assert self._refresh
        choices, at = await self._refresh(), self.scroll.index(len(self._choices))
        self.offer(choices, self._choices[at].key if at else None)

    def heading(self) -> Sequence[str]:
        return self._heading

    def status(self) -> Note | None:
        return self._standing_note

    def draw(self, canvas: Canvas, body: Box) -> None:
        palette, box = canvas.palette, body.centred(76)
        leading = sum(each.leads for each in self._choices)
        extra = leading + bool(leading)
        needed = len(self._choices) + extra + 2
        banner = 0
        if self._banner and body.height >= needed + 3:
            banner = 7 if body.height >= needed + 9 else 5 if body.height >= needed + 5 else 3
        y = body.y + max((body.height - needed - banner) // 2, 0)
        if banner:
            _draw_banner(canvas, Box(box.x, y + 1, box.width, banner - 2))
        y = canvas.paragraph(box.x + 2, y + banner, box.width - 2, self._intro, palette.quiet) + 1
        titles = min(max(canvas.measure(choice.title) for choice in self._choices[leading:]), 40)
        for index in self.scroll.around_cursor(len(self._choices), max(body.bottom - y - extra, 1)):
            choice, row = self._choices[index], Box(box.x, y, box.width, 1)
            if choice.leads:
                row = row._replace(height=2)
            here = index == self.scroll.cursor
            if here:
                canvas.fill(row, palette.chosen)
            canvas.put(box.x + 2, y, choice.key, None if here else palette.accent)
            canvas.put(
                box.x + 5,
                y,
                choice.title,
                None if here else palette.strong,
                width=box.width - 5 if choice.leads else titles,
            )
            x, y = (box.x + 5, y + 1) if choice.leads else (box.x + 8 + titles, y)
            canvas.put(x, y, choice.detail, None if here else palette.quiet, width=box.right - x)
            canvas.clickable(row, partial(self._choose, choice))
            y += 1 + (index == leading - 1)

    def keys(self) -> Iterator[Key]:
        yield from self.scroll.keys("choose")
        here = self._choices[self.scroll.index(len(self._choices))]
        yield Key("enter", partial(self._choose, here), "go")
        yield from (Key(each.key, partial(self._choose, each)) for each in self._all)
        yield Key("q escape", self.close, "quit" if self._banner else "back")

    def _choose(self, choice: Choice) -> None:
        if self.chosen is None:
            self.chosen = choice.key
            self.close()


def _draw_banner(canvas: Canvas, box: Box) -> None:
    """The game's name, dealt as a row of cards."""
    palette = canvas.palette
    width = min(7 if box.height >= 5 else 5, box.width // 8 - 1)
    x = box.x + (box.width - 8 * (width + 1) + 1) // 2
    for letter, suit in zip("MILLIGAN", "SHCDSHCD", strict=True):
        card, ink = Box(x, box.y, width, box.height), palette.red if suit in "DH" else palette.black
        canvas.fill(card, palette.free if canvas.look.has_colour else palette.back)
        canvas.put(x, box.y + box.height // 2, letter, ink, width=width, align="^")
        if box.height >= 3 and not canvas.look.ascii_only:
            canvas.put(x, box.y, cards.PIPS[suit], ink)
            canvas.put(card.right - 1, card.bottom - 1, cards.PIPS[suit], ink)
        x += width + 1
