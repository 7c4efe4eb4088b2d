"""The parts of the server benchmark that need no load generator."""

import asyncio
import os
import pty
import select
import statistics
import subprocess
import sys
import tempfile
import termios
import time
from collections.abc import Awaitable, Callable, Mapping
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any

import msgpack
import psutil
import redis
from rig import UNLIMITED, durable_redis, free_port, running
from websockets.asyncio.client import ClientConnection, connect

from milligan_protocol.vocabulary import Period, RaceFormat, Variant
from milligan_server.features.daily import Tables
from milligan_server.features.ratings.ladder import Ladder
from milligan_server.features.ratings.skill import Skill, Step
from milligan_server.room.formats import Course
from milligan_server.store import keys
from milligan_server.store.ranking import Rankings
from milligan_server.store.store import Store

RACERS_AT_ONCE = 50
ON_THE_BOARD = b"Cards up"


def disk() -> None:
    """One write to a Redis that puts it on disk before answering: the least that an `ack` takes."""
    waits = []
    with durable_redis() as (client, _, _):
        for _ in range(3000):
            began = time.perf_counter()
            client.set("key", "value")
            waits.append(1000 * (time.perf_counter() - began))
    percentiles = statistics.quantiles(waits, n=100)
    print(f"  p50 {percentiles[49]:.1f} ms, p99 {percentiles[98]:.1f} ms")


async def ask(socket: ClientConnection, answer: str, **request: Any) -> None:
    await socket.send(msgpack.packb(request))
    while (message := msgpack.unpackb(await socket.recv(decode=False)))["t"] != answer:
        if message["t"] == "error":
            raise RuntimeError(message["message"])


async def short_races(port: int, count: int) -> None:
    async def one_after_another(racer: int) -> None:
        for _ in range(count // RACERS_AT_ONCE):
            async with connect(f"ws://127.0.0.1:{port}", proxy=None) as socket:
                await ask(socket, "welcome", t="hello", v=1, name="Racer", token=f"{racer:064x}")
                await ask(socket, "room", t="create", countdown=0)
                await ask(socket, "board", t="start")
                for seq in range(1, 4):
                    await ask(socket, "ack", t="move", seq=seq, move="d")
                await ask(socket, "left", t="leave")

    await asyncio.gather(*map(one_after_another, range(RACERS_AT_ONCE)))


def expiry() -> None:
    """Memory once 500 short races have expired, and after each of two more lots of 5,000."""
    with running("milligan", "--room-idle", "5", *UNLIMITED) as server:
        client = redis.Redis.from_url(server.redis_url)
        for label, count in (("500", 500), ("5,500", 5000), ("10,500", 5000)):
            asyncio.run(short_races(server.port, count))
            while any(client.exists(keys.due(shard)) for shard in range(keys.SHARDS)):
                time.sleep(1)
            kept = other = 0
            for key in client.scan_iter(count=1000):
                size = client.memory_usage(key, samples=0) or 0
                # A race file is indexed in the archive and in its players' lists of races.
                if b":file:" in key or b"{archive}" in key or key.endswith(b":races"):
                    kept += size
                else:
                    other += size
            resident = psutil.Process(server.pid).memory_info().rss
            print(
                f"  After {label}: server {resident / 2**20:.1f} MiB; "
                f"Redis {other / 2**10:.0f} KiB, plus {kept / 2**20:.1f} MiB of race files"
            )


async def compare_tables(url: str) -> None:
    store, course = Store(url), Course(Variant.MILLIE)
    await store.open()
    tables = Tables(store.database, Rankings(store.database, store.profiles))
    sizes = {date(2030, 1, 1): 1000, date(2030, 2, 1): 100_000}
    for day, size in sizes.items():
        for first in range(0, size, 1000):
            await asyncio.gather(
                *(
                    tables.enter(course, day, f"{n:024x}", race="0" * 34, score=n % 105, ms=n)
                    for n in range(first, first + 1000)
                )
            )
    await compare_pages(
        {
            size: partial(tables.page, course, Period.DAY, day, me=f"{7:024x}")
            for day, size in sizes.items()
        }
    )
    await store.close()


async def compare_ratings(url: str) -> None:
    store = Store(url)
    await store.open()
    sizes = dict(zip(RaceFormat, (1000, 100_000), strict=True))
    ladders = {
        size: Ladder(store.database, Rankings(store.database, store.profiles), race_format)
        for race_format, size in sizes.items()
    }
    steps = (Step("0" * 34, store.clock.now(), 1500, 0),)
    for size, ladder in ladders.items():
        for first in range(0, size, 500):
            skills = {
                f"{n:024x}": Skill(mu=n % 997 / 20, races=5, steps=steps)
                for n in range(first, first + 500)
            }
            await ladder.change(skills, skills.__ror__)
    await compare_pages({n: partial(each.page, me=f"{7:024x}") for n, each in ladders.items()})
    await store.close()


async def compare_pages(readers: Mapping[int, Callable[..., Awaitable[object]]]) -> None:
    timings: dict[int, list[float]] = {size: [] for size in readers}
    for _ in range(200):
        for size, read in readers.items():
            began = time.perf_counter()
            await read(offset=size // 2, limit=50)
            timings[size].append(time.perf_counter() - began)
    small, large = map(statistics.median, timings.values())
    print(f"  {1000 * large:.2f} ms against {1000 * small:.2f} ms: {large / small:.2f}")


def leaderboard() -> None:
    """Reading a page from the middle of a table of 100,000, against one of 1,000."""
    with running("milligan", *UNLIMITED) as server:
        asyncio.run(compare_tables(server.redis_url))


def ratings() -> None:
    """The same for the ratings."""
    with running("milligan", *UNLIMITED) as server:
        asyncio.run(compare_ratings(server.redis_url))


def seconds_to_board(profile: str, environment: dict[str, str]) -> float:
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    command = [str(Path(sys.executable).with_name("milligan")), "play"]
    command += ["--profile", profile, "--name", profile]
    began, shown = time.perf_counter(), b""
    with subprocess.Popen(
        command, stdin=terminal, stdout=terminal, stderr=terminal, env=environment
    ) as client:
        while ON_THE_BOARD not in shown:
            if not select.select([screen], [], [], 30)[0] or time.perf_counter() - began > 30:
                client.kill()
                raise RuntimeError(f"no board appeared: {shown[-500:]!r}")
            shown += os.read(screen, 65536)
        seconds = time.perf_counter() - began
        client.kill()
    os.close(screen)
    os.close(terminal)
    return seconds


def stop_servers_of(home: str) -> None:
    """Stop the local server that a client with this home folder started."""
    servers = [
        process
        for process in psutil.process_iter(["cmdline"])
        if "milligan_server" in (words := process.info["cmdline"] or [])
        and any(word.startswith(home) for word in words)
    ]
    for server in servers:
        server.terminate()
    psutil.wait_procs(servers, timeout=10)


def first_board() -> None:
    """From `milligan play` to the first board, the median of five."""
    cold, warm = [], []
    for _ in range(5):
        with tempfile.TemporaryDirectory() as home:
            environment = os.environ | {"MILLIGAN_HOME": home, "TERM": "xterm-256color"}
            environment |= {"MILLIGAN_PORT": str(free_port()), "LC_ALL": "C.UTF-8"}
            try:
                cold.append(seconds_to_board("fox", environment))
                warm.append(seconds_to_board("owl", environment))
            finally:
                stop_servers_of(home)
    print(f"  Starting a local server too: {statistics.median(cold):.2f} s")
    print(f"  With one running: {statistics.median(warm):.2f} s")
