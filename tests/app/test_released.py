"""Whatever a release wrote, every later one must open."""

import json
import shutil
import time

import msgspec
import pytest

from milligan_client.app.profile import Profile
from milligan_server.app.admin import backups
from milligan_server.app.cli import offline
from milligan_server.store.backup_file import read_records
from milligan_server.store.clock import Clock
from tests.app.history import LAST_EVENING, token_of, what_players_see
from tests.app.released import (
    MOVES_SO_FAR,
    RELEASES,
    answers_of,
    club_of,
    contests_of,
    limited_to,
    race_under_way,
    unpack_redis,
)
from tests.app.stores import RECORDS
from tests.support.data import winning_line
from tests.support.processes import RedisProcess

each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)


@pytest.fixture(autouse=True)
def _on_the_last_evening(monkeypatch):
    """Or a contest would be given back all the time since its sample was made."""
    skew_ms = int(1000 * (LAST_EVENING.timestamp() - time.time()))
    monkeypatch.setattr(Clock, "skew_ms", skew_ms)


@each_release
async def test_its_backup_gives_players_the_answers_that_they_had(
    release, settings, start_server, connect
):
    races, before = answers_of(release)
    await backups.load(settings, release / "backup.jsonl.gz", replace=False)
    server = await start_server(keep_races_days=36500)
    seen = await what_players_see(server, connect, races, contests_of(release))
    assert limited_to(before, seen) == before


@each_release
async def test_its_redis_gives_the_same_answers_and_its_race_goes_on(
    release, tmp_path, start_server, connect
):
    races, before = answers_of(release)
    unpack_redis(release, tmp_path)
    async with RedisProcess(tmp_path) as redis:
        server = await start_server(redis=redis.url, keep_races_days=36500)
        seen = await what_players_see(server, connect, races, contests_of(release))
        assert limited_to(before, seen) == before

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


@pytest.mark.parametrize("release", [*filter(club_of, RELEASES)], ids=lambda release: release.name)
async def test_its_devices_members_and_bans_hold_and_its_sprint_verifies(
    release, settings, start_server, connect
):
    offline.verify(release / "sprint.json")
    await backups.load(settings, release / "backup.jsonl.gz", replace=False)
    server, club = await start_server(members_only=True), club_of(release)
    fox = await connect(server, "Fox", token=token_of("Fox"))
    assert (await connect(server, "Fox", token=club["linked"])).id == fox.id
    await connect(server, "Hare", invite=club["invite"])
    for reason in ("signed_out", "banned"):
        error = await (await connect(server)).ask("hello", v=1, name="Fox", token=club[reason])
        assert error["reason"] == reason


def test_every_kind_of_record_is_in_some_released_backup():
    kinds = set()
    for release in RELEASES:
        with (release / "backup.jsonl.gz").open("rb") as stream:
            kinds.update(map(type, read_records(stream, RECORDS)))
    assert kinds == set(RECORDS)
