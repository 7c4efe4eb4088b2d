"""Real `milligan-server` and Redis processes, which a test can kill, freeze and start again.

    async with ServerProcess("--data-dir", tmp_path) as server:
        ...  # server.url, server.http_url, await server.get("/readyz"), server.output

Leaving the block ends the process and everything that it started.
"""

import asyncio
import contextlib
import fcntl
import os
import secrets
import signal
import socket
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import psutil
import redis.asyncio as redis
from redis.exceptions import RedisError

from milligan_server.app.redis.program import find_redis
from tests.support.waiting import until

_START_SECONDS = 60
# Below the ports that the system hands to outgoing connections, so a restart finds its own free.
_PORTS = range(10_000, 32_000)
_ports_given = set()
# A port lies unused while its process starts or is dead. A lock on its byte of this file keeps
# other test processes off it.
_PORT_LOCKS = Path(tempfile.gettempdir(), f"milligan-test-ports-{os.getuid()}").open("ab")  # noqa: SIM115


@dataclass(frozen=True)
class Host:
    """Where a process runs: its address, and the words that run a command there."""

    address: str
    prefix: tuple = ()


LOOPBACK = Host("127.0.0.1")


def free_port():
    while True:
        port = secrets.choice(_PORTS)
        with socket.socket() as probe, contextlib.suppress(OSError):
            probe.bind(("127.0.0.1", port))
            fcntl.lockf(_PORT_LOCKS, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, port)
            if port not in _ports_given:
                _ports_given.add(port)
                return port


def is_running(process):
    """Whether a `psutil.Process` is alive; one that nobody has reaped yet is not."""
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


class _Process:
    def __init__(self, host=LOOPBACK):
        self.host = host
        self._popen = None
        self._descendants = set()
        self._last_output = ""
        self._log = tempfile.TemporaryFile("a+b")  # noqa: SIM115

    async def __aenter__(self):
        try:
            return await self.start()
        except BaseException:
            await self.close()
            raise

    async def __aexit__(self, *_):
        await self.close()

    @property
    def pid(self):
        return self._popen.pid

    @property
    def running(self):
        return self._popen is not None and self._popen.poll() is None

    @property
    def output(self):
        """Everything printed on either stream, over all starts."""
        if self._log.closed:
            return self._last_output
        file = self._log.fileno()
        return os.pread(file, os.fstat(file).st_size, 0).decode(errors="replace")

    async def start(self):
        """Start, or start again on the same port, and wait until it serves."""
        await self.launch()

        async def serving():
            assert self.running, f"it exited with {self._popen.returncode}:\n{self.output}"
            return await self._answers()

        await until(serving, timeout=_START_SECONDS)
        return self

    async def launch(self):
        """Start without waiting."""
        assert not self.running
        self._spawn(await self._command())

    def children(self):
        """Every live descendant, as a `psutil.Process`."""
        found = []
        if self.running:
            with contextlib.suppress(psutil.NoSuchProcess):
                found = psutil.Process(self.pid).children(recursive=True)
        self._descendants.update(found)
        return [child for child in found if is_running(child)]

    def signal(self, number):
        self.children()  # Noted now, because they cannot be found once they are orphans.
        self._popen.send_signal(number)

    def freeze(self):
        self.signal(signal.SIGSTOP)

    def thaw(self):
        self.signal(signal.SIGCONT)

    async def kill(self):
        """`kill -9` this process alone."""
        self.signal(signal.SIGKILL)
        await self.wait()

    async def terminate(self):
        """Send SIGTERM, and return the exit status."""
        self.signal(signal.SIGTERM)
        return await self.wait()

    async def wait(self, *, timeout=30):
        await until(lambda: not self.running, timeout=timeout)
        return self._popen.returncode

    async def close(self):
        if self.running:
            self.freeze()  # Or it could start another child between the look and the kill.
            await self.kill()
        for process in self._descendants:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        await until(lambda: not any(map(is_running, self._descendants)))
        self._last_output = self.output
        self._log.close()

    def _spawn(self, command):
        self._popen = subprocess.Popen(
            [str(word) for word in (*self.host.prefix, *command)],
            stdin=subprocess.DEVNULL,
            stdout=self._log,
            stderr=self._log,
            env=self._environment(),
        )

    def _environment(self):
        return {name: text for name, text in os.environ.items() if not name.startswith("MILLIGAN_")}


class ServerProcess(_Process):
    """`milligan-server` with these flags, which must include `--redis` or `--data-dir`.

    It has a port of its own and, unless a flag says otherwise, no pool of deals.
    """

    def __init__(self, *flags, env=None, module="milligan_server", host=LOOPBACK):
        super().__init__(host)
        self.flags = flags if host is LOOPBACK else ("--host", host.address, *flags)
        self.port = free_port()
        self.url = f"ws://{host.address}:{self.port}"
        self.http_url = f"http://{host.address}:{self.port}"
        self._env = env or {}
        self._module = module

    async def get(self, path):
        """The status and the text of a page."""
        reader, writer = await asyncio.open_connection(self.host.address, self.port)
        with contextlib.closing(writer):
            writer.write(f"GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
            head, _, body = (await reader.read()).decode().partition("\r\n\r\n")
        if not head:
            raise ConnectionResetError("closed with no answer")
        return int(head.split()[1]), body

    async def is_ready(self):
        return (await self.get("/readyz"))[0] == 200

    async def _command(self):
        return [sys.executable, "-m", self._module, "--port", self.port, *self.flags]

    def _environment(self):
        return super()._environment() | {"MILLIGAN_DEAL_POOL": "0"} | self._env

    async def _answers(self):
        with contextlib.suppress(OSError):
            return (await self.get("/healthz"))[0] == 200


class RedisProcess(_Process):
    """A Redis that writes every change to disk: `RedisProcess(path, requirepass="x")`.

    Options are Redis's own, with `_` for `-`. The test's way in is a unix socket, so it works
    whatever the port demands.
    """

    def __init__(self, directory, *, host=LOOPBACK, **options):
        super().__init__(host)
        self.directory = directory
        self.port = free_port()
        self.url = f"redis://{host.address}:{self.port}"
        self._sockets = tempfile.TemporaryDirectory()  # A socket's path has to be short.
        self.options = {
            "bind": host.address,
            "port": self.port,
            "unixsocket": f"{self._sockets.name}/redis.sock",
            "dir": directory,
            "appendonly": "yes",
            "appendfsync": "always",
            "save": "",
        } | options
        self._program = None

    async def call(self, *command):
        """Redis's own reply to one command, as text."""
        connection = redis.UnixDomainSocketConnection(
            path=self.options["unixsocket"],
            password=self.options.get("requirepass"),
            protocol=2,
            decode_responses=True,
            encoding_errors="replace",
            socket_timeout=30,
        )
        try:
            await connection.send_command(*command)
            return await connection.read_response()
        finally:
            await connection.disconnect()

    async def close(self):
        await super().close()
        self._sockets.cleanup()

    async def _command(self):
        self._program = self._program or await find_redis()
        self.directory.mkdir(parents=True, exist_ok=True)
        command = [self._program]
        for name, value in self.options.items():
            command += [f"--{name.replace('_', '-')}", value]
        return command

    async def _answers(self):
        with contextlib.suppress(RedisError, OSError):
            return await self.call("PING")
