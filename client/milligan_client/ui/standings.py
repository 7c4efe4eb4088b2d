"""The race beside the board: who is where, as bars."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Final

from milligan_client.app import words
from milligan_client.ui.canvas import Box, Canvas
from milligan_protocol.cards import CARDS_IN_PLAY
from milligan_protocol.messages import Player
from milligan_protocol.vocabulary import PlayerKind, Status

_EIGHTHS: Final = " ▏▎▍▌▋▊▉"
_ROOMY: Final = 40
_SPELLS_OFFLINE: Final = 20


def ranked(players: Sequence[Player]) -> list[tuple[int | None, Player]]:
    """Best first, with places. Ghosts run in the order but take no place; late arrivals end it."""
    order = sorted(players, key=lambda each: (each.status == Status.WAITING, -each.score, each.ms))
    marks = [(each.score, each.ms) for each in order if _competes(each)]
    return [
        (marks.index((each.score, each.ms)) + 1 if _competes(each) else None, each)
        for each in order
    ]


def scale(players: Sequence[Player]) -> int:
    """The count at a bar's far end: a little past the leader, so that small gaps show."""
    best = max((max(each.score, each.foundation) for each in players), default=0)
    return min(8 * math.ceil((best + 1) / 8), CARDS_IN_PLAY)


def draw_bar(canvas: Canvas, box: Box, fraction: float, *, mine: bool) -> None:
    palette = canvas.palette
    full, rest = divmod(round(8 * box.width * min(max(fraction, 0), 1)), 8)
    bar = "█" * full + (_EIGHTHS[rest].strip() if not canvas.look.ascii_only else "")
    track = "." if canvas.look.ascii_only else "·"
    end = canvas.put(box.x, box.y, bar, palette.accent if mine else palette.good)
    canvas.put(end, box.y, track * (box.right - end), palette.quiet)


def draw_standings(
    canvas: Canvas,
    box: Box,
    players: Sequence[Player],
    *,
    me: str,
    watched: str | None = None,
    on_click: Callable[[str], object] | None = None,
) -> int:
    """As many as fit, always with `me` and `watched` among them. Returns the row below."""
    rows, top = ranked(players), scale(players)
    reach = f"bars to {top}" if box.width >= 21 else f"to {top}"
    canvas.put(box.x, box.y, reach, canvas.palette.quiet, width=box.width, align=">")
    canvas.put(box.x, box.y, "Cards up", canvas.palette.strong)
    space = box.height - 1
    step = 3 if 3 * len(rows) <= space else 2
    fit = len(rows) if step * len(rows) <= space else (space - 1) // step
    pinned = [row for row in rows if row[1].id in (me, watched)]
    others = [row for row in rows if row not in pinned][: max(fit - len(pinned), 0)]
    y = box.y + (2 if step == 3 else 1)
    for place, player in (row for row in rows if row in pinned or row in others):
        entry = Box(box.x, y, box.width, 2)
        _draw_entry(canvas, entry, place, player, top, player.id == me, player.id == watched)
        if on_click:
            canvas.clickable(entry, partial(on_click, player.id))
        y += step
    if unseen := len(rows) - len(pinned) - len(others):
        canvas.put(box.x, y, f"and {unseen} more", canvas.palette.quiet, width=box.width, align=">")
        y += 1
    return y


def _draw_entry(
    canvas: Canvas, box: Box, place: int | None, player: Player, top: int, mine: bool, watched: bool
) -> None:
    palette = canvas.palette
    style = palette.chosen if watched else palette.accent if mine else palette.strong
    canvas.put(
        box.x,
        box.y,
        str(place) if place and player.score else "",
        palette.quiet,
        width=2,
        align=">",
    )
    x, width = box.x + 3, box.width - 3
    if player.kind == PlayerKind.HUMAN:
        absent = "offline" if width >= _SPELLS_OFFLINE else "off"
        note = "you" if mine else "" if player.online else absent
    else:
        named_so = player.kind in player.label and canvas.measure(player.label) <= width - 4
        note = "" if named_so else player.kind
    end = canvas.put(x, box.y, player.label, style, width=width - 4 - bool(note) - len(note))
    canvas.put(end + 1, box.y, note, palette.alarm if note.startswith("off") else palette.quiet)
    if player.status == Status.WAITING:
        canvas.put(x, box.y + 1, "waits for the next", palette.quiet, width=width)
        return
    canvas.put(x, box.y, str(player.foundation), palette.strong, width=width, align=">")
    state = _state(player, roomy=width >= _ROOMY)
    bar = Box(x, box.y + 1, width - (18 if width >= _ROOMY else 9), 1)
    draw_bar(canvas, bar, player.foundation / top, mine=mine)
    canvas.put(bar.right, box.y + 1, state, palette.quiet, width=width - bar.width, align=">")


def _state(player: Player, *, roomy: bool) -> str:
    rows = words.count(player.rows_left, "row")
    if player.status == Status.PLAYING:
        return f"{rows} left" if roomy else rows
    status = "time up" if player.status == Status.TIMED_OUT else words.status(player.status)
    if roomy and player.status == Status.WON:
        return f"won in {words.clock(player.ms)}"
    return f"{status}, {rows}" if roomy and player.rows_left else status


def _competes(player: Player) -> bool:
    return player.kind != PlayerKind.GHOST and player.status != Status.WAITING
