"""What people and time can do to a contest. Pure.

    upcoming --(time)--> open --(time, or all have played)--> closing --(no attempt runs)--> over

Every transition takes a `Scene` and returns the next `Contest`, or raises `Refusal`. They keep
these invariants:

- A player has one entry in an event, made while it is open. Its result is written once.
- An event that is over stays over, and only then is its deal shown.
- A tie exists from when both its players are known, and changes only while neither has played.
"""

from typing import Final

from msgspec.structs import replace

from milligan_protocol.vocabulary import ContestKind, ErrorCode, EventState
from milligan_server.features.clubs import cup, league, windows
from milligan_server.features.clubs.model import (
    Contest,
    Entry,
    Errand,
    Event,
    Listing,
    Notice,
    Scene,
)
from milligan_server.features.events import already_played
from milligan_server.room.model import Deal
from milligan_server.room.refusal import Refusal
from milligan_server.store.keys import digest

_RETRY_MS: Final = 10_000


def advance(scene: Scene) -> Contest:
    """Apply everything that is due."""
    while (contest := _step(scene)) != scene.contest:
        scene = scene.holding(contest)
    return _with_notices(scene)


def due_at(scene: Scene) -> int | None:
    """When `advance` next has work, or somebody should look again at what is outstanding."""
    contest, soon = scene.contest, scene.now + _RETRY_MS
    instants = [soon] if contest.errands or undealt(scene) else []
    for event in contest.events:
        if not event.over:
            edges = (event.opens_at, windows.last_call_at(event), event.closes_at)
            instants += (edge for edge in edges if edge > scene.now)
            instants += (max(end, soon) for end in running(contest, event).values())
    return min(instants, default=None)


def running(contest: Contest, event: Event) -> dict[str, int]:
    """For each attempt that has no result yet, when its time runs out."""
    limit_ms = 1000 * contest.rules.time_limit
    return {who: each.starts_at + limit_ms for who, each in event.entries.items() if not each.done}


def undealt(scene: Scene) -> Event | None:
    """One that is open, or is the next to open."""
    for event in scene.contest.events:
        state = event.state(scene.now)
        if event.seed is None and state in (EventState.OPEN, EventState.UPCOMING):
            return event
        if state is EventState.UPCOMING:
            break
    return None


def listing(scene: Scene) -> Listing:
    contest, winners = scene.contest, tuple[str, ...]()
    if contest.over and contest.rules.kind is ContestKind.LEAGUE:
        winners = league.winners(scene)
    elif contest.over and (champion := cup.champion(contest)) and champion not in scene.banned:
        winners = (champion,)
    return Listing(contest.name, contest.rules.kind, contest.season, contest.over, winners)


def event_of(contest: Contest, number: int) -> Event:
    if number >= len(contest.events):
        raise Refusal(ErrorCode.WRONG_PHASE, "That event is not part of the contest, or not yet.")
    return contest.events[number]


def with_deal(scene: Scene, number: int, deal: Deal) -> Contest:
    event = event_of(scene.contest, number)
    if event.seed or event.over:
        return scene.contest
    return scene.contest.with_event(event, deal=deal, seed=deal.seed)


def require_entry_open(scene: Scene, event: Event, player: str) -> None:
    if player not in scene.invited(event):
        raise Refusal(ErrorCode.FORBIDDEN, "That tie is between two other players.")
    if event.was_spent(player):
        raise already_played()
    if (state := event.state(scene.now)) is not EventState.OPEN:
        when = "has yet to open" if state is EventState.UPCOMING else "has closed"
        raise Refusal(ErrorCode.WRONG_PHASE, f"That event {when}.")


def enter(scene: Scene, number: int, player: str, entry: Entry) -> Contest:
    event = event_of(scene.contest, number)
    if player in event.entries:
        return scene.contest
    require_entry_open(scene, event, player)
    return scene.contest.with_event(event, entries={**event.entries, player: entry})


def with_result(scene: Scene, number: int, race: str, result: tuple[int, int] | None) -> Contest:
    event = event_of(scene.contest, number)
    score, ms = result or (None, 0)
    finished = {
        player: replace(entry, done=True, score=score, ms=ms)
        for player, entry in event.entries.items()
        if entry.race == race and not entry.done
    }
    return scene.contest.with_event(event, entries=event.entries | finished)


def extend(scene: Scene, number: int, seconds: int) -> Contest:
    contest, event = scene.contest, event_of(scene.contest, number)
    if event.over or contest.ended:
        raise Refusal(ErrorCode.WRONG_PHASE, "That event is over, and its deal is out.")
    closes_at = windows.later(contest.rules, max(event.closes_at, scene.now), seconds)
    return contest.with_event(event, closes_at=closes_at)


