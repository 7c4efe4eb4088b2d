"""The server's answers as tables and sentences, the same on a screen and on standard output."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Final

from milligan_client.app import words
from milligan_client.app.table import Row, Table
from milligan_protocol import messages
from milligan_protocol.cards import CARDS_IN_PLAY
from milligan_protocol.text import display_code, exact_clock, printable
from milligan_protocol.vocabulary import Length, Period, Phase, RaceFormat, RoomKind

TOTALS_KEY: Final = "Mean loss: cards up when not cleared. Streak: clearances in a row, now/best."
NO_GAMES: Final = "You have finished no games here yet."
NIGHT: Final = "night:"
"""Begins the id of a night's row, which would otherwise be that of one of its races."""
_NIGHT_WITHOUT_ROUNDS: Final = 40
_PHASES: Final[dict[str, str]] = {Phase.LOBBY: "waiting", Phase.COUNTDOWN: "starting"}


def times(results: Sequence[tuple[int, int]]) -> list[str]:
    """For each score and time, a clock that is exact if less than a second decided its place."""
    pairs = itertools.pairwise(sorted(set(results)))
    close = {result for pair in pairs if is_close(*pair) for result in pair}
    clocks = [(exact_clock if each in close else words.clock)(each[1]) for each in results]
    return [clock if "." in clock or not close else f"{clock}    " for clock in clocks]


def is_close(one: tuple[int, int], other: tuple[int, int]) -> bool:
    return one[0] == other[0] and 0 < abs(one[1] - other[1]) < 1000


def night_title(rounds: int, *, over: bool) -> str:
    return (
        f"{'The final table' if over else 'The table so far'}, after {words.count(rounds, 'round')}"
    )


