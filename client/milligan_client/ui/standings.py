"""The race beside the board: who is where, as bars."""

import math
from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Final, NamedTuple

from milligan_client.app import words
from milligan_client.ui.canvas import Box, Canvas
from milligan_protocol.cards import CARDS_IN_PLAY
from milligan_protocol.messages import Player
from milligan_protocol.vocabulary import PlayerKind, Status

_EIGHTHS: Final = " ▏▎▍▌▋▊▉"
_ROOMY: Final = 40
_SPELLS_OFFLINE: Final = 20


class _Marks(NamedTuple):
    mine: bool
    watched: bool
    gone: bool


def scale(players: Sequence[Player]) -> int:
    """The count at a bar's far end: a little past the leader, so that small gaps show."""
    best = max((each.score for each in players), default=0)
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
    sprint: bool = False,
    gone: Collection[str] = (),
    watched: str | None = None,
    on_click: Callable[[str], object] | None = None,
) -> int:
    """Everyone if they fit, without bars if need be. Returns the row below.

    `gone` holds the ids of those who have left. A sprint's bars end at the finishing line.
    """
    rows = sorted(players, key=lambda each: (each.status == Status.WAITING, each.place or math.inf))
    space = box.height - 1
    top = CARDS_IN_PLAY if sprint else scale(players)
    title, rest = (f"First to {top}", "") if sprint else ("Cards up", f", of {CARDS_IN_PLAY}")
    end = canvas.put(box.x, box.y, title, canvas.palette.strong)
    canvas.put(end, box.y, rest, canvas.palette.quiet, width=box.right - end)
    step = next((step for step in (3, 2, 1) if step * len(rows) <= space), 2)
    fit = len(rows) if step * len(rows) <= space else (space - 1) // step
    shown = _worth_showing(rows, fit, pinned=(me, watched))
    y = box.y + (2 if step == 3 else 1)
    for player in (each for each in rows if each.id in shown):
        entry = Box(box.x, y, box.width, min(step, 2))
        marks = _Marks(player.id == me, player.id == watched, player.id in gone)
        _draw_name(canvas, entry, player, marks)
        if entry.height > 1:
            line = Box(entry.x + 3, y + 1, entry.width - 3, 1)
            _draw_progress(canvas, line, player, top, mine=marks.mine, sprint=sprint)
        if on_click:
            canvas.clickable(entry, partial(on_click, player.id))
        y += step
    if unseen := len(rows) - len(shown):
        canvas.put(box.x, y, f"and {unseen} more", canvas.palette.quiet, width=box.width, align=">")
        y += 1
    return y


def _worth_showing(
    best_first: Sequence[Player], fit: int, *, pinned: Collection[str | None]
) -> set[str]:
    """The pinned always; then the leader, the people still racing, and the best of the rest."""

    def rank(player: Player) -> tuple[bool, ...]:
        awaited = _is_racing(player) and player.kind == PlayerKind.HUMAN
        return player.id not in pinned, player is not best_first[0], not awaited

    order = sorted(best_first, key=rank)
    return {each.id for index, each in enumerate(order) if index < fit or each.id in pinned}


def _draw_name(canvas: Canvas, box: Box, player: Player, marks: _Marks) -> None:
    palette, (mine, watched, gone) = canvas.palette, marks
    style = palette.chosen if watched else palette.accent if mine else palette.strong
    canvas.put(box.x, box.y, str(player.place or ""), palette.quiet, width=2, align=">")
    x, width = box.x + 3, box.width - 3
    if player.kind == PlayerKind.HUMAN:
        absent = "offline" if width >= _SPELLS_OFFLINE else "off"
        note = "you" if mine else "left" if gone else "" if player.online else absent
    else:
        named_so = player.kind in player.label.split() and canvas.measure(player.label) <= width - 4
        note = "" if named_so else player.kind
    if box.height == 1 and not _is_racing(player):  # There is no second line to say so on.
        style = style if mine or watched else palette.quiet
        if not (mine or gone) and player.kind == PlayerKind.HUMAN:
            note = "done" if player.ended else "next"
    end = canvas.put(x, box.y, player.label, style, width=width - 4 - bool(note) - len(note))
    canvas.put(end + 1, box.y, note, palette.alarm if note.startswith("off") else palette.quiet)
    if player.status != Status.WAITING:
        canvas.put(x, box.y, str(player.score), palette.strong, width=width, align=">")


def _draw_progress(
    canvas: Canvas, box: Box, player: Player, top: int, *, mine: bool, sprint: bool
) -> None:
    quiet = canvas.palette.quiet
    if player.status == Status.WAITING:
        canvas.put(box.x, box.y, "waits for the next", quiet, width=box.width)
        return
    roomy = box.width >= _ROOMY
    state = _state(player, roomy=roomy or sprint, sprint=sprint)
    bar = box if sprint else box._replace(width=box.width - (18 if roomy else 9))
    # A word goes over the empty end of a sprint's track. A bar that it would cut is left out.
    if not state or bar.width * player.score / top < box.width - len(state) - 1 or not sprint:
        draw_bar(canvas, bar, player.score / top, mine=mine)
    if state:
        style = canvas.palette.good if player.status == Status.WON else quiet
        canvas.put(box.x, box.y, f" {state}", style, width=box.width, align=">")


def _state(player: Player, *, roomy: bool, sprint: bool) -> str:
    rows = words.count(player.rows_left, "row")
    if player.status == Status.PLAYING and player.foundation < player.score:
        return f"now {player.foundation}"  # Undo does not lower the score.
    if player.status == Status.PLAYING and sprint:
        return ""
    if player.status == Status.PLAYING:
        return f"{rows} left" if roomy else rows
    if player.status == Status.WON:
        return f"{'cleared ' * roomy}in {words.clock(player.ms)}"
    # The clock, the host and idleness all end a run as `timed_out`.
    status = "ended" if player.status == Status.TIMED_OUT else words.status(player.status)
    return f"{status}, {rows}" if roomy and player.rows_left else status


def _is_racing(player: Player) -> bool:
    return not player.ended and player.status != Status.WAITING
