"""Recorded games that tests play through."""

import json
from pathlib import Path

import pytest

_TESTS = Path(__file__).parent.parent


def _read_lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


WINS = _read_lines(_TESTS / "data" / "wins.jsonl")
ENDINGS = _read_lines(_TESTS / "data" / "endings.jsonl")


def winning_line(variant="miss-milligan", seed="1"):
    return next(win["moves"] for win in WINS if (win["variant"], win["seed"]) == (variant, seed))


def pysolfc_data(name):
    """Games and deals recorded from PySolFC, which are not ours to ship."""
    path = _TESTS.parent.parent / "shared" / "data" / name
    if not path.exists():
        pytest.skip(f"PySolFC's recorded data is not at ../shared/data/{name}")
    return _read_lines(path)
