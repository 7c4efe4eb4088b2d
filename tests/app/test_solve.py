import subprocess
import sys

import pytest

from milligan_protocol.vocabulary import Length, Variant
from milligan_seeds import practice_sprints
from tests.support.data import new_game


def solve(*arguments):
    command = [sys.executable, "-m", "milligan_server", "solve", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("variant", Variant)
def test_it_prints_only_a_line_that_wins_the_normalised_seed(variant):
    solved = solve("--variant", variant, "--seed", " 3 ")
    assert (solved.returncode, solved.stderr, solved.stdout.count("\n")) == (0, "", 1)
    game = new_game(variant, "3")
    for move in solved.stdout.split():
        game.replay(move)
    assert game.won


@pytest.mark.parametrize(
    ("flags", "length"), [([], Length.STANDARD), (["--length", "short"], Length.SHORT)]
)
def test_a_sprint_is_its_opening_on_one_line_and_the_rest_of_the_win_on_the_next(flags, length):
    sprint = practice_sprints(Variant.MISS_MILLIGAN, length)[0]
    solved = solve("--format", "sprint", "--seed", sprint.seed.upper(), *flags)
    assert (solved.returncode, solved.stderr) == (0, "")
    assert solved.stdout.splitlines() == [" ".join(sprint.opening), " ".join(sprint.line)]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--seed", "3", "--seconds", "0"], "there may still be one"),
        (["--seed", "3", "--seconds", "0", "--format", "sprint"], "Found no sprint"),
        (["--seed", "3", "--length", "short"], "add --format sprint"),
        (["--seed", "pysol:0"], "a deal number from 1 up"),
        (["--seed", " "], "1 to 64 characters"),
    ],
)
def test_it_exits_1_with_the_cause_and_no_line(arguments, cause):
    failed = solve(*arguments)
    assert (failed.returncode, failed.stdout, failed.stderr.count("\n")) == (1, "", 1)
    assert cause in failed.stderr
