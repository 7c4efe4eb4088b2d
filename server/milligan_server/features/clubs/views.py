"""What members are shown of a contest, built field by field."""

from milligan_protocol import messages
from milligan_protocol.deals import commitment_for
from milligan_protocol.vocabulary import Attempt, ContestKind, EventState
from milligan_server.features.clubs import cup, league, wording
from milligan_server.features.clubs.model import Event, Scene
from milligan_server.features.clubs.wording import Named
from milligan_server.room.runs import rank


def contest(scene: Scene, me: str, named: Named) -> messages.Contest:
    stored, rules, organiser = scene.contest, scene.contest.rules, scene.club.is_organiser(me)
    is_cup = rules.kind is ContestKind.CUP
    return messages.Contest(
        id=stored.id,
        club=stored.club,
        name=stored.name,
        kind=rules.kind,
        season=stored.season,
        over=stored.over,
        organiser=organiser,
        variant=rules.variant,
        format=rules.format,
        length=rules.length,
        time_limit=rules.time_limit,
        time_zone=rules.time_zone,
        best=rules.best,
        standings=_cup_standings(scene, named) if is_cup else _league_standings(scene, named),
        events=[_event(scene, event, me) for event in stored.events],
        bracket=_bracket(scene, named) if is_cup else None,
        reminder=wording.reminder(scene, named) if organiser else None,
    )


def event_table(scene: Scene, event: Event, me: str, named: Named) -> messages.EventTable:
    def entry(player: str, note: str | None = None) -> messages.EventEntry:
        return messages.EventEntry(
            id=player, name=named[player][0], label=named[player][1], note=note
        )

    is_secret = bool(event.entrants) and not event.over
    results = {} if is_secret else event.results(scene.banned)
    points = {} if event.entrants else league.points_in(event, scene.banned)
    rows = {each.player: entry(each.player) for each in rank(results)}
    for each in rank(results):
        rows[each.player].place, rows[each.player].points = each.place, points.get(each.player)
    for player, own in event.entries.items():
        if player in scene.banned:
            continue
        note = (
            "playing"
            if not own.done
            else "played"
            if is_secret
            else "void"
            if own.void
            else "no result"
        )
        row = rows.setdefault(player, entry(player, note))
        row.void = own.void
        if own.score is not None and (player == me or not is_secret):
            row.score, row.ms, row.race = own.score, own.ms, own.race if event.over else None
    absent = "yet to play" if scene.now < event.closes_at else "no-show"
    missing = sorted(wording.awaited(scene, event), key=named.__getitem__)
    entries = [*rows.values(), *(entry(player, absent) for player in missing)]
    return messages.EventTable(scene.contest.id, _event(scene, event, me), entries)


def _event(scene: Scene, event: Event, me: str) -> messages.ContestEvent:
    stored, (played, players) = scene.contest, wording.turnout(scene, event)
    return messages.ContestEvent(
        id=stored.event_id(event),
        round=event.round,
        title=wording.title(stored, event),
        opens_at=event.opens_at,
        closes_at=event.closes_at,
        state=event.state(scene.now),
        attempt=_attempt(event, me, scene.now),
        played=played,
        players=players,
        commitment=event.seed and commitment_for(stored.rules.variant, event.seed),
        seed=event.seed if event.over else None,
        entrants=list(event.entrants) or None,
        winner=event.winner,
    )


def _attempt(event: Event, me: str, now: int) -> Attempt | None:
    if entry := event.entries.get(me):
        return Attempt.PLAYED if entry.done else Attempt.RUNNING
    if event.entrants and me not in event.entrants:
        return None
    waiting = {EventState.UPCOMING: Attempt.UPCOMING, EventState.OPEN: Attempt.OPEN}
    return waiting.get(event.state(now), Attempt.MISSED)


def _league_standings(scene: Scene, named: Named) -> list[messages.ContestStanding]:
    return [
        messages.ContestStanding(
            id=row.player,
            name=named[row.player][0],
            label=named[row.player][1],
            place=row.place,
            points=row.totals[-1] if row.totals else 0,
            firsts=row.firsts,
            rounds=row.rounds,
            totals=row.totals,
        )
        for row in league.standings(scene)
    ]


def _cup_standings(scene: Scene, named: Named) -> list[messages.ContestStanding]:
    stored, survived = scene.contest, cup.rounds_survived(scene.contest)
    champion, most = cup.champion(stored), max(survived.values())

    def note(player: str) -> str:
        if survived[player] < most:
            return f"out: {cup.title_of(stored, survived[player] + 1).lower()}"
        return "champion" if player == champion else "unbeaten"

    marks = {
        player: (rounds, 0) for player, rounds in survived.items() if player not in scene.banned
    }
    return [
        messages.ContestStanding(
            id=each.player,
            name=named[each.player][0],
            label=named[each.player][1],
            place=each.place,
            note=note(each.player),
        )
        for each in rank(marks)
    ]


def _bracket(scene: Scene, named: Named) -> list[messages.BracketRound]:
    stored = scene.contest
    seeds = {player: seed for seed, player in enumerate(stored.seeds, start=1)}

    def tie(pairing: cup.Pairing) -> messages.Tie:
        event = pairing.event
        return messages.Tie(
            players=[messages.Named(who, *named[who]) if who else None for who in pairing.players],
            seeds=[seeds[who] if who else None for who in pairing.players],
            event=stored.event_id(event) if event else None,
            winner=pairing.winner,
            why=event.why if event else "bye" if pairing.winner else None,
        )

    return [
        messages.BracketRound(cup.title_of(stored, number), list(map(tie, pairings)))
        for number, pairings in enumerate(cup.bracket(stored), start=1)
    ]
