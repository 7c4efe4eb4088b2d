"""The rules and the keys, for someone who has never heard of the game."""

from collections.abc import Iterator, Sequence

from milligan_client.app import words
from milligan_client.ui.canvas import Box, Canvas
from milligan_client.ui.page import Key, Page, Scroll

_Section = list[tuple[str, str]]


def _rules(variant: str, undo: bool) -> _Section:
    game = words.game(variant)
    reserve = (
        "Once the stock is empty, the reserve (r) holds one card or run. That goes back to a "
        "column whole, or up card by card."
    )
    undoing = "Undo stops at the latest deal." if undo else "Undo is off in this room."
    return [
        (
            "Goal",
            "Move all 104 cards, two packs, up to the eight foundations. Each starts with an ace "
            "and goes up by suit to the king.",
        ),
        (
            "Columns",
            "A column's last card can go on a card of the other colour that is one rank higher: "
            "9♡ on 10♠. Cards in that order are a run, and move together.",
        ),
        ("Spaces", f"An empty column takes {game.empty_column}."),
        (
            "Stock",
            "Out of good moves? Deal (d): a new card lands on every column. There are twelve "
            f"rows. {undoing}",
        ),
        ("Reserve", reserve if game.shows_reserve else "This game has none."),
        (
            "Race",
            "Everyone has the same cards. Most cards up wins, and the quicker breaks a tie. "
            "Getting all 104 up is hard: 30 is a fair score.",
        ),
        ("To move", "Press a column's number, then its target: 3 5, or 3 f to go up."),
    ]


def _keys(variant: str, red_cards: str) -> _Section:
    reserve = [("3 r", "Move to the reserve; r 5 brings it back")]
    return [
        ("3 5", "Move from column 3 to 5; the number of cards is worked out"),
        ("3 f", "Move up to a foundation"),
        *(reserve if words.game(variant).shows_reserve else []),
        ("3 3", "Send to the best place there is"),
        ("- +", "Before the target: change how many cards go to an empty place"),
        ("d", "Deal a row; with cards picked it only puts them down, as esc does"),
        ("u", "Undo"),
        ("a", "Switch auto-play, which sends up cards that are surely not needed"),
        ("h", "Hint, in practice"),
        ("arrows", "Choose a pile, and press enter or space; up and down set the count"),
        ("mouse", "Click or drag a card to its target; double-click for the best place"),
        ("tab", "Watch a rival, once your own run is over"),
        ("e", "End the race for everyone, as the host"),
        ("q", "Resign, after asking; ctrl+c quits and keeps your seat"),
        ("", ""),
        ("Colours", f"{red_cards} A column's last run is the brightest."),
        ("»6", "Column 6 is too long for the window, and goes on here."),
    ]


class HelpPage(Page):
    def __init__(self, variant: str, *, undo: bool = True) -> None:
        super().__init__()
        self._variant, self._undo = variant, undo
        self._on_keys = False
        self._all_shown = False
        self._scroll = Scroll()

    def heading(self) -> Sequence[str]:
        return ("How to play", words.game(self._variant).title)

    def draw(self, canvas: Canvas, body: Box) -> None:
        box, look = body.centred(90), canvas.look
        plain = look.ascii_only or not look.has_colour
        red_cards = "Red cards are in brackets." if plain else "Red suits are hollow (♡ ♢)."
        rules = list(_lines(canvas, _rules(self._variant, self._undo), box.width, spaced=True))
        keys = list(_lines(canvas, _keys(self._variant, red_cards), box.width, spaced=False))
        self._all_shown = len(rules) + len(keys) + 2 <= body.height
        if len(rules) > body.height:
            rules = list(_lines(canvas, _rules(self._variant, self._undo), box.width, spaced=False))
        lines = [*rules, ("", ""), *keys] if self._all_shown else keys if self._on_keys else rules
        top = body.y + (len(lines) < body.height)
        for y, index in enumerate(self._scroll.from_cursor(len(lines), body.height), top):
            term, text = lines[index]
            canvas.put(box.x, y, term, canvas.palette.accent)
            canvas.put(box.x + 9, y, text)

    def keys(self) -> Iterator[Key]:
        if not self._all_shown:
            label = "the rules" if self._on_keys else "all the keys"
            yield Key("space tab left right", self._turn, label)
        yield from self._scroll.keys()
        yield Key("escape q ? enter", self.close, "back", "esc")

    def scrolled(self, lines: int) -> None:
        self._scroll.move(lines)

    def _turn(self) -> None:
        self._on_keys, self._scroll.cursor = not self._on_keys, 0


def _lines(
    canvas: Canvas, section: _Section, width: int, *, spaced: bool
) -> Iterator[tuple[str, str]]:
    for number, (term, text) in enumerate(section):
        if spaced and number:
            yield "", ""
        for index, line in enumerate(canvas.wrap(text, width - 9)):
            yield "" if index else term, line