def night(
    table: messages.NightTable | messages.Night, me: str = "", width: int | None = None
) -> Table:
    """With as many of the latest rounds as `width` has room for."""
    fit = table.rounds if width is None else max((width - _NIGHT_WITHOUT_ROUNDS) // 5, 0)
    shown = range(max(table.rounds - fit, 0), table.rounds)
    columns = {"Place": ">", "Player": "<", "Points": ">"}
    columns |= {"Firsts": ">"} | {f"R{n + 1}": ">" for n in shown}
    # First places part equal points, so they are shown if they did.
    pairs = itertools.pairwise(table.standings)
    parted = any(one.points == other.points and one.place != other.place for one, other in pairs)
    rows = []
    for each in table.standings:
        cells = [words.ordinal(each.place), words.named(each.label, each.kind), each.points]
        cells += [each.firsts if parted else ""]
        cells += ["-" if each.rounds[n] is None else each.rounds[n] for n in shown]
        rows.append(Row(cells, mine=each.id == me))
    return Table(columns, rows)


def leaderboard_title(board: messages.Leaderboard) -> str:
    days = board.date if board.period == Period.DAY else f"{board.first_date} to {board.last_date}"
    return printable(f"{words.daily(board.variant, board.format)}, {days}")


def leaderboard(board: messages.Leaderboard) -> Table:
    """The page, with the player's own row above or below it if it is not on it."""
    me, entries = board.me, board.entries
    if me and all(each.id != me.id for each in entries):
        entries = sorted([*entries, me], key=lambda each: each.place)
    best = max([CARDS_IN_PLAY, *(each.score for each in entries)])
    rows = []
    for each, clock in zip(entries, times([(e.score, e.ms) for e in entries]), strict=True):
        mine = me is not None and each.id == me.id
        cells = (each.place, each.label, each.score, clock, "you" * mine)
        rows.append(Row(cells, mine=mine, bar=each.score / best))
    return Table({"Place": ">", "Player": "<", "Cards": ">", "Time": ">", "": "<"}, rows)


def ratings_title(race_format: str) -> str:
    return f"{words.format_name(race_format).capitalize()} ratings"


def ratings(table: messages.Ratings) -> Table:
    rows = []
    for each in table.entries:
        mine = each.id == table.me.id
        cells = (each.place, each.label, each.rating, each.races, "you" * mine)
        rows.append(Row(cells, mine=mine))
    return Table({"Place": ">", "Player": "<", "Rating": ">", "Races": ">", "": "<"}, rows)


def own_rating(me: messages.RatingEntry) -> str:
    if not me.races:
        return "You have no rated races yet. It takes two people, and a deal of the server's."
    standing = f"You are rated {me.rating} after {words.count(me.races, 'race')}"
    if me.place is None:
        return f"{standing}. A place takes five, and a recent one."
    return f"{standing}, and are {words.ordinal(me.place)}."


def rivals(history: messages.RatingHistory) -> Table:
    rows = [Row((each.label, each.wins, each.losses, each.draws)) for each in history.rivals]
    return Table({"Against": "<", "Won": ">", "Lost": ">", "Tied": ">"}, rows)


def has_games(stats: messages.Stats) -> bool:
    return bool(stats.recent) or any(each.games for each in (*stats.variants, *stats.sprints))


def totals(stats: messages.Stats) -> Iterator[Table]:
    """One for each format played."""
    sections: dict[str, Sequence[messages.VariantStats]] = {}
    for length in Length:
        name = words.format_name(RaceFormat.SPRINT, length)
        sections[name] = [each for each in stats.sprints if each.length == length]
    sections[RaceFormat.CLASSIC] = stats.variants
    headings = ("Played", "Races won", "Tables cleared", "Fastest", "Mean loss", "Streak")
    for name, section in sections.items():
        if rows := [_totals_row(each) for each in section if each.games]:
            yield Table({f"{name.capitalize():15}": "<"} | dict.fromkeys(headings, ">"), rows)


def _totals_row(totals: messages.VariantStats) -> Row:
    fastest = "-" if totals.best_ms is None else words.clock(totals.best_ms)
    loss = "-" if totals.mean_loss_score is None else f"{totals.mean_loss_score:.1f}"
    game, streak = words.game(totals.variant).title, f"{totals.streak}/{totals.best_streak}"
    return Row((game, totals.games, totals.races_won, totals.wins, fastest, loss, streak))


def recent(stats: messages.Stats, *, with_ids: bool = False) -> Table:
    columns = {"When": "<", "Game": "<", "Format": "<", "Kind": "<"}
    columns |= {"Place": ">", "Cards": ">", "Time": ">", "End": "<"}
    columns["Race, for milligan replay"] = "<"
    pattern, rows = "%d %b %H:%M" if with_ids else "%d %b", []
    for each in stats.nights:
        place = f"{each.place or '-'} of {each.players}"
        game = words.count(each.rounds, "round")
        summary = (words.local_time(each.at, pattern), game, "", "night", place, "", "", "", "")
        rows.append((each.at, Row(summary, NIGHT + each.id)))
    for race in stats.recent:
        cells = (
            words.local_time(race.starts_at, pattern),
            words.game(race.variant).title,
            words.format_name(race.format, race.length).split()[0],
            "challenge" if race.challenge else race.kind,
            f"{race.place} of {race.racers}" if race.racers > 1 else "-",
            race.score,
            words.clock(race.ms),
            words.status(race.status, stopped=race.stopped),
            race.race if with_ids else "",
        )
        rows.append((race.starts_at, Row(cells, race.race)))
    return Table(columns, [row for _, row in sorted(rows, key=lambda each: -each[0])])


def rooms(listing: messages.Rooms) -> Table:
    rows = []
    for room in listing.rooms:
        game = words.title(room.variant, room.format, room.length)
        kind = "quick" if room.kind == RoomKind.QUICK else "hosted"
        now = _PHASES.get(room.phase, room.phase) + ("" if room.joinable else ", no seat")
        rows.append(Row((display_code(room.code), game, kind, room.players, now), room.code))
    return Table({"Room": "<", "Game": "<", "Kind": "<", "Players": ">", "Now": "<"}, rows)


def daily_streak(current: int, best: int) -> str:
    return f"Daily streak: {words.count(current, 'day')} (best {best})"
