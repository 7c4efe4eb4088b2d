"""How one card looks, and which cards read as a run. Only the server says what is legal."""

from collections.abc import Sequence
from typing import Final

from rich.style import Style

from milligan_client.ui.canvas import Box, Canvas
from milligan_client.ui.look import Look
from milligan_protocol.cards import RANKS, RED_SUITS, SUITS

# Red suits are hollow and black ones solid, so that colour is never the only difference.
PIPS: Final = {"C": "♣", "D": "♢", "H": "♡", "S": "♠"}
_UNDERLINE: Final = Style(underline=True)


def name(card: str) -> str:
    return card[0].replace("T", "10") + PIPS[card[1]]


def follows(card: str, above: str) -> bool:
    one_lower = RANKS.index(above[0]) - RANKS.index(card[0]) == 1
    return one_lower and (card[1] in RED_SUITS) != (above[1] in RED_SUITS)


def run_length(pile: Sequence[str]) -> int:
    """How many cards at the exposed end read as one run."""
    length = min(len(pile), 1)
    while length < len(pile) and follows(pile[-length], pile[-length - 1]):
        length += 1
    return length


def most_wanted(foundations: Sequence[int]) -> set[str]:
    """The cards that the lowest foundations are waiting for."""
    lowest = min(foundations)
    suits = (SUITS[number // 2] for number, height in enumerate(foundations) if height == lowest)
    return {rank + suit for rank in RANKS[lowest : lowest + 1] for suit in suits}


def narrowest(look: Look) -> int:
    return 5 if _brackets_red(look) else 3


def draw_card(canvas: Canvas, box: Box, card: str, face: Style, *, edge: bool = False) -> None:
    """`edge` rules off the card's foot, where the next one does not follow it."""
    is_red = card[1] in RED_SUITS
    ink = canvas.palette.red if is_red else canvas.palette.black
    label = name(card).rjust(min(box.width, 3))
    if box.width >= 5 and _brackets_red(canvas.look):
        label = f"({label})" if is_red else f" {label} "
    elif box.width >= 5:
        label = f" {label}"
    canvas.fill(box, face)
    canvas.put(box.x, box.y, label, ink, width=box.width)
    if box.width >= 7 and box.height >= 4:
        canvas.put(box.x, box.y + box.height // 2, PIPS[card[1]], ink, width=box.width, align="^")
        canvas.put(box.x, box.bottom - 1, f"{name(card)} ", ink, width=box.width, align=">")
    if edge and box.height == 1:
        canvas.put(box.x, box.y, label.ljust(box.width), _UNDERLINE, width=box.width)
    elif edge:
        canvas.put(box.x, box.bottom - 1, "▁" * box.width, canvas.palette.edge)


def draw_slot(canvas: Canvas, box: Box, mark: str, style: Style) -> None:
    """A place with no card on it."""
    canvas.fill(box, style)
    mark = mark if canvas.look.has_colour else f"[{mark:^3}]"
    canvas.put(box.x, box.y + (box.height - 1) // 2, mark, width=box.width, align="^")


def _brackets_red(look: Look) -> bool:
    return look.ascii_only or not look.has_colour
