"""The rules and the keys, for someone who has never heard of the game."""

from collections.abc import Iterator, Sequence
from typing import Final

from milligan_client.app import words
from milligan_client.ui.canvas import Box, Canvas
from milligan_client.ui.keys import Key
from milligan_client.ui.page import Page
from milligan_protocol.vocabulary import RaceFormat

_Section = list[tuple[str, str]]
_NO_UNDO: Final = "Undo is off in this room."


def _rules(variant: str, sprint: bool, undo: bool) -> _Section:
    game = words.game(variant)
    reserve = (
        f"{'The' if sprint else 'Once the stock is empty, the'} reserve (r) holds one card or run. "
        "That goes back to a column whole, or up card by card."
    )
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
        ("Reserve", reserve if game.shows_reserve else "This game has none."),
        *(_sprint(undo) if sprint else _classic(undo)),
        (
            "Colours",
            "A run shares one shade; a new shade or a line is a break. "
            "Tinted cards are the ones that the lowest foundations need next.",
        ),
        ("To move", "Press a column's number, then its target: 3 5, or 3 f to go up."),
    ]


def _classic(undo: bool) -> _Section:
    undoing = "Undo stops at the latest deal." if undo else _NO_UNDO
    return [
        (
            "Stock",
            "Out of good moves? Deal (d): a new card lands on every column. There are twelve "
            f"rows. {undoing}",
        ),
        (
            "Race",
            "Everyone has the same cards. Most cards up wins, and the quicker breaks a tie. "
            "Getting all 104 up is hard: 30 is a fair score.",
        ),
    ]


def _sprint(undo: bool) -> _Section:
    ways_out = (
        "Undo (u), or go back to the start (z); your best count stands." if undo else _NO_UNDO
    )
    return [
        (
            "Sprint",
            "Everyone starts from the same position, late in a game, with every card showing. "
            "First to 104 wins; failing that, most cards up.",
        ),
        (
            "Stuck?",
            f"At a dead end no more cards can go up; a full reserve is a common cause. {ways_out}",
        ),
    ]


def _keys(variant: str, sprint: bool, red_cards: str) -> _Section:
    reserve = [("3 r", "Move to the reserve; r 5 brings it back")]
    return [
        ("3 5", "Move from column 3 to 5; the number of cards is worked out"),
        ("3 f", "Move up to a foundation"),
        *(reserve if words.game(variant).shows_reserve else []),
        ("3 3", "Send to the best place there is"),
        ("- +", "Before the target: change how many cards go to an empty place"),
        ("z", "Go back to the start, after asking")
        if sprint
        else ("d", "Deal a row; with cards picked it only puts them down, as esc does"),
        ("u", "Undo"),
        ("a", "Switch auto-play, which sends up cards that are surely not needed"),
        ("h b k", "In practice: a hint; back to where you could win; the coach on or off"),
        ("arrows", "Choose a pile, and press enter or space; up and down set the count"),
        ("mouse", "Click or drag a card to its target; double-click for the best place"),
        ("tab", "Watch a rival, once your own run is over"),
        ("F2-F7", "React, in a room that has talk; F8 mutes whoever was last heard"),
        ("m, p", "Talk; see who is in the room, and as the host remove someone"),
        ("e", "End the race for everyone, as the host"),
        ("q", "Resign, after asking; ctrl+c quits and keeps your seat"),
        ("Colours", red_cards),
        ("Q♡J♠", "A long column is folded: two cards of a run share a line."),
        ("»6", "Column 6 is too long even so, and goes on here."),
    ]


class HelpPage(Page):
    def __init__(self, variant: str, race_format: str, *, undo: bool = True) -> None:
        super().__init__()
        self._variant, self._format, self._undo = variant, race_format, undo
        self._on_keys = False
        self._all_shown = False

    def heading(self) -> Sequence[str]:
        return ("How to play", words.title(self._variant, self._format))

    def draw(self, canvas: Canvas, body: Box) -> None:
        box, look = body.centred(90), canvas.look
        plain = look.ascii_only or not look.has_colour
        red_cards = "Red cards are in brackets." if plain else "Red suits are hollow (♡ ♢)."
        sprint = self._format == RaceFormat.SPRINT
        section = _rules(self._variant, sprint, self._undo)
        rules = list(_lines(canvas, section, box.width, spaced=True))
        keys = list(
            _lines(canvas, _keys(self._variant, sprint, red_cards), box.width, spaced=False)
        )
        self._all_shown = len(rules) + len(keys) + 2 <= body.height
        if len(rules) > body.height:
            rules = list(_lines(canvas, section, box.width, spaced=False))
        lines = [*rules, ("", ""), *keys] if self._all_shown else keys if self._on_keys else rules
        top = body.y + (len(lines) < body.height)
        for y, index in enumerate(self.scroll.from_cursor(len(lines), body.height), top):
            term, text = lines[index]
            canvas.put(box.x, y, term, canvas.palette.accent)
            canvas.put(box.x + 9, y, text)

    def keys(self) -> Iterator[Key]:
        if not self._all_shown:
            label = "the rules" if self._on_keys else "all the keys"
            yield Key("space tab left right", self._turn, label)
        yield from self.scroll.keys()
        yield Key("escape q ? enter", self.close, "back", "esc")

    def _turn(self) -> None:
        self._on_keys, self.scroll.cursor = not self._on_keys, 0


def _lines(
    canvas: Canvas, section: _Section, width: int, *, spaced: bool
) -> Iterator[tuple[str, str]]:
    for number, (term, text) in enumerate(section):
        if spaced and number:
            yield "", ""
        for index, line in enumerate(canvas.wrap(text, width - 9)):
            yield "" if index else term, line
