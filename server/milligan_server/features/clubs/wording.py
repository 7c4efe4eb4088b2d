"""A contest in words: for the agenda, for a reminder, and for the club's chat. Pure."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Final

from milligan_protocol.messages import AgendaItem
from milligan_protocol.text import clock
from milligan_protocol.vocabulary import ContestKind, EventState
from milligan_server.features.announce import inert
from milligan_server.features.clubs import contests, cup, league
from milligan_server.features.clubs.model import Contest, Event, Notice, Scene
from milligan_server.room.runs import rank

Named = Mapping[str, tuple[str, str]]
"""A name and a label for each player."""

_MOST_ROWS: Final = 20


def people_in(scene: Scene) -> set[str]:
    played = (event.entries for event in scene.contest.events)
    return set[str]().union(scene.club.members, scene.contest.seeds, *played)


def title(contest: Contest, event: Event) -> str:
    return cup.title_of(contest, event.round) if event.entrants else f"Round {event.round}"


def rival_in(event: Event, player: str) -> str | None:
    return next((who for who in event.entrants if who != player), None)


def agenda(scene: Scene, player: str, named: Named) -> Iterator[AgendaItem]:
    contest = scene.contest
    for event in contest.events:
        state, name, entry = (
            event.state(scene.now),
            title(contest, event),
            event.entries.get(player),
        )
        item = AgendaItem(
            kind="", title=contest.name, text="", at=event.closes_at, contest=contest.id
        )
        if state is EventState.UPCOMING:
            item.kind, item.text, item.at = "upcoming", f"{name} opens {{when}}.", event.opens_at
            yield item
            return
        if entry and not entry.done:
            item.kind, item.text, item.at = (
                "running",
                f"{name}: your attempt is still running.",
                None,
            )
        elif state is not EventState.OPEN or player not in scene.missing(event):
            continue
        elif rival := rival_in(event, player):
            item.kind, item.text, item.who = (
                "tie",
                f"{name}: you play {{who}}, by {{when}}.",
                named[rival][1],
            )
        else:
            played, players = turnout(scene, event)
            have = f"{played} of {players} {'has' if played == 1 else 'have'}"
            item.kind, item.text = "round", f"{name} closes {{when}}. You have not played; {have}."
        item.event, item.closes_at = contest.event_id(event), event.closes_at
        yield item


def turnout(scene: Scene, event: Event) -> tuple[int, int]:
    """How many have played, and out of how many."""
    played = len(event.entries.keys() - scene.banned)
    return played, len(event.entrants) or played + len(awaited(scene, event))


def reminder(scene: Scene, named: Named) -> str | None:
    waiting = [e for e in scene.contest.events if e.state(scene.now) is EventState.OPEN]
    lines = [line for event in waiting for line in _missing(scene, event, named)]
    return "\n".join([inert(scene.contest.name), *lines]) if lines else None


def post(
    scene: Scene, notice: Notice, events: Sequence[Event], named: Named
) -> tuple[str, str] | None:
    """Its title and its body, if there is anything to say."""
    contest, lines = scene.contest, list[str]()
    for event in events[:_MOST_ROWS]:
        if notice is Notice.OPENED:
            lines.append(
                f"{title(contest, event)} is open until {_when(contest, event.closes_at)}."
            )
            lines += [" v ".join(_labels(event.entrants, named))] * bool(event.entrants)
        elif notice is Notice.LAST_CALL:
            lines += _missing(scene, event, named)
        else:
            lines += _result(scene, event, named)
    if len(events) > _MOST_ROWS:
        lines.append(f"And {len(events) - _MOST_ROWS} more.")
    if notice is Notice.RESULT:
        lines += _standings(scene, named)
    heading = f"{inert(scene.club.name)}: {inert(contest.name)}"
    return (
        (heading + ", last call" * (notice is Notice.LAST_CALL), "\n".join(lines))
        if lines
        else None
    )


def awaited(scene: Scene, event: Event) -> set[str]:
    """Not those who joined after it closed."""
    members = scene.club.members
    return {who for who in scene.missing(event) if members[who].joined_at <= event.closes_at}


def _missing(scene: Scene, event: Event, named: Named) -> list[str]:
    if not (missing := scene.missing(event)):
        return []
    closes = f"{title(scene.contest, event)} closes {_when(scene.contest, event.closes_at)}."
    return [f"{closes} Still to play:", ", ".join(sorted(_labels(missing, named)))]


def _result(scene: Scene, event: Event, named: Named) -> Iterator[str]:
    results = event.results(scene.banned)
    yield f"{title(scene.contest, event)} is over" + (":" if results else ", unplayed.")
    for each in rank(results)[:_MOST_ROWS]:
        score, ms = results[each.player]
        yield f"({each.place}) {inert(named[each.player][1])}: {score} cards in {clock(ms)}"
    if event.winner:
        yield f"Winner{f' ({event.why})' if event.why else ''}: {inert(named[event.winner][1])}"


def _standings(scene: Scene, named: Named) -> Iterator[str]:
    contest = scene.contest
    if contest.rules.kind is ContestKind.LEAGUE:
        yield "The final table:" if contest.over else "The table:"
        for row in league.standings(scene)[:_MOST_ROWS]:
            yield f"({row.place}) {inert(named[row.player][1])}: {row.totals[-1]}"
    if winners := contests.listing(scene).winners:
        yield f"Champion: {', '.join(_labels(winners, named))}"


def _labels(players: Iterable[str], named: Named) -> list[str]:
    return [inert(named[player][1]) for player in players]


def _when(contest: Contest, instant: int) -> str:
    moment = datetime.fromtimestamp(instant // 1000, contest.rules.zone)
    return f"{moment:%A} {moment.day} {moment:%B}, {moment:%H:%M %Z}"
