"""`milligan-server verify` on a small machine, with files near the limit of size."""

import json
import sys

import pytest

from milligan_protocol import limits
from milligan_protocol.cards import CARDS_IN_PLAY
from tests.hosting.tools import run
from tests.room.test_files import race

pytestmark = pytest.mark.slow

MIB = 1024 * 1024
WIDEST_NAME = "é梟🦊,[{" * 4


def verify_in_512_mib(tmp_path, text, *, table_lines=0):
    path = tmp_path / "race.json"
    path.write_text(text, encoding="utf-8")
    command = (sys.executable, "-m", "milligan_server", "verify", path)
    done = run("sh", "-c", 'ulimit -v 524288 && exec "$@"', "sh", *command, check=False)
    path.unlink()
    sentence, *table = (done.stdout + done.stderr).splitlines()
    assert len(table) == table_lines
    assert done.returncode == (0 if sentence.startswith("Verified") else 1)
    return sentence


def written(**fields):
    return json.dumps(race() | fields, ensure_ascii=False, separators=(",", ":"))


def fullest_race(turn):
    """Every seat taken, and `turn` played and taken back until every run is at its limit."""
    moves = [[7_199_999, turn], [7_199_999, "u"]] * (limits.MOVES_IN_RUN // 2)
    player = race()["players"][1] | {"name": WIDEST_NAME, "place": 1, "moves": moves}
    players = [player | {"id": f"{seat:032}"} for seat in range(limits.SEATS)]
    return written(players=players, time_limit=limits.MAX_TIME_LIMIT)


def test_the_race_with_the_most_moves_verifies(tmp_path):
    sentence = verify_in_512_mib(tmp_path, fullest_race("65"), table_lines=1 + limits.SEATS)
    assert "64 runs, 320000 moves" in sentence


def test_a_file_as_long_as_any_race_could_make_is_read_and_judged_by_the_rules(tmp_path):
    text = fullest_race("65" + " 1f" * CARDS_IN_PLAY)
    assert len(text) > 52 * MIB
    assert "is not a safe foundation move" in verify_in_512_mib(tmp_path, text)


@pytest.mark.parametrize(
    "value", ["[],", "{},", "0.5,", '"ab",', '[0,"d"],', "[" * 400 + "]" * 400 + ","], ids=range(6)
)
def test_millions_of_small_values_are_refused(tmp_path, value):
    text = '{"format":1,"players":[' + value * (59 * MIB // len(value)) + "0]}"
    assert "more than any race can" in verify_in_512_mib(tmp_path, text)


def with_turn(turn):
    return written(players=[race()["players"][1] | {"moves": [[0, turn]]}])


@pytest.mark.parametrize(
    ("make", "fault"),
    [
        (lambda: with_turn("1f " * 20 * MIB), "length <= 1024 - at `$.players[0].moves[0][1]`"),
        (lambda: written(proof="1f " * 20 * MIB), "length <= 35000 - at `$.proof`"),
        (lambda: written(seed="\ufdfa" * 20 * MIB), "length <= 1024 - at `$.seed`"),
        (lambda: written(seed="é梟🦊" + "x" * 63 * MIB), "too large for the memory"),
    ],
    ids=["turn", "proof", "seed that normalising would lengthen", "wide text"],
)
def test_a_huge_text_is_refused(tmp_path, make, fault):
    assert fault in verify_in_512_mib(tmp_path, make())
