"""`milligan-server verify`, and the checks behind it."""

import json
import subprocess
import sys

import pytest

from milligan_protocol import limits
from milligan_protocol.deals import commitment_for
from milligan_protocol.racefile import RaceFileError, read_race_file
from milligan_server.room.files import verify
from tests.support.data import winning_line

LINE = winning_line()


def race():
    moves = [[1000 * number, move] for number, move in enumerate(LINE, start=1)]
    fox = {"id": "a", "name": "Fox", "kind": "human", "status": "won", "place": 1, "score": 104}
    owl = {"id": "b", "name": "梟", "kind": "human", "status": "resigned", "place": 2, "score": 0}
    return {
        "format": 1,
        "race": "0" * 34,
        "kind": "race",
        "variant": "miss-milligan",
        "seed": "1",
        "seed_source": "host",
        "commitment": commitment_for("miss-milligan", "1"),
        "undo": True,
        "starts_at": 0,
        "time_limit": 1800,
        "players": [
            fox | {"ms": moves[-1][0], "moves": moves},
            owl | {"ms": 0, "moves": [[5, "65"], [9, "u"]]},
        ],
    }


def changed(path, value):
    file = holder = race()
    for step in path[:-1]:
        holder = holder[step]
    holder[path[-1]] = value
    return json.dumps(file).encode()


def run_verify(path):
    command = [sys.executable, "-m", "milligan_server", "verify", str(path)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_a_resaved_file_reads_the_same(encoding):
    resaved = json.dumps(race(), indent=4, sort_keys=True, ensure_ascii=False).replace("\n", "\r\n")
    file = read_race_file(resaved.encode(encoding))
    assert file == read_race_file(json.dumps(race()).encode())
    verify(file)


def test_a_whole_number_may_be_written_with_a_point():
    text = json.dumps(race())
    resaved = json.dumps(json.loads(text, parse_int=float))
    assert read_race_file(resaved.encode()) == read_race_file(text.encode())


@pytest.mark.parametrize(
    ("path", "value", "fault"),
    [
        (["seed"], "2", "commitment does not match"),
        (["seed"], " 1", "not in its normal form"),
        (["variant"], "millie", "commitment does not match"),
        (["variant"], "klondike", "variant is not one of"),
        (["commitment"], "0" * 64, "commitment does not match"),
        (["format"], 3, "up to format 2 only"),
        (["format"], "1", "Expected `int`, got `str` - at `$.format`"),
        (["players", 0, "ms"], 0.5, "Expected `int`, got `float`"),
        (["undo"], False, "Player 梟: move 2 ('u') is illegal. Undo is switched off"),
        (["time_limit"], 100, "Player Fox: move 100 is timed after the time limit"),
        (["proof"], "d", "winning line does not win"),
        (["players"], [], "1 to 64 players"),
        (["players", 0, "moves", 2, 1], "1f", "Player Fox: move 3 ('1f') is illegal"),
        (["players", 0, "moves", 0, 1], "6*", "written in full"),
        (["players", 0, "moves", 0, 1], "65 d", "not a safe foundation move"),
        (["players", 0, "moves", 0, 1], "\x1b[2J", "move 1 ('\\x1b[2J') is illegal"),
        (["players", 0, "moves", 4, 0], 1, "Player Fox: move 5 is timed before"),
        (["players", 0, "ms"], 1, "Player Fox: the file gives a time of 1 ms"),
        (["players", 0, "status"], "resigned", "cannot be 'resigned'"),
        (["players", 1, "status"], "won", "cannot be 'won'"),
        (["players", 1, "status"], "stuck", "cannot be 'stuck'"),
        (["players", 1, "score"], 3, "Player 梟: the file gives a score of 3"),
        (["players", 1, "score"], "0", "Expected `int`"),
        (["players", 1, "place"], 1, "Player 梟: the file gives place 1"),
        (["players", 1, "id"], "a", "same id"),
    ],
)
def test_a_contradiction_is_named(path, value, fault):
    with pytest.raises(RaceFileError) as refused:
        verify(read_race_file(changed(path, value)))
    assert fault in str(refused.value)


@pytest.mark.parametrize(
    ("data", "fault"),
    [
        (json.dumps(race()).encode()[:-40], "cut off"),
        (json.dumps(race()).encode("utf-16")[:-41], "cut off"),
        (b"", "empty"),
        (b"[1]", "not a race file"),
        (b"[" * 100_000, "not a race file"),
        (b'{"format": 1, "format": 1}', "same field twice"),
        (changed(["players", 0, "name"], "\ud800").replace(b'"won"', b'"\\ud800"'), "Player"),
    ],
    ids=range(7),
)
def test_a_damaged_file_is_refused(data, fault):
    with pytest.raises(RaceFileError, match=fault):
        verify(read_race_file(data))


def test_the_command_exits_0_or_1_with_one_line(tmp_path):
    path = tmp_path / "race.json"
    path.write_text(json.dumps(race()))
    assert run_verify(path).returncode == 0

    with path.open("ab") as file:
        file.truncate(limits.RACE_FILE_BYTES + 1)
    for refused, fault in ((run_verify(path), "64 MiB"), (run_verify(tmp_path), "Cannot read")):
        assert (refused.returncode, refused.stderr.count("\n")) == (1, 1)
        assert fault in refused.stderr
