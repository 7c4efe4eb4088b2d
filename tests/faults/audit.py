"""Holding what racers were shown, and what their records say, against the stored race files."""

from collections import Counter, defaultdict
from itertools import pairwise

from milligan_client import Refused
from milligan_protocol.racefile import RaceFileError, read_race_file
from milligan_protocol.vocabulary import RaceFormat
from milligan_server.room.deals import deal_of
from milligan_server.room.files import verify
from tests.faults.contest_audit import audit_contests, event_tables
from tests.faults.ledger import Run
from tests.faults.scoring import duel, is_game, people, places_in, table_of

_RATED_RACES_SHOWN = 100
_PULSE_SLACK_MS = 2000
"""An outage is measured between pulses, so it can seem a second longer at each end."""
_LATE_PULSE_MS = 4000
"""On a busy machine play resumes before the pulse does, and a race can begin in between."""
_SHORTEST_OUTAGE_MS = 5000


async def audit(verdict, racers):
    """Everything that these racers have played, on servers where nobody else has."""
    tables = await event_tables(racers)
    races = [race for racer in racers for race in (*racer.runs, *racer.results, *racer.withdrew)]
    races += [entry.race for table in tables.values() for entry in table.entries if entry.race]
    files = [file for race in set(races) if (file := await audit_race(verdict, racers, race))]
    rooms = {race: room for racer in racers for race, room in racer.rooms.items()}
    rounds = defaultdict(dict)
    for file in (file for file in files if file.race in rooms):
        rounds[rooms[file.race].code][file.round] = file
    cut = {file.race: judge_ending(verdict, racers, file) for file in files}
    audit_contests(verdict, racers, tables, {file.race: file for file in files})
    for racer in racers:
        own = [file for file in files if racer.id in people(file)]
        judge_stats(verdict, racer, own, await racer.client.stats(), cut)
        for race_format in RaceFormat:
            history = await racer.client.rating_history(format=race_format)
            judge_ratings(verdict, racer, own, history, cut)
        for code, table in racer.tables:
            judge_table(verdict, racer, rounds[code], table)
    verdict.seen["nights"] += len({code for racer in racers for code, _ in racer.tables})


async def audit_race(verdict, racers, race):
    """Returns the race's file, if it has one."""
    runs = {racer: racer.runs[race] for racer in racers if race in racer.runs}
    try:
        file = read_race_file((await racers[0].client.record(race)).encode())
    except Refused as refusal:
        results = [result for racer in racers for result in racer.results.get(race, ())]
        if results and all(result.called_off for result in results):
            verdict.seen["races called off"] += 1
        else:
            verdict.problems.append(f"Race {race} has no file: {refusal}")
        if refusal.code == "no_such_race":
            for run in runs.values():
                verdict.count_as_lost(run)
        return None
    verdict.races += 1
    verdict.seen["sprints"] += _format_of(file) == RaceFormat.SPRINT
    verdict.seen["quick matches"] += file.kind == "quick"
    verdict.seen["rated races"] += _is_rated(file)
    try:
        verify(file)
    except RaceFileError as error:
        verdict.problems.append(f"Race {race} does not verify: {error}")
    judge_clock(verdict, racers, file)
    stored, first_score = people(file), deal_of(file).first_head.score
    standings = [(run.id, run.place, run.score, run.ms) for run in file.players]
    for racer in racers:
        name = f"{racer.name} in {race}"
        for result in racer.results.get(race, ()):
            if [(s.id, s.place, s.score, s.ms) for s in result.standings] != standings:
                verdict.problems.append(f"{name} was told other standings than were stored.")
        run = runs.get(racer) or Run()
        judge_withdrawal(verdict, racer, file)
        if racer.id in stored:
            verdict.judge(name, run, stored[racer.id], first_score=first_score)
        else:  # In another room, or offline at the start.
            verdict.count_as_lost(run)
    return file


def judge_clock(verdict, racers, file):
    """A race is given back no more time than it stood still for, so none is given twice."""
    shown = [racer.rooms[file.race].starts_at for racer in racers if file.race in racer.rooms]
    if not (given := file.starts_at - min(shown, default=file.starts_at)):
        return
    verdict.seen["races given time back"] += 1
    heard = sorted(at for racer in racers for at in racer.heard_at.get(file.race, ()))
    silences = (after - before + _PULSE_SLACK_MS for before, after in pairwise(heard))
    most = _LATE_PULSE_MS + sum(each for each in silences if each > _SHORTEST_OUTAGE_MS)
    if not 0 < given <= most:
        verdict.problems.append(f"Race {file.race} was given {given} ms, and lost {most} at most.")


