"""Recorded games that tests play through."""

import json
from pathlib import Path

import pytest

from milligan_protocol.deals import deck_for
from milligan_server.engine import RULES, Game

_TESTS = Path(__file__).parent.parent


def _read_lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


WINS = _read_lines(_TESTS / "data" / "wins.jsonl")
ENDINGS = _read_lines(_TESTS / "data" / "endings.jsonl")


def new_game(variant, seed):
    return Game(RULES[variant], deck_for(seed))


def winning_line(variant="miss-milligan", seed="1"):
    return next(win["moves"] for win in WINS if (win["variant"], win["seed"]) == (variant, seed))


def sprint_of(variant="miss-milligan", seed="1"):
    """A recorded win cut where its stock runs out: the opening as text, and the moves after it."""
    line = winning_line(variant, seed)
    cut = len(line) - line[::-1].index("d")
    return " ".join(line[:cut]), line[cut:]


def pysolfc_data(name):
    """Games and deals recorded from PySolFC, which are not ours to ship."""
    path = _TESTS.parent.parent / "shared" / "data" / name
    if not path.exists():
        pytest.skip(f"PySolFC's recorded data is not at ../shared/data/{name}")
    return _read_lines(path)
