"""Foundation counts against the clock, and a rating from race to race."""

import math
from collections.abc import Callable, Sequence
from typing import Final

from rich.style import Style

from milligan_client.app import words
from milligan_client.app.replays import Run
from milligan_client.ui.canvas import Box, Canvas
from milligan_protocol.messages import RatedRace

_LIGHT: Final = "─│╯╭╮╰"
_HEAVY: Final = "━┃┛┏┓┗"
_LEVELS: Final = "▁▂▃▄▅▆▇█"
_ASCII_LEVELS: Final = "_.,-~=*#"


def line_style(canvas: Canvas, index: int, chosen: int) -> Style:
    lines = canvas.palette.lines
    return canvas.palette.accent if index == chosen else lines[index % len(lines)]


def draw_chart(canvas: Canvas, box: Box, runs: Sequence[Run], chosen: int, now: int) -> None:
    """Everyone's count over the whole race, the chosen run in a heavier line on top."""
    quiet = canvas.palette.quiet
    end, floor, top = _extent(runs)
    names = min(4 + max(canvas.measure(run.player.name) for run in runs), box.width // 4)
    plot = Box(box.x + 4, box.y, box.width - 5 - names, box.height - 2)
    if plot.width < 8 or plot.height < 3:
        return
    row_of = _draw_axes(canvas, plot, floor, top)
    canvas.put(plot.x, plot.bottom + 1, "0:00", quiet)
    canvas.put(plot.x, plot.bottom + 1, words.clock(end), quiet, width=plot.width, align=">")
    cursor = plot.x + round(min(now / end, 1) * (plot.width - 1))
    for y in range(plot.y, plot.bottom):
        canvas.put(cursor, y, "·", quiet)
    canvas.put(cursor, plot.bottom, "^", canvas.palette.accent)

    # The best are drawn last but one, so that they show where lines overlap.
    order = [index for index in reversed(range(len(runs))) if index != chosen] + [chosen]
    for index in order:
        times = (end * column / (plot.width - 1) for column in range(plot.width))
        rows = [row_of(runs[index].count_at(ms)) for ms in times]
        strokes = _HEAVY if index == chosen else _LIGHT
        _draw_steps(canvas, plot.x, rows, strokes, line_style(canvas, index, chosen))
    named = sorted(order[-plot.height :], key=lambda index: runs[index].counts[-1])
    y = plot.bottom
    for place, index in enumerate(named):
        run = runs[index]
        y = max(min(row_of(run.counts[-1]), y - 1), plot.y + len(named) - 1 - place)
        label, style = f"{run.counts[-1]} {run.player.name}", line_style(canvas, index, chosen)
        canvas.put(plot.right + 1, y, label, style, width=names)


def draw_ratings(canvas: Canvas, box: Box, races: Sequence[RatedRace]) -> int:
    """A rating from race to race, in the upper half of the box. Returns the row below."""
    values = [races[0].rating - races[0].change, *(race.rating for race in races)]
    plot = Box(box.x + 5, box.y, box.width - 5, max(box.height // 2 - 1, 3))
    row_of = _draw_axes(canvas, plot, min(values), max(*values, min(values) + 1))
    rows = [row_of(values[round(len(races) * x / (plot.width - 1))]) for x in range(plot.width)]
    _draw_steps(canvas, plot.x, rows, _HEAVY, canvas.palette.accent)
    since = f"{words.count(len(races), 'race')} since {words.local_time(races[0].at, '%d %b %Y')}"
    canvas.put(plot.x, plot.bottom + 1, since, canvas.palette.quiet)
    return plot.bottom + 2


def sparklines(canvas: Canvas, runs: Sequence[Run], width: int) -> list[str]:
    """Each run's count over the race in one line of text, all to the same scale."""
    end, floor, top = _extent(runs)
    levels = _ASCII_LEVELS if canvas.look.ascii_only else _LEVELS
    times = [end * column / max(width - 1, 1) for column in range(width)]
    return [
        "".join(levels[7 * (run.count_at(ms) - floor) // (top - floor)] for ms in times)
        for run in runs
    ]


def _extent(runs: Sequence[Run]) -> tuple[int, int, int]:
    """The last moment, and the counts at the foot and the top. A sprint starts above 0."""
    floor, best = runs[0].counts[0], max(max(run.counts) for run in runs)
    return max(1, *(run.times[-1] for run in runs)), floor, 8 * math.ceil(max(best, floor + 1) / 8)


def _draw_axes(canvas: Canvas, plot: Box, floor: int, top: int) -> Callable[[int], int]:
    """Returns the way from a value to its row."""

    def row_of(value: int) -> int:
        return plot.bottom - 1 - round((value - floor) / (top - floor) * (plot.height - 1))

    quiet = canvas.palette.quiet
    for y in range(plot.y, plot.bottom):
        canvas.put(plot.x - 1, y, "│", quiet)
    for value in (floor, (floor + top) // 2, top):
        canvas.put(plot.x - 1 - len(str(value)), row_of(value), f"{value}┤", quiet)
    canvas.put(plot.x - 1, plot.bottom, "└" + "─" * plot.width, quiet)
    return row_of


def _draw_steps(canvas: Canvas, left: int, rows: list[int], strokes: str, style: Style) -> None:
    flat, upright, rise_foot, rise_head, fall_head, fall_foot = tuple(strokes)
    for x, (before, row) in enumerate(zip([rows[0], *rows], rows, strict=False), left):
        for y in range(min(before, row) + 1, max(before, row)):
            canvas.put(x, y, upright, style)
        if row == before:
            canvas.put(x, row, flat, style)
        else:
            canvas.put(x, before, rise_foot if row < before else fall_head, style)
            canvas.put(x, row, rise_head if row < before else fall_foot, style)
