"""Starts the servers to be measured, all on loopback, and runs the load generator on them."""

import asyncio
import json
import os
import resource
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import platformdirs
import psutil
import redis
from lines import mixed_deals

from milligan_server.app.redis.program import find_redis

HERE = Path(__file__).parent
PEERS = HERE.parent.parent / "shared" / "peers"
CACHE = platformdirs.user_cache_path("milligan-bench")
PEER_SCRIPTS = {"colyseus": "colyseus_server.mjs", "bgio": "bgio_server.cjs"}
OLDEST_NODE = 22
# The generator collects its garbage between turns, or its own pauses would be the 99th percentile.
QUIET_COLLECTOR = ("--expose-gc", "--initial-old-space-size=2000")
NO_POOL = ("--deal-pool", "0")
UNLIMITED = ("--no-rate-limit", *NO_POOL)

Report = dict[str, Any]


@dataclass(frozen=True)
class Server:
    kind: str
    port: int
    pid: int
    data_dir: Path

    @property
    def redis_pid(self) -> int | None:
        pid_file = self.data_dir / "redis" / "redis.pid"
        return int(pid_file.read_text()) if pid_file.exists() else None

    @property
    def redis_url(self) -> str:
        return f"unix://{self.data_dir / 'redis' / 'redis.sock'}"

    def target(self, name: str, connections: int, **more: object) -> Report:
        """What the load generator is to do to this server. `more` overrides any of it."""
        where = {"kind": self.kind, "port": self.port, "pid": self.pid, "redis_pid": self.redis_pid}
        players = {"connections": connections, "seats": 4, "legal": True, "deals": mixed_deals()}
        lead = {} if self.kind == "milligan" else {"lead": 1}
        return {"name": name} | where | players | lead | more


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


@contextmanager
def running(kind: str, *flags: str) -> Iterator[Server]:
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    port = free_port()
    with tempfile.TemporaryDirectory() as data_dir:
        environment = os.environ | {"NODE_ENV": "production"}
        if kind == "milligan":
            command = [sys.executable, "-m", "milligan_server", "--port", str(port), *flags]
            command += ["--data-dir", data_dir, "--log-level", "warning"]
        elif kind == "echo":
            command = [sys.executable, str(HERE / "echo.py"), str(port)]
        else:
            command = [str(node()), str(installed(PEERS) / PEER_SCRIPTS[kind]), str(port)]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, env=environment) as process:
            try:
                _await_port(port, process)
                yield Server(kind, port, process.pid, Path(data_dir))
            finally:
                process.terminate()


@contextmanager
def with_own_core(server: Server) -> Iterator[None]:
    """Leave one core to the server, and the others to its Redis, its workers and the load."""
    own, *others = cores = sorted(os.sched_getaffinity(0))
    done = threading.Event()

    def move_children() -> None:  # A worker starts on its parent's core.
        while not done.wait(0.5):
            for child in psutil.Process(server.pid).children(recursive=True):
                with suppress(psutil.NoSuchProcess):
                    child.cpu_affinity(others)

    os.sched_setaffinity(server.pid, [own])
    os.sched_setaffinity(0, others)
    (mover := threading.Thread(target=move_children)).start()
    try:
        yield
    finally:
        done.set()
        mover.join()
        os.sched_setaffinity(0, cores)


@contextmanager
def durable_redis(*options: str) -> Iterator[tuple[redis.Redis, int, int]]:
    """A client of it, its port and its pid."""
    port = free_port()
    command = [str(asyncio.run(find_redis())), "--bind", "127.0.0.1", "--port", str(port), *options]
    command += ["--appendonly", "yes", "--appendfsync", "always", "--save", ""]
    with (
        tempfile.TemporaryDirectory() as data_dir,
        subprocess.Popen(command, cwd=data_dir, stdout=subprocess.DEVNULL) as process,
    ):
        try:
            _await_port(port, process)
            with redis.Redis("127.0.0.1", port) as client:
                yield client, port, process.pid
        finally:
            process.kill()


@contextmanager
def one_node_cluster() -> Iterator[tuple[str, int]]:
    """The address and pid of a Redis in cluster mode that holds every slot."""
    options = ["--cluster-enabled", "yes", "--cluster-port", str(free_port())]
    with durable_redis(*options, "--cluster-announce-ip", "127.0.0.1") as (node, port, pid):
        node.cluster("ADDSLOTSRANGE", 0, 16383)
        while node.cluster("INFO")["cluster_state"] != "ok":
            time.sleep(0.1)
        yield f"redis+cluster://127.0.0.1:{port}", pid


@contextmanager
def replicated() -> Iterator[tuple[str, int]]:
    """The address and pid of a primary that has one replica."""
    with (
        durable_redis("--repl-diskless-sync-delay", "0") as (primary, port, pid),
        durable_redis("--replicaof", "127.0.0.1", str(port)),
    ):
        while not (primary.set("ready", 1) and primary.wait(1, 100)):
            pass
        yield f"redis://127.0.0.1:{port}", pid


def load(
    targets: Sequence[Report],
    *,
    interval_ms: int = 0,
    rounds: int = 10,
    slice_ms: int = 1000,
    reconnects: int = 0,
) -> dict[str, Report]:
    """Each target's figures by name. Any error or unanswered move fails the run."""
    plan = {
        "targets": targets,
        "interval_ms": interval_ms,
        "rounds": rounds,
        "slice_ms": slice_ms,
        "reconnects": reconnects,
        "peer_drivers": str(installed(PEERS) / "drivers.mjs") if PEERS.exists() else None,
    }
    command = [str(node()), *QUIET_COLLECTOR, str(installed(HERE / "load") / "main.mjs")]
    done = subprocess.run(
        command, input=json.dumps(plan), stdout=subprocess.PIPE, text=True, check=True
    )
    reports: dict[str, Report] = json.loads(done.stdout)
    return reports


@cache
def node() -> Path:
    """A recent enough Node: the one on PATH, or else conda-forge's."""
    if found := shutil.which("node"):
        version = subprocess.check_output([found, "--version"], text=True)
        if int(version.lstrip("v").partition(".")[0]) >= OLDEST_NODE:
            return Path(found)
    prefix = CACHE / "node"
    if not (prefix / "bin" / "npm").exists():
        asyncio.run(_fetch_node(prefix))
    return prefix / "bin" / "node"


@cache
def installed(package: Path) -> Path:
    """A copy of a Node package with its dependencies, outside the source tree."""
    copy = CACHE / package.name
    copy.mkdir(parents=True, exist_ok=True)
    for file in package.iterdir():
        shutil.copyfile(file, copy / file.name)
    path = f"{node().parent}{os.pathsep}{os.environ['PATH']}"
    command = ["npm", "install", "--ignore-scripts", "--silent"]
    subprocess.run(command, cwd=copy, env=os.environ | {"PATH": path}, check=True)
    return copy


async def _fetch_node(prefix: Path) -> None:
    import rattler

    records = await rattler.solve(
        ["conda-forge"],
        [f"nodejs {OLDEST_NODE}.*"],
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, show_progress=False)


def _await_port(port: int, process: subprocess.Popen[bytes]) -> None:
    while process.poll() is None:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.05)
    raise RuntimeError(f"{process.args!r} exited before it listened")
