"""The `milligan` command as a process, and the files that it keeps."""

import ast
import asyncio
import json
import os
import pty
import signal
import stat
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

import milligan_client
from milligan_client import MilliganError
from milligan_client.app.profile import Profile
from tests.support.waiting import until


async def milligan(*arguments, stdin="", encoding="utf-8"):
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-m", "milligan_client", *arguments, stdin=pipe, stdout=pipe, stderr=pipe
    )
    out, err = await process.communicate(stdin.encode(encoding))
    return subprocess.CompletedProcess(arguments, process.returncode, out.decode(), err.decode())


async def play_daily(client):
    await client.daily()
    await client.resign()

    async def listed():
        return (await client.daily_info()).me

    await until(listed)


def test_help_does_not_load_textual_or_the_server():
    code = "import sys, milligan_client.cli; print(*{name.split('.')[0] for name in sys.modules})"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"textual", "milligan_server", "redis", "uvloop", "confusable_homoglyphs"} & set(
        loaded
    )


def test_the_client_imports_nothing_that_windows_lacks():
    imported = set()
    for path in Path(milligan_client.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                imported |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                imported.add(node.module)
    posix = {"curses", "fcntl", "grp", "pty", "pwd", "readline", "resource", "termios", "tty"}
    assert "asyncio" in imported
    assert not imported & {*posix, "uvloop", "rattler"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["join", "K7M-Q4X", "--server", "SERVER"], "no room"),
        (["join", "K7M", "Q4X"], "No server is running on this machine"),
        (["stats", "--server", "ftp://x"], "not a server's address"),
        (["play", "--seed", "pysol:0", "--server", "SERVER"], "PySolFC seed"),
        (["play", "--seed", "\udcff", "--server", "SERVER"], "not valid text"),
        (["play", "--deal", "nope"], "No practice deal"),
        (["play", "--short", "--deal", "nope"], "No practice deal"),
        (["--name", "", "stats"], "A name must be"),
        (["replay", "missing.json"], "neither a file nor"),
        (["replay", "cut.json"], "cut off"),
    ],
)
async def test_bad_input_gets_one_sentence(server, tmp_path, arguments, cause):
    (tmp_path / "cut.json").write_text('{"format": 1, "race"')
    done = await milligan(*(server.url if each == "SERVER" else each for each in arguments))
    assert done.returncode == 1
    assert cause in done.stderr
    assert len(done.stderr.splitlines()) == 1


async def test_an_identity_is_carried_read_and_removed(server, player):
    owl, fox = await player(server, "Owl"), await player(server, "Fox")
    await play_daily(owl)
    await play_daily(fox)

    await milligan("identity", "import", "--server", server.url, stdin=fox.welcome.token)
    assert (await milligan("identity", "export")).stdout.strip() == fox.welcome.token
    assert "--yes" in (await milligan("identity", "import", owl.welcome.token)).stderr

    stats = json.loads((await milligan("stats", "--json")).stdout)
    assert [race["race"] for race in stats["recent"]] == [fox.room.race]
    page = (await milligan("leaderboard", "--limit", "1", "--page", "3")).stdout
    assert "1 Fox 0 0:00 you There is no page 3; the last is --page 2." in " ".join(page.split())

    assert (await milligan("identity", "forget", "--yes")).returncode == 0
    board = json.loads((await milligan("leaderboard", "--json", "--period", "week")).stdout)
    assert ([entry["name"] for entry in board["entries"]], board["me"]) == (["Owl"], None)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_leaves_the_terminal_as_it_was(number):
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "milligan_client", "--name", "Fox"]
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    with subprocess.Popen(command, **streams) as process, os.fdopen(ours, "rb", 0) as screen:
        os.close(theirs)
        drawn = b""
        while b"Clubs" not in drawn:
            drawn += screen.read(4096)
        process.send_signal(number)
        with suppress(OSError):  # Linux reports a terminal's end as an error.
            while more := screen.read(4096):
                drawn += more
    assert process.returncode == 128 + number
    for mode, last in ((b"1049", b"l"), (b"1000", b"l"), (b"25", b"h")):  # screen, mouse, cursor
        assert drawn.rpartition(b"\x1b[?" + mode)[2][:1] == last


def test_a_profile_is_private_and_two_terminals_do_not_undo_each_other():
    one, other = Profile(), Profile()
    with one.editing() as saved:
        saved.name = "Fox"
    with other.editing() as saved:
        saved.theme = "light"

    assert (Profile().saved.name, Profile().saved.theme) == ("Fox", "light")
    assert stat.S_IMODE(one.path.stat().st_mode) == 0o600
    assert Profile("owl").saved.name is None


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"form', "damaged"),
        ('{"format": 1, "default_server": "no where"}', "damaged"),
        ('{"format": 1, "name": "\\n"}', "damaged"),
        ('{"format": 2}', "newer"),
    ],
)
def test_a_profile_that_cannot_be_read_is_left_alone(text, cause):
    profile = Profile()
    profile.path.parent.mkdir(parents=True)
    profile.path.write_text(text)
    with pytest.raises(MilliganError, match=cause), profile.editing() as saved:
        saved.name = "Fox"
    assert profile.path.read_text() == text


async def test_a_damaged_token_is_traced_to_its_file(server):
    await milligan("stats", "--server", server.url)
    with Profile().editing() as saved:
        saved.servers[server.http_url].token = "cut"
    assert f"in {Profile().path} is damaged" in (await milligan("stats")).stderr


def test_a_profile_s_name_cannot_leave_its_folder():
    with pytest.raises(MilliganError, match="profile's name"):
        Profile("../elsewhere")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
async def test_a_profile_and_a_token_open_however_they_were_saved(encoding):
    profile, token = Profile(), "0a" * 32
    profile.path.parent.mkdir(parents=True)
    profile.path.write_text('{"format": 1,\r\n"name": "Zoë 🦊"}\r\n', encoding=encoding)

    await milligan("identity", "import", stdin=f"{token}\r\n", encoding=encoding)
    saved = Profile().saved
    assert (saved.name, saved.servers["local"].token) == ("Zoë 🦊", token)
