import asyncio
from multiprocessing import resource_tracker

import pytest

from milligan_client import Client
from milligan_client.app.profile import Profile
from milligan_client.app.user import User
from milligan_client.ui.app import MilliganApp
from milligan_client.ui.look import Look
from tests.client.terminal import Terminal


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Settings of the test's own, and no usual port on which to find somebody else's server."""
    monkeypatch.setenv("MILLIGAN_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("MILLIGAN_PORT", "0")
    monkeypatch.setenv("MILLIGAN_DEAL_POOL", "0")
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.chdir(tmp_path)
    return tmp_path / "home"


@pytest.fixture
async def player(start_server):
    """Opens library clients: `await player(server, "Fox")`."""
    clients = []

    async def open_client(server, name, **options):
        clients.append(await Client(server.url, name, **options).open())
        return clients[-1]

    yield open_client
    await asyncio.gather(*(client.close() for client in clients))


@pytest.fixture
async def terminal(start_server):
    """Opens the terminal client: `await terminal(server, "Fox", activity, **its_arguments)`."""
    # The server's workers need this, and it cannot start once Textual has taken over stderr.
    resource_tracker.ensure_running()
    running = []

    async def open_terminal(
        server, name, activity, *arguments, size=(80, 24), look=None, auto=True, named=True
    ):
        user = User(Profile("".join(filter(str.isalnum, name))), server=server and server.url)
        with user.profile.editing() as saved:
            saved.name, saved.auto_play = name if named else None, auto
        app = MilliganApp(user, look or Look(), lambda app: activity(app, *arguments))
        opened, finish = asyncio.get_running_loop().create_future(), asyncio.Event()

        # Textual keeps the running app in a context variable, so each needs a task of its own.
        async def run():
            async with app.run_test(size=size) as pilot:
                opened.set_result(Terminal(app, pilot))
                await finish.wait()

        task = asyncio.create_task(run())
        running.append((finish, task))
        await asyncio.wait([opened, task], return_when=asyncio.FIRST_COMPLETED)
        return opened.result() if opened.done() else task.result()

    yield open_terminal
    for finish, task in reversed(running):  # Each puts back the stdout that it found.
        finish.set()
        await task
