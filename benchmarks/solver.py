"""Measure the solver, the bots, sprints and the coach on seeds that nothing was tuned on."""

import argparse
import platform
import resource
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from time import process_time

import coach
import sprints
from tables import print_table, share

from milligan_protocol.cards import CARDS_IN_PLAY
from milligan_protocol.deals import deck_for
from milligan_protocol.vocabulary import Grade, Length, Strength, Variant
from milligan_server.engine import RULES, Game
from milligan_server.solver import DEEP_CAP, PROOF_SECONDS, advise, bot_run, judge, prove

SOLVER_SECONDS = 5.0


@dataclass(frozen=True)
class BotGame:
    score: int
    minutes: float
    cpu: float
    judged: bool
    """Whether its last position was shown to be a dead end, or not to be one."""
    verdict_cpu: float

    @property
    def won(self) -> bool:
        return self.score == CARDS_IN_PLAY


@dataclass(frozen=True)
class Trial:
    grade: Grade | None
    cpu: float
    bots: dict[Strength, BotGame]
    hint_cpu: float
    """The slowest plan on the way through the game."""


Trials = Sequence[Trial]


def run_trial(variant: Variant, seed: str, number: int) -> Trial:
    start = process_time()
    proof = prove(variant, seed, seconds=SOLVER_SECONDS)
    cpu = process_time() - start
    deck = deck_for(seed)
    bots = {strength: play_bot(variant, deck, strength, number) for strength in Strength}
    return Trial(proof.grade if proof else None, cpu, bots, slowest_hint(variant, deck))


def play_bot(variant: Variant, deck: bytes, strength: Strength, rng_seed: int) -> BotGame:
    start = process_time()
    run = bot_run(variant, deck, strength, rng_seed=rng_seed)
    cpu = process_time() - start
    game = Game(RULES[variant], deck)
    for _, move in run:
        game.replay(move)
    start = process_time()
    verdict = judge(variant, game.position, cap=DEEP_CAP, goal=game.position.foundation_count + 1)
    judged = verdict.lost or verdict.line is not None
    minutes = run[-1][0] / 60_000
    return BotGame(game.position.foundation_count, minutes, cpu, judged, process_time() - start)


def slowest_hint(variant: Variant, deck: bytes) -> float:
    game, slowest = Game(RULES[variant], deck), 0.0
    while True:
        start = process_time()
        moves = advise(variant, game.position).moves
        slowest = max(slowest, process_time() - start)
        if not moves:
            return slowest
        for move in moves:
            game.replay(move)


def solved_within(trials: Trials, seconds: float) -> str:
    return share([trial.grade is not None and trial.cpu <= seconds for trial in trials])


def cpu_per_proof(trials: Trials, seconds: float, grade: Grade | None = None) -> str:
    """The cost of giving each seed `seconds`, failures included, for each deal that it yields."""
    found = sum(
        t.grade is not None and t.cpu <= seconds and grade in (None, t.grade) for t in trials
    )
    return f"{sum(min(t.cpu, seconds) for t in trials) / found:.2f} s" if found else "-"


def minutes_to_win(games: Sequence[BotGame]) -> str:
    wins = [game.minutes for game in games if game.won]
    return f"{median(wins):.1f} min" if wins else "-"


def column(trials: Trials) -> dict[str, str]:
    """One variant's figures, by their row's heading."""
    rows = {
        "Solved within 1 s": solved_within(trials, 1),
        "Solved within 5 s": solved_within(trials, SOLVER_SECONDS),
        "CPU for each proven deal, 1 s a seed": cpu_per_proof(trials, 1),
    }
    for grade, seconds in PROOF_SECONDS.items():
        rows[f"CPU for each {grade} deal, {seconds:g} s a seed"] = cpu_per_proof(
            trials, seconds, grade
        )
    for strength in Strength:
        games = [trial.bots[strength] for trial in trials]
        rows[f"{strength.title()} bot wins"] = share([game.won for game in games])
        rows[f"{strength.title()} bot's median score"] = f"{median(g.score for g in games):.0f}"
        rows[f"{strength.title()} bot's median time to win"] = minutes_to_win(games)
    for grade in Grade:
        wins = [trial.bots[Strength.EXPERT].won for trial in trials if trial.grade is grade]
        rows[f"Expert bot wins, {grade} deals"] = f"{share(wins)} of {len(wins)}"
    games = [game for trial in trials for game in trial.bots.values()]
    losses = [game for game in games if not game.won]
    return rows | {
        "Most CPU for a bot's game": f"{max(game.cpu for game in games):.2f} s",
        "Most CPU for a hint": f"{max(trial.hint_cpu for trial in trials):.2f} s",
        "Bots' lost games judged dead or alive": (
            f"{sum(game.judged for game in losses)} of {len(losses)}"
        ),
        "Most CPU to judge one": f"{max(game.verdict_cpu for game in games):.2f} s",
    }


def measure_deals(prefix: str, seeds: int) -> None:
    columns: dict[str, dict[str, str]] = {}
    for variant in Variant:
        print(f"Playing {seeds} deals of {variant} ...", file=sys.stderr)
        numbers = range(1, seeds + 1)
        columns[variant] = column([run_trial(variant, f"{prefix}-{n}", n) for n in numbers])
    print_table(columns)


def measure_sprints(prefix: str, seeds: int) -> None:
    for length in Length:
        columns: dict[str, dict[str, str]] = {}
        for variant in Variant:
            print(f"Racing {seeds} {length} sprints of {variant} ...", file=sys.stderr)
            columns[variant] = sprints.column(variant, length, prefix, seeds)
        print_table(columns, corner=f"{length.title()} sprints")
    print("Figures in brackets are for an even mix of the three grades.")


def measure_coach(prefix: str, seeds: int) -> None:
    for length in Length:
        columns: dict[str, dict[str, str]] = {}
        for variant in Variant:
            print(f"Coaching {seeds} {length} sprints of {variant} ...", file=sys.stderr)
            columns[variant] = coach.column(variant, length, prefix, seeds)
        print_table(columns, corner=f"The coach, in {length} sprints")


PARTS = {"deals": measure_deals, "sprints": measure_sprints, "coach": measure_coach}


def peak_megabytes() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=PARTS, help="run only this part")
    parser.add_argument("--seeds", type=int, default=100, help="how many for each variant")
    parser.add_argument("--prefix", default="measure", help="seeds are PREFIX-1, PREFIX-2, ...")
    options = parser.parse_args()
    if options.seeds < 1:
        parser.error("--seeds must be at least 1.")

    for name, measure in PARTS.items():
        if options.part in (None, name):
            measure(options.prefix, options.seeds)
    print(f"Peak memory {peak_megabytes():.0f} MB, on Python {platform.python_version()}.")


if __name__ == "__main__":
    main()
