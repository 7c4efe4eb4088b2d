"""Tables and summaries as plain lines, for a screen or for standard output."""

import itertools
import math
import re
from collections.abc import Sequence
from typing import Final

from rich.cells import cell_len, set_cell_size

from milligan_client.app import words
from milligan_protocol.cards import CARDS_IN_PLAY
from milligan_protocol.messages import (
    DailyInfo,
    Entry,
    Leaderboard,
    NightTable,
    Stats,
    VariantStats,
)
from milligan_protocol.names import labels
from milligan_protocol.text import exact_clock, printable
from milligan_protocol.vocabulary import Length, Period, RaceFormat

_WIDEST_CELL: Final = 28
_NARROWEST_NAME: Final = 14
_NIGHT_WITHOUT_ROUNDS: Final = 32
_MARK: Final = re.compile(r"( #[0-9]{1,3})?( bot| ghost)?$")
TOTALS_KEY: Final = "Mean loss: cards up when not cleared. Streak: clearances in a row, now/best."


def table(alignment: str, rows: Sequence[Sequence[object]], width: int | None = None) -> list[str]:
    """Line up rows, the first being the headings. `alignment` has a `<` or `>` for each column.

    To fit a `width`, the widest column gives way.
    """
    cells = [[printable(str(cell)) for cell in row] for row in rows]
    widths = [min(max(map(cell_len, column)), _WIDEST_CELL) for column in zip(*cells, strict=True)]
    if width is not None and (excess := sum(widths) + 2 * (len(widths) - 1) - width) > 0:
        widest = widths.index(max(widths))
        widths[widest] = max(widths[widest] - excess, min(widths[widest], _NARROWEST_NAME))

    def padded(cell: str, width: int, side: str) -> str:
        cell = clipped(cell, width)
        gap = " " * (width - cell_len(cell))
        return cell + gap if side == "<" else gap + cell

    return ["  ".join(map(padded, row, widths, alignment)).rstrip() for row in cells]


def clipped(text: str, width: int = _WIDEST_CELL) -> str:
    """Cut text short, but keep the mark at the end that tells a name apart."""
    if cell_len(text) <= width:
        return text
    mark = found[0] if (found := _MARK.search(text)) else ""
    return f"{set_cell_size(text, max(width - 3 - len(mark), 0))}...{mark}"


def times(results: Sequence[tuple[int, int]]) -> list[str]:
    """For each score and time, a clock that is exact if less than a second decided its place."""
    close = {
        result
        for pair in itertools.pairwise(sorted(set(results)))
        for result in pair
        if is_close(*pair)
    }
    clocks = [(exact_clock if each in close else words.clock)(each[1]) for each in results]
    return [clock if "." in clock or not close else f"{clock}    " for clock in clocks]


def is_close(one: tuple[int, int], other: tuple[int, int]) -> bool:
    return one[0] == other[0] and 0 < abs(one[1] - other[1]) < 1000


