"""The files of past releases. `python -m tests.app.released` adds this version's."""

import asyncio
import json
import tempfile
from contextlib import AsyncExitStack
from pathlib import Path

from milligan_server.app import backups
from milligan_server.app.settings import StoreSettings
from milligan_server.version import version
from tests.app.history import make_history, what_players_see
from tests.support.processes import RedisProcess
from tests.support.servers import RunningServer
from tests.support.wire import Wire

FOLDER = Path(__file__).parent.parent / "data" / "released"
RELEASES = sorted(path.parent for path in FOLDER.glob("*/backup.jsonl.gz"))
BACKUP = FOLDER / "0.1.0" / "backup.jsonl.gz"
BACKUP_HOLDS = "7 races, 3 players, 3 daily deals and 5 leaderboard entries"


def answers_of(release):
    """The races in a release's backup, and what players saw of the server that it came from."""
    recorded = json.loads((release / "answers.json").read_bytes())
    return recorded["races"], recorded["answers"]


async def _record(folder):
    async with AsyncExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        redis = await stack.enter_async_context(RedisProcess(scratch))
        server = await RunningServer([]).start(redis.url)
        stack.push_async_callback(server.stop)

        async def connect(server, name, **hello):
            wire = await Wire.open(server.url)
            stack.push_async_callback(wire.close)
            await wire.hello(name, **hello)
            return wire

        races = await make_history(server, connect)
        answers = await what_players_see(server, connect, races)
        folder.mkdir(parents=True)  # A release's files are never written twice.
        destination = str(folder / "backup.jsonl.gz")
        await backups.save(StoreSettings(redis=redis.url), destination, keep_days=None)
    (folder / "race.json").write_bytes(answers[f"Fox record {races[0]}"]["json"].encode())
    recorded = json.dumps({"races": races, "answers": answers}, sort_keys=True)
    (folder / "answers.json").write_text(recorded + "\n")


if __name__ == "__main__":
    asyncio.run(_record(FOLDER / version()))