def void(scene: Scene, number: int, player: str, is_void: bool) -> Contest:
    event = event_of(scene.contest, number)
    if player not in event.entries:
        raise Refusal(ErrorCode.NO_SUCH_PLAYER, "That player has no result in that event.")
    entry = replace(event.entries[player], void=is_void)
    event = replace(event, entries={**event.entries, player: entry})
    if not (event.entrants and event.over):
        return scene.contest.with_event(event)
    winner, why = cup.decide(scene, event)
    following = (event.round + 1, event.slot // 2)
    begun = any(e.entries or e.over for e in scene.contest.events if (e.round, e.slot) == following)
    if begun and winner != event.winner:
        raise Refusal(ErrorCode.WRONG_PHASE, "The next tie has begun, so that one stands.")
    return scene.contest.with_event(event, winner=winner, why=why)


def end(scene: Scene) -> Contest:
    """Attempts that are running still count."""
    opened = (event for event in scene.contest.events if event.opens_at <= scene.now)
    events = (replace(event, closes_at=min(event.closes_at, scene.now)) for event in opened)
    return (
        scene.contest
        if scene.contest.over
        else replace(scene.contest, ended=True, events=tuple(events))
    )


def without_player(scene: Scene, player: str, stand_in: str, *, banned: bool) -> Contest:
    """Their results stay, under another id, so that the others' still add up."""

    def other(who: str) -> str:
        return stand_in if who == player else who

    def without(event: Event) -> Event:
        if own := event.entries.get(player):
            entries = event.entries | {player: replace(own, void=own.void or banned)}
            spent = () if event.over else (*event.spent, digest(player))
            event = replace(event, entries=entries, spent=spent)
        return replace(
            event,
            entrants=tuple(map(other, event.entrants)),
            winner=event.winner and other(event.winner),
            entries={other(who): entry for who, entry in event.entries.items()},
        )

    events = map(without, scene.contest.events)
    return replace(
        scene.contest, seeds=tuple(map(other, scene.contest.seeds)), events=tuple(events)
    )


def _step(scene: Scene) -> Contest:
    events = tuple(event if event.over else _settle(scene, event) for event in scene.contest.events)
    contest = replace(scene.contest, events=events)
    is_cup = contest.rules.kind is ContestKind.CUP
    if is_cup and not contest.ended:
        contest = _with_ties(contest, scene.now)
    return replace(contest, over=all(event.over for event in contest.events))


def _settle(scene: Scene, event: Event) -> Event:
    if running(scene.contest, event):
        return event
    if event.state(scene.now) is EventState.OPEN and _waits_for_nobody(scene, event):
        event = replace(event, closes_at=scene.now)
    if scene.now < event.closes_at:
        return event
    winner, why = cup.decide(scene, event) if event.entrants else (None, None)
    return replace(event, over=True, deal=None, spent=(), winner=winner, why=why)


def _waits_for_nobody(scene: Scene, event: Event) -> bool:
    alone = len(scene.invited(event)) < 2
    if event.entrants:
        return alone or not scene.missing(event)
    # A founder who plays before anybody has opened the link must not close the round on them.
    return not alone and not scene.missing(event)


def _with_ties(contest: Contest, now: int) -> Contest:
    """Open each tie whose players are known, and open afresh one whose players have changed."""
    for pairings in cup.bracket(contest):
        for pairing in pairings:
            entrants = tuple(sorted(filter(None, pairing.players), key=contest.seeds.index))
            if len(entrants) == 2 and (not pairing.event or pairing.event.entrants != entrants):
                tie = Event(
                    number=pairing.event.number if pairing.event else len(contest.events),
                    round=pairing.round,
                    slot=pairing.slot,
                    opens_at=now,
                    closes_at=windows.later(contest.rules, now, contest.rules.window),
                    entrants=entrants,
                )
                contest = contest.with_event(tie)
    return contest


def _with_notices(scene: Scene) -> Contest:
    contest = scene.contest
    due = {event.number: _notice_due(event, scene.now) for event in contest.events}
    for notice in reversed(Notice):
        events = [each for each in contest.events if each.told < due[each.number] == notice]
        for event in events:
            contest = contest.with_event(event, told=notice)
        if events:
            errand = Errand(notice, tuple(event.number for event in events))
            contest = replace(contest, errands=(*contest.errands, errand))
    return contest


def _notice_due(event: Event, now: int) -> int:
    if event.state(now) is EventState.OPEN:
        return Notice.LAST_CALL if now >= windows.last_call_at(event) else Notice.OPENED
    return Notice.RESULT if event.over else 0
