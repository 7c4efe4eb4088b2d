"""The cards on the table.

A column too long for the window is folded: from the top, two cards of a run share a line. That
keeps every card in sight and every column in its place. Failing that, it goes on in a second lane.
"""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Final, NamedTuple

from rich.style import Style

from milligan_client import boards
from milligan_client.ui import cards
from milligan_client.ui.canvas import Box, Canvas
from milligan_client.ui.look import Look
from milligan_protocol.cards import COLUMNS, RANKS, SUITS
from milligan_protocol.messages import Board
from milligan_protocol.notation import FOUNDATION, PILE_LETTERS, RESERVE

STOCK: Final = FOUNDATION + 1

_STRUCK: Final = Style(strike=True)
_READABLE_PITCH: Final = 5
_WIDEST_PITCH: Final = 11
_NARROWEST_PANEL: Final = 18
_FOLDING_WIDTH: Final = (COLUMNS + 1) * len("10♡9♠ ") + 1


class Spot(NamedTuple):
    """What a click lands on: a pile, and how many cards from its exposed end, if on a card."""

    pile: int
    depth: int = 0


@dataclass(frozen=True)
class Marks:
    picked: Spot | None = None
    targets: Collection[int] = ()
    cursor: int | None = None
    slip: "Marks | None" = None
    """A losing move, shown beside the better one."""