def judge_withdrawal(verdict, racer, file):
    if file.race in racer.withdrew:
        verdict.seen["countdowns left"] += 1
        if racer.id in people(file):
            verdict.problems.append(f"{racer.name} is ranked in {file.race}, but never saw it.")


def judge_ending(verdict, racers, file):
    """Returns those whose runs somebody else cut short. Only a host's `end` may do that."""
    results = (result for racer in racers for result in racer.results.get(file.race, ()))
    stopped = {row.id for result in results for row in result.standings if row.stopped}
    hosts = {racer.id for racer in racers if file.race in racer.ended}
    if stopped and not hosts:
        verdict.problems.append(f"Runs of {file.race} were cut short, though nobody ended it.")
    verdict.seen["races ended by a host"] += bool(stopped)
    return stopped - hosts


def judge_stats(verdict, racer, files, stats, cut):
    """Each of a racer's games is one win or one loss, in the row of its variant and length."""
    games = (file for file in files if is_game(file, racer.id, cut[file.race]))
    due = Counter((f.variant, f.length, people(f)[racer.id].status == "won") for f in games)
    counted = Counter()
    for row in (*stats.variants, *stats.sprints):
        course = row.variant, getattr(row, "length", None)
        counted.update({(*course, True): row.wins, (*course, False): row.games - row.wins})
    verdict.results.compare(due, counted)
    if Counter(each.race for each in stats.recent) - Counter(file.race for file in files):
        verdict.problems.append(f"The recent races of {racer.name} are not those run, once each.")


def judge_ratings(verdict, racer, files, history, cut):
    """Each rated file is one step of the history, and one win, loss or draw with each rival."""

    def duels(file):
        rivals = people(file).keys() - {racer.id}
        outcomes = {who: duel(file, racer.id, who, cut[file.race]) for who in rivals}
        return {who: outcome for who, outcome in outcomes.items() if outcome}

    rated = [f for f in files if _is_rated(f) and _format_of(f) == history.format and duels(f)]
    due, counted = Counter(file.race for file in rated), Counter(s.race for s in history.races)
    if len(history.races) == _RATED_RACES_SHOWN:  # Of older races, only their number is kept.
        due = Counter(race if race in counted else "older" for race in due)
        counted["older"] = history.me.races - _RATED_RACES_SHOWN
    elif history.me.races != len(history.races):
        verdict.problems.append(f"The rated races of {racer.name} are not those in the history.")
    verdict.ratings.compare(due, counted)
    for file in (file for file in rated if file.race in due - counted):
        where = f"round {file.round} of a {file.kind} room"
        verdict.problems.append(f"{racer.name} was not rated for {file.race}, {where}.")

    ratings = [history.me.rating, *(step.rating - step.change for step in history.races[::-1])]
    if [step.rating for step in history.races[::-1]] != ratings[:-1]:
        verdict.problems.append(f"The rating of {racer.name} is not the sum of its changes.")

    gains = {step.race for step in history.races if step.change > 0}
    for file in (file for file in rated if file.race in gains & racer.ended):
        if cut[file.race] - duels(file).keys():
            verdict.problems.append(f"{racer.name} gained by ending {file.race}.")

    meetings, scored = Counter(pair for file in rated for pair in duels(file).items()), Counter()
    for rival in history.rivals:
        scored[rival.id, "won"] = rival.wins
        scored[rival.id, "lost"] = rival.losses
        scored[rival.id, "drawn"] = rival.draws
    if meetings != scored:
        verdict.problems.append(f"The scores of {racer.name} against rivals are not the races'.")


def judge_table(verdict, racer, rounds, table):
    """A night's table is the sum of its rounds, which `rounds` gives as files by number."""
    verdict.seen["tables of nights"] += 1
    files = [rounds.get(number) for number in range(1, table.rounds + 1)]
    shown = {row.id: (row.place, row.points, row.rounds) for row in table.standings}
    if not all(files) or shown != table_of([places_in(file) for file in files]):
        verdict.problems.append(f"{racer.name} was shown a table that is not its rounds: {shown}")


def _format_of(file):
    return RaceFormat.CLASSIC if file.opening is None else RaceFormat.SPRINT


def _is_rated(file):
    return file.seed_source == "server" and len(people(file)) > 1
