"""This machine's own server: finding it, and starting one that outlives the client."""

import asyncio
import errno
import http.client
import os
import signal
import socket
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Final

import msgspec
from filelock import AsyncFileLock, FileLock
from msgspec import Struct

from milligan_client.address import DEFAULT_PORT, Address
from milligan_client.app.profile import home, write_privately
from milligan_client.errors import MilliganError
from milligan_protocol.text import printable

_LOOPBACK: Final = "127.0.0.1"
# As the server's `--host`, each of these means both IPv4 and IPv6.
_HERE: Final = "localhost"
_EVERYWHERE: Final = "::"
_ADDRESSES: Final = {_HERE: (_LOOPBACK, "::1"), _EVERYWHERE: ("0.0.0.0", "::")}
_IDLE_SECONDS: Final = "600"
_START_SECONDS: Final = 180  # The first start may have to download Redis.
_STOP_SECONDS: Final = 20
_RIVAL_SECONDS: Final = 5
_POLL_SECONDS: Final = 0.05


class Started(Struct):
    """The server that a client started last."""

    pid: int
    port: int
    public_url: str | None
    """Set if it listens beyond this machine."""
    format: int = 1


class LocalServer:
    def __init__(self, report: Callable[[str], None] = lambda _: None) -> None:
        self._report = report
        self._record = home() / "local-server.json"
        self._lock = home() / "local-server.lock"
        self._log = home() / "local-server.log"
        self._port_setting = os.environ.get("MILLIGAN_PORT", "").strip() or str(DEFAULT_PORT)

    @property
    def _usual_port(self) -> int:
        port = self._port_setting
        if not (port.isdecimal() and int(port) < 2**16):
            raise MilliganError(f"MILLIGAN_PORT must be a port number, not '{printable(port)}'.")
        return int(port)

    def started(self) -> Started | None:
        """The server that a client started, if that very process still runs."""
        started = self._last_started()
        return started if started and _is_server_process(started) else None

    def is_at(self, address: Address) -> bool:
        plain = address.host in (_HERE, *_ADDRESSES[_HERE]) and not (address.tls or address.path)
        with suppress(MilliganError):  # An address has a port of its own, whatever the setting.
            return plain and address.port in self._ports()
        return False

    async def find(self) -> Address | None:
        for port in self._ports():
            if await asyncio.to_thread(_answers_as_milligan, port):
                return Address(_LOOPBACK, port)
        return None

    def head_start(self) -> None:
        """Launch a server if none is about, so that it loads while the screens do."""
        with suppress(OSError, MilliganError):  # `ensure` will report it.
            home().mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(self._lock, timeout=0):
                if not (self.started() or _is_taken(self._usual_port)):
                    self._launch(None, False, None)

    async def ensure(
        self, *, lan: bool = False, public_url: str | None = None, port: int | None = None
    ) -> Address:
        """Find the server or start one. With `lan` or `public_url`, others can reach it."""
        try:
            home().mkdir(mode=0o700, parents=True, exist_ok=True)
            async with AsyncFileLock(self._lock, timeout=_START_SECONDS):
                address = await self.find()
                if address and not (lan or public_url):
                    return address
                if lan and not public_url:
                    network_address()  # Fail before stopping anything.
                if address and not await self._stop_if_private(address):
                    return address
                return await self._start(address.port if address else port, lan, public_url)
        except OSError as error:
            raise MilliganError(f"Cannot start a server: {error.strerror or error}.") from None

    async def revive(self) -> None:
        """Start the last server that a client started again, as it was, if it has died."""
        if last := self._last_started():
            await self.ensure(public_url=last.public_url, port=last.port)

    def _last_started(self) -> Started | None:
        try:
            return msgspec.json.decode(self._record.read_bytes(), type=Started)
        except (OSError, ValueError):
            return None

    def _ports(self) -> list[int]:
        started = self.started()
        ports = [started.port if started else 0, self._usual_port]
        return [port for port in dict.fromkeys(ports) if port]

    async def _stop_if_private(self, address: Address) -> bool:
        """Stop a server that only this machine can reach. False if others can reach it already."""
        started = self.started()
        if started is None or started.port != address.port:
            if not _is_free(network_address(), address.port):
                return False
            raise MilliganError(
                f"The server running on port {address.port} takes only this machine's players; "
                "stop it, or start it again with --host 0.0.0.0."
            )
        if started.public_url:
            return False
        # Its races are stored, and its players reconnect by themselves.
        self._report("Opening this machine's server to others…")
        os.kill(started.pid, signal.SIGTERM)
        await self._wait_for_exit(started)
        return True

    async def _wait_for_exit(self, started: Started) -> None:
        for _ in range(round(_STOP_SECONDS / _POLL_SECONDS)):
            if not _is_server_process(started):
                return
            await asyncio.sleep(_POLL_SECONDS)
        raise MilliganError(f"This machine's server (process {started.pid}) is not answering.")

    async def _start(self, port: int | None, lan: bool, public_url: str | None) -> Address:
        self._report("Starting a server on this machine…")
        if previous := self.started():  # It is still starting, or already stopping.
            runs = partial(_is_server_process, previous)
            if await self._await_serving(runs) and (address := await self._await_answer(runs)):
                return address
            await self._wait_for_exit(previous)
        process, port = self._launch(port, lan, public_url)
        if await self._await_serving(lambda: process.poll() is None):
            return Address(_LOOPBACK, port)
        if process.poll() is None:
            process.terminate()
            raise MilliganError(f"The server did not start in time; see {self._log}.")
        # A client with other settings, or `make serve`, may have been a moment quicker.
        if not (lan or public_url) and (
            address := await self._await_answer(partial(_is_taken, port))
        ):
            return address
        lines = self._log_lines()
        cause = printable(lines[-1]) if lines else f"it exited with status {process.returncode}."
        raise MilliganError(f"Cannot start a server: {cause}")

    def _launch(
        self, port: int | None, lan: bool, public_url: str | None
    ) -> tuple[subprocess.Popen[bytes], int]:
        if sys.platform == "win32" and not os.environ.get("MILLIGAN_REDIS"):
            raise MilliganError("Windows cannot run a server by itself; name one with --server.")
        host = _EVERYWHERE if lan or public_url else _HERE
        if port is None:  # One that replaces another must keep its port, where its players look.
            usual = self._usual_port
            port = usual if usual and _is_free(host, usual, reuse=True) else _free_port()
        if lan and not public_url:
            public_url = str(Address(network_address(), port))
        process = self._spawn(host, port, public_url)
        write_privately(self._record, msgspec.json.encode(Started(process.pid, port, public_url)))
        return process, port

    async def _await_serving(self, runs: Callable[[], bool]) -> bool:
        """Follow the log until the server says that it serves. False if it never does."""
        for _ in range(round(_START_SECONDS / _POLL_SECONDS)):
            if not runs():
                break
            lines = self._log_lines()
            if any("serving http" in line for line in lines):
                return True
            if lines and "fetching" in lines[-1]:
                self._report(printable(lines[-1]))
            await asyncio.sleep(_POLL_SECONDS)
        return False

    def _log_lines(self) -> list[str]:
        return self._log.read_text(encoding="utf-8", errors="replace").splitlines()

    async def _await_answer(self, worth_waiting: Callable[[], bool]) -> Address | None:
        for _ in range(round(_RIVAL_SECONDS / _POLL_SECONDS)):
            if not worth_waiting():
                break
            if address := await self.find():
                return address
            await asyncio.sleep(_POLL_SECONDS)
        return None

    def _spawn(self, host: str, port: int, public_url: str | None) -> subprocess.Popen[bytes]:
        command = [sys.executable, "-m", "milligan_server", "--host", host, "--port", str(port)]
        command += ["--exit-when-idle", os.environ.get("MILLIGAN_EXIT_WHEN_IDLE") or _IDLE_SECONDS]
        if public_url:
            command += ["--public-url", public_url]
        # With neither set, it shares the default data folder with a server started by hand.
        if os.environ.get("MILLIGAN_HOME") and not os.environ.get("MILLIGAN_DATA_DIR"):
            command += ["--data-dir", str(home() / "server")]
        with self._log.open("wb") as log:
            return subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True
            )


