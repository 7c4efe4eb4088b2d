"""Whatever a release wrote, every later one must open."""

import json
import shutil
import tarfile
import typing

import msgspec
import pytest

from milligan_client.app.profile import Profile
from milligan_server.app import backups, offline
from milligan_server.store.backup_file import read_records
from milligan_server.store.records import Record
from tests.app.history import token_of, what_players_see
from tests.app.released import MOVES_SO_FAR, RELEASES, answers_of, race_under_way
from tests.support.data import winning_line
from tests.support.processes import RedisProcess

each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)


def limited_to(old, new):
    """`new` without the fields that were added after `old` was recorded."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {field: limited_to(old[field], new[field]) for field in old if field in new}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(limited_to, old, new))
    return new


@each_release
async def test_its_backup_gives_players_the_answers_that_they_had(
    release, settings, start_server, connect
):
    races, before = answers_of(release)
    await backups.load(settings, release / "backup.jsonl.gz", replace=False)
    server = await start_server(keep_races_days=36500)
    assert limited_to(before, await what_players_see(server, connect, races)) == before


@each_release
async def test_its_redis_gives_the_same_answers_and_its_race_goes_on(
    release, tmp_path, start_server, connect
):
    races, before = answers_of(release)
    (tmp_path / "appendonlydir").mkdir()
    with tarfile.open(release / "redis.tar.gz") as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            (tmp_path / member.name).write_bytes(archive.extractfile(member).read())
    async with RedisProcess(tmp_path) as redis:
        server = await start_server(redis=redis.url, keep_races_days=36500)
        assert limited_to(before, await what_players_see(server, connect, races)) == before

        await server.advance(60)
        fox = await connect(server, "Fox", token=token_of("Fox"))
        await fox.do("join", code=race_under_way(release))
        fox.seq = (await fox.expect("board", seq=MOVES_SO_FAR))["seq"]
        await fox.play(*winning_line()[MOVES_SO_FAR:])
        assert (await fox.expect("result"))["standings"][0]["score"] == 104
        await server.stop()


@each_release
def test_its_client_settings_open_whole(release, tmp_path, monkeypatch):
    monkeypatch.setenv("MILLIGAN_HOME", str(tmp_path))
    (tmp_path / "profiles").mkdir()
    written = json.loads(shutil.copy(release / "profile.json", Profile().path).read_bytes())
    assert limited_to(written, msgspec.to_builtins(Profile().saved)) == written


@each_release
def test_its_race_file_verifies(release, capsys):
    offline.verify(release / "race.json")
    assert capsys.readouterr().out.startswith("Verified: miss-milligan, 3 runs")


def test_every_kind_of_record_is_in_some_released_backup():
    kinds = set()
    for release in RELEASES:
        with (release / "backup.jsonl.gz").open("rb") as stream:
            kinds.update(map(type, read_records(stream)))
    assert kinds == set(typing.get_args(Record))
