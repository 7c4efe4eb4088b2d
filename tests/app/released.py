"""The files of past releases. `python -m tests.app.released` adds this version's."""

import asyncio
import json
import os
import re
import shutil
import tarfile
import tempfile
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

from milligan_client.app.profile import Credentials, Profile, Seat
from milligan_server.app.admin import backups
from milligan_server.app.settings import StoreSettings
from milligan_server.store import keys
from milligan_server.version import version
from tests.app.history import make_club, make_contests, make_history, token_of, what_players_see
from tests.support.data import winning_line
from tests.support.processes import RedisProcess
from tests.support.servers import RunningServer
from tests.support.waiting import until
from tests.support.wire import Wire, start_race

FOLDER = Path(__file__).parent.parent / "data" / "released"
RELEASES = sorted(path.parent for path in FOLDER.glob("*/backup.jsonl.gz"))
BACKUP = FOLDER / "0.1.0" / "backup.jsonl.gz"
BACKUP_HOLDS = "7 races, 3 players, 3 daily deals, 5 leaderboard entries and 0 clubs"
MOVES_SO_FAR = 40


def answers_of(release):
    """The races in a release's backup, and what players saw of the server that it came from."""
    recorded = json.loads((release / "answers.json").read_bytes())
    return recorded["races"], _corrected(release, recorded["answers"])


def _corrected(release, answers):
    """What a release got wrong, or should not have said."""
    for answer in answers.values():
        if "json" in answer:
            answer["json"] = re.sub(r',"room":"\w+"', "", answer["json"])
    if release.name == "0.1.0":
        tables = [answer for answer in answers.values() if answer.get("period") == "day"]
        places = {
            entry["race"]: {"place": entry["place"], "racers": table["total"]}
            for table in tables
            for entry in table["entries"]
        }
        for name in ("Fox", "Owl", "Elk"):
            stats = answers[f"{name} stats"]
            stats["variants"][0]["races_won"] = int(name == "Fox")
            for race in stats["recent"]:
                race |= places.get(race["race"], {})
    return answers


def limited_to(old, new):
    """`new` without the fields that were added after `old` was recorded."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {field: limited_to(old[field], new[field]) for field in old if field in new}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(limited_to, old, new))
    return new


def race_under_way(release):
    """The code of the room in which the release's Redis holds Fox's unfinished run of seed 1."""
    return json.loads((release / "answers.json").read_bytes())["under_way"]


def club_of(release):
    """The tokens and the invitation of `make_club`, for a release that had them."""
    return json.loads((release / "answers.json").read_bytes()).get("club")


def contests_of(release):
    return json.loads((release / "answers.json").read_bytes()).get("contests")


def unpack_redis(sample, directory):
    (directory / "appendonlydir").mkdir(parents=True)
    with tarfile.open(sample / "redis.tar.gz") as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            (directory / member.name).write_bytes(archive.extractfile(member).read())


@asynccontextmanager
async def recording():
    """A fresh Redis, a server on it, and a way to connect."""
    async with AsyncExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        redis = await stack.enter_async_context(RedisProcess(scratch, aof_use_rdb_preamble="no"))
        server = await RunningServer([]).start(redis.url)
        stack.push_async_callback(server.stop)

        async def connect(server, name, **hello):
            wire = await Wire.open(server.url)
            stack.push_async_callback(wire.close)
            await wire.hello(name, **hello)
            return wire

        yield redis, server, connect


async def _record(folder):
    async with recording() as (redis, server, connect):
        races = await make_history(server, connect)
        sprint, club = await make_club(server, connect)
        races.append(sprint)
        contests = await make_contests(server, connect)
        answers = await what_players_see(server, connect, races, contests)
        folder.mkdir(parents=True)  # A release's files are never written twice.
        destination = str(folder / "backup.jsonl.gz")
        await backups.save(StoreSettings(redis=redis.url), destination, keep_days=None)

        fox = await connect(server, "Fox", token=token_of("Fox"))
        code = (await start_race(fox, seed="1"))["code"]
        await fox.play(*winning_line()[:MOVES_SO_FAR])
        await server.stop()
        await save_redis(redis, folder / "redis.tar.gz")
        _save_profile(redis.directory, code, folder / "profile.json")
    (folder / "race.json").write_bytes(answers[f"Fox record {races[0]}"]["json"].encode())
    (folder / "sprint.json").write_bytes(answers[f"Fox record {sprint}"]["json"].encode())
    recorded = {"races": races, "answers": answers, "under_way": code, "club": club}
    recorded["contests"] = contests
    (folder / "answers.json").write_text(json.dumps(recorded, sort_keys=True) + "\n")


async def save_redis(redis, destination):
    files = redis.directory / "appendonlydir"
    # Or the years until the sample is opened would be an outage.
    await redis.call("DEL", keys.pulse(0, clustered=False))
    await redis.call("BGREWRITEAOF")
    await until(lambda: not any(files.glob("*.1.*")))
    await redis.kill()
    with tarfile.open(destination, "w:gz") as archive:
        archive.add(files, files.name)


def _save_profile(home, code, destination):
    os.environ["MILLIGAN_HOME"] = str(home)
    profile, server = Profile(), "https://example.org"
    with profile.editing() as saved:
        saved.name, saved.theme, saved.auto_play = "Fox", "light", False
        saved.default_server = saved.last_server = server
        saved.servers = {server: Credentials(token_of("Fox"), "sesame")}
        saved.seats = [Seat(server, code, "Miss Milligan", until=1e9)]
    shutil.copyfile(profile.path, destination)


if __name__ == "__main__":
    asyncio.run(_record(FOLDER / version()))
