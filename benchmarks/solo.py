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
from datetime import date
from pathlib import Path
from typing import Any

import msgpack
import psutil
import redis
from rig import Server, free_port, running
from websockets.asyncio.client import ClientConnection, connect

from milligan_protocol.vocabulary import Period, Variant
from milligan_server.store import keys
from milligan_server.store.store import Store

RACERS_AT_ONCE = 50
ON_THE_BOARD = b"Cards up"


def redis_url(server: Server) -> str:
    return f"unix://{server.data_dir / 'redis' / 'redis.sock'}"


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
    with running("milligan", "--room-idle", "5") as server:
        client = redis.Redis.from_url(redis_url(server))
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
    store, variant = Store(url), Variant.MILLIE
    await store.open()
    sizes = {date(2030, 1, 1): 1000, date(2030, 2, 1): 100_000}
    for day, size in sizes.items():
        for first in range(0, size, 1000):
            await asyncio.gather(
                *(
                    store.leaderboards.enter(
                        variant, day, f"{n:024x}", name="Racer", race="0" * 34, score=n % 105, ms=n
                    )
                    for n in range(first, first + 1000)
                )
            )
    timings: dict[int, list[float]] = {size: [] for size in sizes.values()}
    for _ in range(200):
        for day, size in sizes.items():
            began = time.perf_counter()
            await store.leaderboards.page(
                variant, Period.DAY, day, me=f"{7:024x}", offset=size // 2, limit=50
            )
            timings[size].append(time.perf_counter() - began)
    await store.close()
    small, large = map(statistics.median, timings.values())
    print(f"  {1000 * large:.2f} ms against {1000 * small:.2f} ms: {large / small:.2f}")


def leaderboard() -> None:
    """Reading a page from the middle of a table of 100,000, against one of 1,000."""
    with running("milligan") as server:
        asyncio.run(compare_tables(redis_url(server)))


def seconds_to_board(profile: str, environment: dict[str, str]) -> float:
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    command = [str(Path(sys.executable).with_name("milligan")), "play", "--profile", profile]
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
