"""Holding leagues and cups, as racers were shown them, against the stored race files."""

from collections import defaultdict

from tests.faults.scoring import people, table_of


async def event_tables(racers):
    """Have every member look at each contest once more. Returns each event's table, by its id."""
    tables = {}
    for racer in racers:
        for contest in list(racer.contests):
            for event in (await racer.client.contest(contest)).events:
                if event.id not in tables:
                    tables[event.id] = await racer.client.event_table(event.id)
    return tables


def audit_contests(verdict, racers, tables, files):
    """`files` are by race."""
    attempts = defaultdict(lambda: defaultdict(set))
    for racer in racers:
        for views in racer.contests.values():
            judge_closings(verdict, racer, views)
        for room in (room for room in racer.rooms.values() if room.event):
            attempts[room.event][racer.id].add(room.race)
    places = {
        event: judge_event(verdict, table, attempts[event], files)
        for event, table in tables.items()
    }
    contests = {name: views[-1] for racer in racers for name, views in racer.contests.items()}
    for contest in contests.values():
        verdict.seen[f"{contest.kind}s"] += 1
        if not contest.over or any(event.state != "over" for event in contest.events):
            verdict.problems.append(f"The {contest.kind} {contest.id} is stuck.")
        elif contest.kind == "league":
            judge_league(verdict, contest, places)
        else:
            judge_cup(verdict, contest, places)


def judge_closings(verdict, racer, views):
    """An event closes once: from then on it is shown the same, and only then with its seed."""
    closed = {}
    for event in (event for view in views for event in view.events):
        if event.state == "over":
            closed.setdefault(event.id, event)
        elif event.seed:
            verdict.problems.append(f"{racer.name} saw the seed of {event.id} before its end.")
        if closed.get(event.id, event) != event:
            verdict.problems.append(f"{event.id} changed for {racer.name} after it had closed.")


def judge_event(verdict, table, attempts, files):
    """Each player has one attempt, and the table is their files. Returns each one's due place.

    `attempts` gives the races that each player was let into.
    """
    event, marks = table.event, {}
    listed = {entry.id: {entry.race} for entry in table.entries if entry.race}
    for player in attempts.keys() | listed.keys():
        races = attempts.get(player, set()) | listed.get(player, set())
        verdict.seen["attempts"] += 1
        if len(races) > 1:
            verdict.problems.append(f"{player} had {len(races)} attempts at {event.id}.")
        for file in (files[race] for race in races & files.keys()):
            marks[player] = people(file)[player].score, people(file)[player].ms
            if (file.seed, file.commitment) != (event.seed, event.commitment):
                verdict.problems.append(f"{player} played another deal than that of {event.id}.")
    places = {
        player: 1 + sum((-other[0], other[1]) < (-score, ms) for other in marks.values())
        for player, (score, ms) in marks.items()
    }
    shown = {row.id: (row.place, row.score, row.ms) for row in table.entries if row.place}
    if shown != {player: (places[player], *mark) for player, mark in marks.items()}:
        verdict.problems.append(f"The table of {event.id} is not its race files: {shown}")
    return places


def judge_league(verdict, league, places):
    shown = {
        row.id: (row.place, row.points, row.rounds) for row in league.standings if any(row.rounds)
    }
    if shown != table_of([places[event.id] for event in league.events]):
        verdict.problems.append(f"The table of {league.id} is not its rounds: {shown}")


def judge_cup(verdict, cup, places):
    """The better run goes through, or else the only one, or else the higher seed."""
    through = None
    for stage in cup.bracket:
        drawn = [player and player.id for tie in stage.ties for player in tie.players]
        if through not in (None, drawn):
            verdict.problems.append(f"The {stage.title} of {cup.id} is not between the winners.")
        for tie in stage.ties:
            played = places.get(tie.event, {})
            merits = [
                (played.get(player.id, len(played) + 1), seed, player.id)
                for player, seed in zip(tie.players, tie.seeds, strict=True)
                if player
            ]
            if not merits or tie.winner != min(merits)[-1]:
                verdict.problems.append(f"The wrong player went through from {tie.event}.")
        through = [tie.winner for tie in stage.ties]
    if [row.id for row in cup.standings if row.place == 1] != through:
        verdict.problems.append(f"The champion of {cup.id} is not the winner of its final.")