def split(body: Box, board: Board, look: Look) -> tuple[Box, Box]:
    """Share the body between the table and the panel beside it. The cards come first."""
    folds = _folds(board, body._replace(width=body.width - _NARROWEST_PANEL))
    lanes = sum(_lanes(board, _card_rows(body), folds))
    spare = body.width - 1 - lanes * max(cards.narrowest(look) + 1, _READABLE_PITCH)
    if any(folds):
        spare = body.width - _FOLDING_WIDTH
    if spare < _NARROWEST_PANEL:  # Give up the gaps between the lanes before the panel.
        spare = body.width - 1 - lanes * _READABLE_PITCH
    panel = min(max(25, body.width // 4), 48, spare) if spare >= _NARROWEST_PANEL else 0
    table = body._replace(width=body.width - panel)
    return table, Box(table.right, body.y, panel, body.height)


def draw_table(canvas: Canvas, box: Box, board: Board, marks: Marks, *, reserve: bool) -> None:
    _Table(canvas, box, board, marks, reserve).draw()


def draw_foundations(canvas: Canvas, first: Box, pitch: int, board: Board) -> None:
    if not canvas.look.has_colour:
        first = first._replace(height=1)
    for number, rank in enumerate(board.foundations):
        box, suit = first._replace(x=first.x + number * pitch), SUITS[number // 2]
        if rank:
            cards.draw_card(canvas, box, RANKS[rank - 1] + suit, canvas.palette.free)
        else:
            cards.draw_slot(canvas, box, cards.PIPS[suit], canvas.palette.slot)


def piles_in_order(board: Board, *, reserve: bool) -> list[int]:
    """The piles that the arrow keys visit, left to right."""
    last = [STOCK] if board.rows_left else [RESERVE] if reserve else []
    return [*range(COLUMNS), *last, FOUNDATION]


def draw_panel(canvas: Canvas, panel: Box) -> Box:
    """Paint the panel's ground, and return the room inside it."""
    canvas.fill(panel, canvas.palette.panel)
    if panel.width and not canvas.palette.panel:
        for y in range(panel.y, panel.bottom):
            canvas.put(panel.x, y, "│", canvas.palette.quiet)
    return Box(panel.x + 1, panel.y + 1, panel.width - 2, panel.height - 1)


def _top_height(box: Box) -> int:
    return 4 if box.height >= 36 else 2 if box.height >= 26 else 1


def _card_rows(box: Box) -> int:
    top = _top_height(box)
    return max(box.height - top - (2 if top == 1 else 3), 1)


def _piles(board: Board) -> list[list[str]]:
    return [*board.columns, board.reserve]


def _folds(board: Board, box: Box) -> list[list[int]]:
    """For each pile, the cards that share a line with the next. None, unless all then fit."""
    rows, piles = _card_rows(box), _piles(board)
    folds = [_pairs(pile)[: max(len(pile) - rows, 0)] for pile in piles]
    fits = all(len(pile) - len(pairs) <= rows for pile, pairs in zip(piles, folds, strict=True))
    return folds if fits and box.width >= _FOLDING_WIDTH else [[] for _ in piles]


def _pairs(pile: Sequence[str]) -> list[int]:
    """The exposed card keeps a line of its own."""
    pairs: list[int] = []
    for index in range(len(pile) - 2):
        if index - 1 not in pairs and cards.follows(pile[index + 1], pile[index]):
            pairs.append(index)
    return pairs


def _lanes(board: Board, rows: int, folds: Sequence[Sequence[int]]) -> list[int]:
    lines = (len(pile) - len(pairs) for pile, pairs in zip(_piles(board), folds, strict=True))
    return [max(math.ceil(count / rows), 1) for count in lines]


def _half(line: Box, first_card: str, is_first: bool) -> Box:
    width = max(len(cards.name(first_card)), line.width // 2)
    return (
        line._replace(width=width)
        if is_first
        else Box(line.x + width, line.y, line.width - width, 1)
    )


class _Table:
    def __init__(self, canvas: Canvas, box: Box, board: Board, marks: Marks, reserve: bool) -> None:
        self.canvas, self.palette = canvas, canvas.palette
        self.box, self.board, self.marks, self.has_reserve = box, board, marks, reserve
        self.rows = _card_rows(box)
        self.top = box.bottom - self.rows
        self.folds = _folds(board, box)
        self.lanes = _lanes(board, self.rows, self.folds)
        narrowest = cards.narrowest(canvas.look)
        if sum(self.lanes) * max(narrowest, 4) > box.width - 1:
            self.lanes = [1] * len(self.lanes)  # Far below 80x24, only the exposed ends fit.
        self.pitch = min((box.width - 1) // sum(self.lanes), _WIDEST_PITCH)
        self.card_width = max(self.pitch - (2 if self.pitch >= 9 else 1), narrowest)
        if not canvas.look.has_colour:  # With no face to fill, a card is only its name.
            self.card_width = narrowest
        self.card_height = min(self.card_width // 2 + 1, 5) if canvas.look.has_colour else 1
        self.left = box.x + max((box.width - self.pitch * sum(self.lanes) + 1) // 2, 1)

    def draw(self) -> None:
        self._draw_foundations()
        x = self.left
        for number, lanes in enumerate(self.lanes):
            if number < COLUMNS or (self.has_reserve and not self.board.rows_left):
                self._draw_pile(number, x, lanes)
            else:
                self._draw_stock(x)
            x += lanes * self.pitch

    def _draw_foundations(self) -> None:
        height = _top_height(self.box) if self.canvas.look.has_colour else 1
        y = self.box.y + (_top_height(self.box) > 1)
        first = Box(self.left, y, self.card_width, height)
        draw_foundations(self.canvas, first, self.pitch, self.board)
        self._draw_label(FOUNDATION, self.left + COLUMNS * self.pitch, y + (height - 1) // 2)
        self.canvas.clickable(
            Box(self.left, y, (COLUMNS + 1) * self.pitch, height), Spot(FOUNDATION)
        )

    def _draw_stock(self, x: int) -> None:
        canvas, rows_left = self.canvas, self.board.rows_left
        if not rows_left:
            return
        box = Box(x, self.top, self.card_width, min(self.card_height, self.rows))
        self._draw_label(STOCK, x, self.top - 1)
        canvas.fill(box, self.palette.back)
        canvas.put(x, box.y + (box.height - 1) // 2, str(rows_left), width=box.width, align="^")
        caption = "row" if rows_left == 1 else "rows"
        canvas.put(x, box.bottom, caption, self.palette.quiet, width=max(box.width, 4), align="^")
        canvas.clickable(Box(x, box.y - 1, box.width, box.height + 2), Spot(STOCK))

    def _draw_label(self, pile: int, x: int, y: int) -> None:
        palette, marks = self.palette, self.marks
        letter = "d" if pile == STOCK else PILE_LETTERS[pile]
        style = palette.accent
        if marks.picked and marks.picked.pile == pile:
            style = palette.chosen
        elif pile in marks.targets:
            style = palette.target
        text = f"[{letter}]" if marks.cursor == pile else f" {letter} "
        if (slip := marks.slip) and pile in (*slip.targets, slip.picked and slip.picked.pile):
            text, style = f"x{letter} ", palette.alarm if style is palette.accent else style
        self.canvas.put(x, y, text, style, width=self.card_width, align="^")

    def _draw_pile(self, number: int, x: int, lanes: int) -> None:
        canvas, pile = self.canvas, boards.pile(self.board, number)
        canvas.clickable(Box(x, self.top - 1, lanes * self.pitch, self.rows + 1), Spot(number))
        self._draw_label(number, x, self.top - 1)
        for lane in range(1, lanes):
            more = f"»{PILE_LETTERS[number]}"
            where = x + lane * self.pitch
            canvas.put(
                where, self.top - 1, more, self.palette.quiet, width=self.card_width, align="^"
            )
        if not pile:
            box = Box(x, self.top, self.card_width, min(self.card_height, self.rows))
            cards.draw_slot(canvas, box, "", self.palette.slot)
            return
        folds = self.folds[number]
        lines = len(pile) - len(folds)
        hidden = lines - self.rows + 1 if lines > lanes * self.rows else 0
        if hidden:
            canvas.put(x, self.top, f"+{hidden}", self.palette.quiet, width=self.card_width)
        roomy = self.card_height >= 4 and 2 * (len(pile) - 1) + self.card_height <= self.rows
        step = 2 if roomy else 1
        faces = self._faces(number, pile)
        for place, index in enumerate(range(hidden, len(pile)), bool(hidden)):
            lane, row = divmod(place * step - sum(fold < index for fold in folds), self.rows)
            exposed = index == len(pile) - 1
            height = min(self.card_height, self.rows - row) if exposed else step
            box = Box(x + lane * self.pitch, self.top + row, self.card_width, height)
            if index in folds or index - 1 in folds:
                box = _half(box, pile[index] if index in folds else pile[index - 1], index in folds)
            breaks = not exposed and not cards.follows(pile[index + 1], pile[index])
            edge = not exposed and (roomy or (breaks and not self._shades_runs))
            cards.draw_card(canvas, box, pile[index], faces[index], edge=edge)
            canvas.clickable(box, Spot(number, len(pile) - index))

    @property
    def _shades_runs(self) -> bool:
        return self.palette.buried[0] != self.palette.buried[1]

    def _faces(self, number: int, pile: list[str]) -> list[Style]:
        faces: list[Style] = []
        runs = 0
        while len(faces) < len(pile):
            face = self.palette.buried[(runs - 1) % 2] if runs else self.palette.free
            faces[:0] = [face] * cards.run_length(pile[: len(pile) - len(faces)])
            runs += 1
        wanted = () if self.board.rows_left else cards.most_wanted(self.board.foundations)
        faces = [
            self.palette.wanted if card in wanted else face
            for card, face in zip(pile, faces, strict=True)
        ]
        slipped = self.marks.slip and self.marks.slip.picked
        for spot, face in (
            (slipped, self.palette.free + _STRUCK),
            (self.marks.picked, self.palette.chosen),
        ):
            if spot and spot.pile == number and spot.depth:
                faces[-spot.depth :] = [face] * min(spot.depth, len(pile))
        return faces