def network_address() -> str:
    """This machine's address on its network."""
    try:
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
            probe.connect(("192.0.2.1", 9))  # Only picks a route: nothing is sent.
            return str(probe.getsockname()[0])
    except OSError:
        pass
    with suppress(OSError):  # A network with no way out has no default route.
        if not (address := socket.gethostbyname(socket.gethostname())).startswith("127."):
            return address
    raise MilliganError("This machine is on no network, so there is no link to give to others.")


def _answers_as_milligan(port: int) -> bool:
    connection = http.client.HTTPConnection(_LOOPBACK, port, timeout=3)
    try:
        connection.request("GET", "/healthz")
        return connection.getresponse().read(64).startswith(b"milligan ok")
    except (OSError, http.client.HTTPException):
        return False
    finally:
        connection.close()


def _is_free(host: str, port: int, *, reuse: bool = False) -> bool:
    for address in _ADDRESSES.get(host, (host,)):
        ipv6 = ":" in address
        try:
            with socket.socket(socket.AF_INET6 if ipv6 else socket.AF_INET) as probe:
                probe.setsockopt(
                    socket.SOL_SOCKET, socket.SO_REUSEADDR, reuse and os.name == "posix"
                )
                probe.bind((address, port))
        except OSError as error:
            if not ipv6 or error.errno == errno.EADDRINUSE:  # IPv6 may be switched off.
                return False
    return True


def _is_taken(port: int) -> bool:
    return not _is_free(_LOOPBACK, port, reuse=True)


def _free_port() -> int:
    with socket.socket() as probe:
        probe.bind((_LOOPBACK, 0))
        return int(probe.getsockname()[1])


def _is_server_process(started: Started) -> bool:
    # Process ids are used again, so only the command line can tell.
    try:
        if Path("/proc/self").exists():
            words = Path(f"/proc/{started.pid}/cmdline").read_bytes().split(b"\0")
        else:
            command = ["ps", "-ww", "-o", "args=", "-p", str(started.pid)]
            words = subprocess.run(command, capture_output=True, check=False).stdout.split()
    except OSError:
        return False
    return {b"milligan_server", b"--exit-when-idle", b"%d" % started.port} <= set(words)
