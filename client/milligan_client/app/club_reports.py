"""Clubs, contests and challenges as tables and sentences, for a screen or standard output."""

from collections.abc import Sequence
from typing import Final

from milligan_client.app import reports, words
from milligan_client.app.table import Row, Table, clipped
from milligan_protocol import messages
from milligan_protocol.text import printable
from milligan_protocol.vocabulary import Attempt, EventState

NO_CLUBS: Final = "A club plays leagues and cups, each member in their own time. You are in none."
_LEAGUE_WITHOUT_ROUNDS: Final = 46
_ATTEMPTS: Final[dict[str | None, str]] = {
    Attempt.OPEN: "yet to play",
    Attempt.RUNNING: "playing",
    Attempt.PLAYED: "played",
    Attempt.MISSED: "missed",
}


def awaited(item: messages.AgendaItem, now: int) -> str:
    text = item.text.replace("{when}", words.when(item.at or now, now))
    return printable(text.replace("{who}", clipped(item.who or "")))


def clubs(listing: messages.Clubs) -> Table:
    rows = [Row((c.name, c.members, "organiser" * c.organiser), c.id) for c in listing.clubs]
    return Table({"Club": "<", "Members": ">", "You": "<"}, rows)


def members(club: messages.Club, me: str) -> Table:
    rows = [Row((m.label, "organiser" * m.organiser), m.id, m.id == me) for m in club.members]
    return Table({"Member": "<", "Role": "<"}, rows)


def contests(club: messages.Club) -> Table:
    """Its leagues and cups, and then its nights."""

    def row(key: str, name: str, kind: str, over: bool, winners: Sequence[str]) -> Row:
        state = "over" if over else "running"
        return Row((name, kind, state, words.some(winners) if over and winners else ""), key)

    rows = [
        row(each.id, title(each), each.kind, each.over, [who.label for who in each.winners])
        for each in club.contests
    ]
    rows += [row(n.id, words.local_time(n.at), "night", n.over, n.winners) for n in club.nights]
    return Table({"Contest": "<", "Kind": "<", "Now": "<", "Won by": "<"}, rows)


def title(contest: messages.Contest | messages.ContestSummary) -> str:
    return contest.name + f", season {contest.season}" * (contest.season > 1)


def terms(contest: messages.Contest) -> str:
    game = words.title(contest.variant, contest.format, contest.length)
    if contest.bracket is not None:
        return f"A knock-out at {game}."
    best = f"; the best {contest.best} count" if contest.best else ""
    return f"{words.count(len(contest.events), 'round')} of {game}{best}."


def standings(contest: messages.Contest, me: str, width: int | None = None) -> Table:
    """With as many of a league's latest rounds as `width` has room for."""
    opened = max((len(each.rounds or ()) for each in contest.standings), default=0)
    fit = opened if width is None else max((width - _LEAGUE_WITHOUT_ROUNDS) // 5, 0)
    shown = range(max(opened - fit, 0), opened)
    rows = []
    for each in contest.standings:
        cells = [words.ordinal(each.place), each.label, each.note or ""]
        cells += [_or("", each.points), _or("", each.firsts)]
        cells += [_or("-", points) for points in (each.rounds or ())[shown.start :]]
        rows.append(Row(cells, each.id, each.id == me))
    columns = {"Place": ">", "Player": "<", "So far": "<", "Points": ">", "Wins": ">"}
    return Table(columns | {f"R{n + 1}": ">" for n in shown}, rows)


def rounds(contest: messages.Contest) -> Table:
    rows = []
    for event in contest.events:
        turnout = "" if event.state == EventState.UPCOMING else f"{event.played} of {event.players}"
        window = map(words.local_time, (event.opens_at, event.closes_at))
        rows.append(
            Row((event.round, *window, turnout, _ATTEMPTS.get(event.attempt, "")), event.id)
        )
    return Table({"Round": ">", "Opens": "<", "Closes": "<", "Played": ">", "You": "<"}, rows)


def bracket(contest: messages.Contest, me: str, now: int) -> Table:
    events, rows = {event.id: event for event in contest.events}, []
    for stage in contest.bracket or ():
        for tie in stage.ties:
            known = [who for who in tie.players if who]
            sides = [
                f"{seed} {who.label}" if who else "-" if tie.winner else "?"
                for who, seed in zip(tie.players, tie.seeds, strict=True)
            ]
            outcome = "".join(clipped(who.label, 14) for who in known if who.id == tie.winner)
            if tie.why:
                outcome += f" ({tie.why})"
            elif not tie.winner and tie.event and not contest.over:
                outcome = f"by {words.when(events[tie.event].closes_at, now)}"
            cells = (stage.title * (tie is stage.ties[0]), *sides, outcome)
            rows.append(Row(cells, tie.event or "", any(who.id == me for who in known)))
    return Table({"Round": "<", "Seed": "<", "Against": "<", "Winner": "<"}, rows)


def window(event: messages.ContestEvent, now: int) -> str:
    if event.state == EventState.UPCOMING:
        return f"{event.title} opens {words.when(event.opens_at, now)}."
    turnout = f"{event.played} of {event.players}"
    if event.state == EventState.OVER:
        return f"{event.title} is over; {turnout} played."
    closes = "closes" if event.state == EventState.OPEN else "closed"
    have = f"{turnout} {'has' if event.played == 1 else 'have'}"
    tally = f"You have not played; {have}" if event.attempt == Attempt.OPEN else f"{have} played"
    return f"{event.title} {closes} {words.when(event.closes_at, now)}. {tally}."


def runs(entries: Sequence[messages.EventEntry | messages.Entry], me: str) -> Table:
    """The table of a round, a tie or a challenge."""
    clocks = reports.times([(each.score or 0, each.ms or 0) for each in entries])
    rows = []
    for each, clock in zip(entries, clocks, strict=True):
        cells = [words.ordinal(each.place) if each.place else "", each.label]
        cells += ["", ""] if each.score is None else [str(each.score), clock]
        cells += (
            [_or("", each.points), each.note or ""]
            if isinstance(each, messages.EventEntry)
            else ["", ""]
        )
        rows.append(Row(cells, each.id, each.id == me))
    columns = {"Place": ">", "Player": "<", "Cards": ">", "Time": ">", "Points": ">", "": "<"}
    return Table(columns, rows)


def _or(blank: str, number: int | None) -> str:
    return blank if number is None else str(number)
