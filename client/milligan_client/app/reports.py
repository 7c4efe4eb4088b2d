"""Tables and summaries as plain lines, for a screen or for standard output."""

import math
from collections.abc import Sequence
from typing import Final

from rich.cells import cell_len, set_cell_size

from milligan_client.app import words
from milligan_protocol.cards import CARDS_IN_PLAY
from milligan_protocol.messages import DailyInfo, Entry, Leaderboard, Stats
from milligan_protocol.text import printable
from milligan_protocol.vocabulary import Period

_WIDEST_CELL: Final = 28


def table(alignment: str, rows: Sequence[Sequence[object]]) -> list[str]:
    """Line up rows, the first being the headings. `alignment` has a `<` or `>` for each column."""
    cells = [[clipped(printable(str(cell))) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]

    def padded(cell: str, width: int, side: str) -> str:
        gap = " " * (width - cell_len(cell))
        return cell + gap if side == "<" else gap + cell

    return ["  ".join(map(padded, row, widths, alignment)).rstrip() for row in cells]


def clipped(text: str, width: int = _WIDEST_CELL) -> str:
    return text if cell_len(text) <= width else set_cell_size(text, width - 3) + "..."


def leaderboard_title(board: Leaderboard) -> str:
    days = board.date if board.period == Period.DAY else f"{board.first_date} to {board.last_date}"
    return printable(f"{words.game(board.variant).title} daily, {days}")


def leaderboard_entries(board: Leaderboard) -> list[Entry]:
    """The page, with the player's own row above or below it if it is not on it."""
    me, entries = board.me, board.entries
    if me is None or any(entry.id == me.id for entry in entries):
        return entries
    return [me, *entries] if entries and me.place < entries[0].place else [*entries, me]


def leaderboard_table(board: Leaderboard) -> list[str]:
    rows = [
        (entry.place, entry.name, entry.score, words.clock(entry.ms), _you(entry, board))
        for entry in leaderboard_entries(board)
    ]
    return table("><>><", [("Place", "Player", "Cards", "Time", ""), *rows])


def totals_table(stats: Stats) -> list[str]:
    headings = ("Game", "Played", "Won", "Best time", "Mean in losses", "Streak", "Best streak")
    rows = [
        (
            words.game(totals.variant).title,
            totals.games,
            totals.wins,
            "-" if totals.best_ms is None else words.clock(totals.best_ms),
            "-" if totals.mean_loss_score is None else f"{totals.mean_loss_score:.1f}",
            totals.streak,
            totals.best_streak,
        )
        for totals in stats.variants
    ]
    return table("<>>>>>>", [headings, *rows])


def recent_table(stats: Stats, *, with_ids: bool = False) -> list[str]:
    rows = [
        (
            words.local_time(race.starts_at, "%d %b %H:%M"),
            words.game(race.variant).title,
            race.kind,
            f"{race.place} of {race.racers}" if race.racers > 1 else "-",
            race.score,
            words.clock(race.ms),
            words.status(race.status),
        )
        for race in stats.recent
    ]
    headings = ("When", "Game", "Kind", "Place", "Cards", "Time", "End")
    lines = table("<<<>>><", [headings, *rows])
    if not with_ids:
        return lines
    ids = ["Race, for milligan replay", *(printable(race.race) for race in stats.recent)]
    width = max(map(cell_len, lines))
    return [f"{set_cell_size(line, width)}  {race}" for line, race in zip(lines, ids, strict=True)]


def daily_streak(current: int, best: int) -> str:
    return f"Daily streak: {words.count(current, 'day')} (best {best})"


def daily_share(info: DailyInfo, link: str | None, *, ascii_only: bool) -> list[str]:
    """A day's result for pasting into a chat. It names no card."""
    assert info.me
    filled = 13 if info.me.score == CARDS_IN_PLAY else min(math.ceil(info.me.score / 8), 12)
    full, empty = "#." if ascii_only else "■□"
    lines = [
        f"{words.game(info.variant).title} daily {printable(info.date)}",
        f"{full * filled}{empty * (13 - filled)} {info.me.score}/104 in {words.clock(info.me.ms)}",
        f"{words.ordinal(info.me.place)} of {info.total:,}, streak {info.streak}",
    ]
    return [*lines, link] if link else lines


def _you(entry: Entry, board: Leaderboard) -> str:
    return "you" if board.me and entry.id == board.me.id else ""
