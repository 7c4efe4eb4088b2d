"""Holding what racers were shown, and what their records say, against the stored race files."""

from collections import Counter, defaultdict

from milligan_client import Refused
from milligan_protocol.racefile import RaceFileError, read_race_file
from milligan_protocol.vocabulary import RaceFormat
from milligan_server.room.deals import deal_of
from milligan_server.room.files import verify
from tests.faults.ledger import Run

_RATED_RACES_SHOWN = 100


async def audit(verdict, racers):
    """Everything that these racers have played, on servers where nobody else has."""
    races = dict.fromkeys(race for racer in racers for race in (*racer.runs, *racer.results))
    files = [file for race in races if (file := await audit_race(verdict, racers, race))]
    rounds = defaultdict(dict)
    for file in files:
        rounds[file.room][file.round] = file
    for racer in racers:
        own = [file for file in files if racer.id in _people(file)]
        judge_stats(verdict, racer, own, await racer.client.stats())
        for race_format in RaceFormat:
            history = await racer.client.rating_history(format=race_format)
            judge_ratings(verdict, racer, own, history)
        for code, table in racer.tables:
            judge_table(verdict, racer, rounds[code], table)
    verdict.seen["nights"] += len({code for racer in racers for code, _ in racer.tables})


async def audit_race(verdict, racers, race):
    """Returns the race's file, if it has one."""
    runs = {racer: racer.runs[race] for racer in racers if race in racer.runs}
    try:
        file = read_race_file((await racers[0].client.record(race)).encode())
    except Refused as refusal:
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
    stored, first_score = _people(file), deal_of(file).first_head.score
    standings = [(run.id, run.place, run.score, run.ms) for run in file.players]
    for racer in racers:
        name = f"{racer.name} in {race}"
        for result in racer.results.get(race, ()):
            if [(s.id, s.place, s.score, s.ms) for s in result.standings] != standings:
                verdict.problems.append(f"{name} was told other standings than were stored.")
        run = runs.get(racer) or Run()
        if racer.id in stored:
            verdict.judge(name, run, stored[racer.id], first_score=first_score)
        else:  # In another room, or offline at the start.
            verdict.count_as_lost(run)
    return file


def judge_stats(verdict, racer, files, stats):
    """Each of a racer's files is one win or one loss, in the row of its variant and length."""
    due = Counter((f.variant, f.length, _people(f)[racer.id].status == "won") for f in files)
    counted = Counter()
    for row in (*stats.variants, *stats.sprints):
        course = row.variant, getattr(row, "length", None)
        counted.update({(*course, True): row.wins, (*course, False): row.games - row.wins})
    verdict.results.compare(due, counted)
    if Counter(each.race for each in stats.recent) - Counter(file.race for file in files):
        verdict.problems.append(f"The recent races of {racer.name} are not those run, once each.")


def judge_ratings(verdict, racer, files, history):
    """Each rated file is one step of the history, and one win, loss or draw with each rival."""
    rated = [file for file in files if _is_rated(file) and _format_of(file) == history.format]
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

    meetings, scored = Counter(), Counter()
    for file in rated:
        rivals = _people(file)
        place = rivals.pop(racer.id).place
        meetings.update((who, place < run.place, place > run.place) for who, run in rivals.items())
    for rival in history.rivals:
        scored[rival.id, True, False] = rival.wins
        scored[rival.id, False, True] = rival.losses
        scored[rival.id, False, False] = rival.draws
    if meetings != scored:
        verdict.problems.append(f"The scores of {racer.name} against rivals are not the races'.")


def judge_table(verdict, racer, rounds, table):
    """A night's table is the sum of its rounds, which `rounds` gives as files by number."""
    verdict.seen["tables of nights"] += 1
    files = [rounds.get(number) for number in range(1, table.rounds + 1)]
    shown = {row.id: (row.place, row.points, row.rounds) for row in table.standings}
    if not all(files) or shown != _table_of(files):
        verdict.problems.append(f"{racer.name} was shown a table that is not its rounds: {shown}")


def _table_of(files):
    """A round gives a point for racing, and one for each person beaten."""
    points, firsts = defaultdict(lambda: [None] * len(files)), Counter()
    for index, file in enumerate(files):
        places = {who: run.place for who, run in _people(file).items()}
        for who, place in places.items():
            points[who][index] = 1 + sum(place < other for other in places.values())
            firsts[who] += place == min(places.values())
    merits = {who: (sum(filter(None, rounds)), firsts[who]) for who, rounds in points.items()}
    return {
        who: (1 + sum(other > merit for other in merits.values()), merit[0], points[who])
        for who, merit in merits.items()
    }


def _people(file):
    return {run.id: run for run in file.players if run.kind == "human"}


def _format_of(file):
    return RaceFormat.CLASSIC if file.opening is None else RaceFormat.SPRINT


def _is_rated(file):
    return file.seed_source == "server" and len(_people(file)) > 1
