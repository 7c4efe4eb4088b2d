"""Measure sprints: what they cost, and how bots other than the grader's fare in them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, cycle, islice
from random import Random
from statistics import median
from time import process_time

from tables import share

from milligan_protocol.deals import deck_for
from milligan_protocol.vocabulary import Grade, Length, Strength, Variant
from milligan_server.engine import RULES, Game, position_after
from milligan_server.solver import SPRINT_SECONDS, Sprint, bot_run, find_sprint
from milligan_server.solver.trials import Turns, in_turns, rearrangements

FIELD = (Strength.BEGINNER, Strength.BEGINNER, Strength.REGULAR, Strength.EXPERT)
RACES = 3
TIME_LIMITS = {Length.STANDARD: 600, Length.SHORT: 300}


@dataclass(frozen=True)
class BotGame:
    strength: Strength
    won: bool
    seconds: float
    moves: int


@dataclass(frozen=True)
class Sample:
    grade: Grade
    cpu: list[float]
    """For each seed before it that gave no sprint, and then for its own."""
    cards_up: int
    known_win: Turns
    races: list[list[BotGame]]


Samples = Sequence[Sample]


def samples_of(variant: Variant, length: Length, prefix: str) -> Iterator[Sample]:
    cpu: list[float] = []
    for number in count(1):
        seed, start = f"{prefix}-{number}", process_time()
        # With no time limit, a slow or busy machine measures the same sprints.
        sprint = find_sprint(variant, seed, length, seconds=math.inf)
        cpu.append(process_time() - start)
        if sprint:
            yield measure(variant, length, seed, sprint, cpu)
            cpu = []


def measure(
    variant: Variant, length: Length, seed: str, sprint: Sprint, cpu: list[float]
) -> Sample:
    rules, deck, rng = RULES[variant], deck_for(seed), Random(seed)
    start = position_after(rules, deck, " ".join(sprint.opening))

    def play_bot(strength: Strength) -> BotGame:
        run = bot_run(variant, deck, strength, rng_seed=rng.getrandbits(64), position=start)
        game = Game(rules, deck, position=start)
        for _, turn in run:
            game.replay(turn)
        seconds = run[-1][0] / 1000 if run else 0
        return BotGame(strength, game.won and seconds < TIME_LIMITS[length], seconds, len(run))

    return Sample(
        grade=sprint.grade,
        cpu=cpu,
        cards_up=start.foundation_count,
        known_win=in_turns(Game(rules, deck, position=start), sprint.line),
        races=[[play_bot(strength) for strength in FIELD] for _ in range(RACES)],
    )


def games_of(samples: Samples, strength: Strength) -> list[BotGame]:
    races = [race for sample in samples for race in sample.races]
    return [game for race in races for game in race if game.strength is strength]


def wins(samples: Samples, strength: Strength) -> str:
    return share([game.won for game in games_of(samples, strength)])


def middle(values: Sequence[float], unit: str = "") -> str:
    return f"{median(values):.0f}{unit}" if values else "-"


def fewest_and_middle(values: Sequence[int]) -> str:
    return f"{min(values)} / {middle(values)}"


def time_to_win(samples: Samples, strength: Strength) -> str:
    return middle([game.seconds for game in games_of(samples, strength) if game.won], " s")


def races_cleared(samples: Samples) -> str:
    races = [race for sample in samples for race in sample.races]
    cleared = sum(any(game.won for game in race) for race in races)
    return f"{cleared / len(races):.1%}"


def column(variant: Variant, length: Length, prefix: str, sprints: int) -> dict[str, str]:
    """One variant's figures, by their row's heading."""
    samples = list(islice(samples_of(variant, length, prefix), sprints))
    grades = [[sample for sample in samples if sample.grade is grade] for grade in Grade]
    most = max(map(len, grades))
    evened = [sample for graded in grades for sample in islice(cycle(graded), most)]
    mixes = (samples, evened)
    by_hand = [len(sample.known_win) for sample in samples]
    rearranged = [rearrangements(sample.known_win) for sample in samples]
    cpu = [seconds for sample in samples for seconds in sample.cpu]
    regular_wins = [game for game in games_of(samples, Strength.REGULAR) if game.won]

    rows = {}
    for strength in Strength:
        rows[f"{strength.title()} bot wins"] = _of_mixes(*(wins(m, strength) for m in mixes))
    rows["Races that somebody clears"] = _of_mixes(*map(races_cleared, mixes))
    for strength in Strength:
        times = (time_to_win(mix, strength) for mix in mixes)
        rows[f"{strength.title()} bot's median time to win"] = _of_mixes(*times)
    rows |= {
        "Regular bot's median moves by hand": middle([game.moves for game in regular_wins]),
        "Known win's moves by hand: fewest / median": fewest_and_middle(by_hand),
        "Those not to a foundation: fewest / median": fewest_and_middle(rearranged),
        "Median cards up at the start": middle([sample.cards_up for sample in samples]),
        "Easy / medium / hard sprints": " / ".join(str(len(graded)) for graded in grades),
    }
    for strength in Strength:
        by_grade = " / ".join(wins(graded, strength) for graded in grades)
        rows[f"{strength.title()} bot wins, by grade"] = by_grade
    in_time = [sample.cpu[-1] <= SPRINT_SECONDS for sample in samples]
    return rows | {
        "Seeds that give a sprint": f"{sprints / len(cpu):.0%}",
        f"Sprints found within {SPRINT_SECONDS:g} s": share(in_time),
        "CPU for each sprint": f"{sum(cpu) / sprints:.2f} s",
    }


def _of_mixes(as_found: str, evened: str) -> str:
    return f"{as_found} ({evened})"