def night_table(night: NightTable, width: int | None = None) -> list[str]:
    """With as many of the latest rounds as `width` has room for."""
    fit = night.rounds if width is None else max((width - _NIGHT_WITHOUT_ROUNDS) // 5, 0)
    shown = range(max(night.rounds - fit, 0), night.rounds)
    rows = [
        (
            words.ordinal(each.place),
            words.named(each.label, each.kind),
            each.points,
            *("-" if each.rounds[index] is None else each.rounds[index] for index in shown),
        )
        for each in night.standings
    ]
    headings = ("Place", "Player", "Points", *(f"R{index + 1}" for index in shown))
    return table("><>" + ">" * len(shown), [headings, *rows], width)


def leaderboard_title(board: Leaderboard) -> str:
    days = board.date if board.period == Period.DAY else f"{board.first_date} to {board.last_date}"
    return printable(f"{words.daily(board.variant, board.format)}, {days}")


def leaderboard_entries(board: Leaderboard) -> list[Entry]:
    """The page, with the player's own row above or below it if it is not on it."""
    me, entries = board.me, board.entries
    if me is None or any(entry.id == me.id for entry in entries):
        return entries
    return [me, *entries] if entries and me.place < entries[0].place else [*entries, me]


def leaderboard_table(board: Leaderboard) -> list[str]:
    entries = leaderboard_entries(board)
    label = labels({entry.id: entry.label or entry.name for entry in entries})
    clocks = times([(entry.score, entry.ms) for entry in entries])
    rows = [
        (entry.place, label[entry.id], entry.score, clock, _you(entry, board))
        for entry, clock in zip(entries, clocks, strict=True)
    ]
    return table("><>><", [("Place", "Player", "Cards", "Time", ""), *rows])


def has_games(stats: Stats) -> bool:
    return bool(stats.recent) or any(each.games for each in (*stats.variants, *stats.sprints))


def totals_table(stats: Stats) -> list[tuple[str, bool]]:
    """A section for each format played. Each line comes with whether it is a heading."""
    sections: dict[str, Sequence[VariantStats]] = {
        words.format_name(RaceFormat.SPRINT, length): [
            each for each in stats.sprints if each.length == length
        ]
        for length in Length
    }
    sections[RaceFormat.CLASSIC] = stats.variants
    headings = ("Played", "Races won", "Tables cleared", "Fastest", "Mean loss", "Streak")
    rows: list[tuple[object, ...]] = []
    for name, section in sections.items():
        if played := [_totals_row(totals) for totals in section if totals.games]:
            rows += [(name.capitalize(), *headings), *played]
    return list(zip(table("<>>>>>>", rows), (row[1:] == headings for row in rows), strict=True))


def _totals_row(totals: VariantStats) -> tuple[object, ...]:
    return (
        words.game(totals.variant).title,
        totals.games,
        totals.races_won,
        totals.wins,
        "-" if totals.best_ms is None else words.clock(totals.best_ms),
        "-" if totals.mean_loss_score is None else f"{totals.mean_loss_score:.1f}",
        f"{totals.streak}/{totals.best_streak}",
    )


def recent_table(stats: Stats, *, with_ids: bool = False) -> list[str]:
    rows = [
        (
            words.local_time(race.starts_at, "%d %b %H:%M" if with_ids else "%d %b"),
            words.game(race.variant).title,
            words.format_name(race.format, race.length).split()[0],
            race.kind,
            f"{race.place} of {race.racers}" if race.racers > 1 else "-",
            race.score,
            words.clock(race.ms),
            words.status(race.status, stopped=race.stopped),
        )
        for race in stats.recent
    ]
    headings = ("When", "Game", "Format", "Kind", "Place", "Cards", "Time", "End")
    lines = table("<<<<>>><", [headings, *rows])
    if not with_ids:
        return lines
    ids = ["Race, for milligan replay", *(printable(race.race) for race in stats.recent)]
    width = max(map(cell_len, lines))
    return [f"{set_cell_size(line, width)}  {race}" for line, race in zip(lines, ids, strict=True)]


def daily_streak(current: int, best: int) -> str:
    return f"Daily streak: {words.count(current, 'day')} (best {best})"


def daily_share(info: DailyInfo, link: str, *, ascii_only: bool) -> list[str]:
    """A day's result for pasting into a chat. It names no card."""
    assert info.me
    filled = 13 if info.me.score == CARDS_IN_PLAY else min(math.ceil(info.me.score / 8), 12)
    full, empty = "#." if ascii_only else "■□"
    return [
        f"{words.daily(info.variant, info.format)} {printable(info.date)}",
        f"{full * filled}{empty * (13 - filled)} {info.me.score}/104 in {words.clock(info.me.ms)}",
        f"{words.ordinal(info.me.place)} of {info.total:,}, streak {info.streak}",
        link,
    ]


def _you(entry: Entry, board: Leaderboard) -> str:
    return "you" if board.me and entry.id == board.me.id else ""
