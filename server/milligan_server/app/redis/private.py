"""The Redis that a server runs for itself when it is given none.

Two locks keep the data whole. The server holds `server.lock`, so a second server is turned away.
Redis itself inherits `redis.lock`, so one that was orphaned by `kill -9` of its server is noticed
for certain, and stopped before another opens the same files.
"""

import asyncio
import contextlib
import fcntl
import hashlib
import logging
import os
import signal
import tempfile
from collections.abc import Callable
from enum import Enum, auto
from pathlib import Path
from typing import IO, Final
from urllib.parse import quote

from milligan_server.app.append_only import Damaged
from milligan_server.app.errors import OperatorError
from milligan_server.app.redis.files import RedisFiles
from milligan_server.app.redis.program import find_redis

log = logging.getLogger(__name__)

_LONGEST_SOCKET_PATH: Final = 100
_POLL_SECONDS: Final = 0.02
_NOTE_SECONDS: Final = 1.0
_STOP_SECONDS: Final = 5.0
_FIRST_BACKOFF_SECONDS: Final = 0.1
_LONGEST_BACKOFF_SECONDS: Final = 5.0
# Without a snapshot preamble, the files stay readable by Redis 7, Redis 8 and Valkey alike.
_DURABLE: Final = {
    "appendonly": "yes",
    "appendfsync": "always",
    "aof-use-rdb-preamble": "no",
    "aof-load-truncated": "yes",
    "save": "",
}


class DirectoryInUse(OperatorError):
    """Another server is running on this data directory."""


class IfDamaged(Enum):
    """What a start does about damaged files. Unless it refuses, it first keeps a copy of them."""

    REFUSE = auto()
    SALVAGE = auto()
    DISCARD = auto()


class PrivateRedis:
    def __init__(self, data_dir: Path, *, explain: Callable[[Damaged], str] = str) -> None:
        self._explain = explain
        self._data_dir = data_dir.expanduser().resolve()
        self._dir = self._data_dir / "redis"
        self._socket = _socket_path(self._dir)
        self._pid_file = self._dir / "redis.pid"
        self._files = RedisFiles(self._dir)
        self._server_lock: IO[bytes] | None = None
        self._process: asyncio.subprocess.Process | None = None
        self._supervisor: asyncio.Task[None] | None = None

    @property
    def url(self) -> str:
        return f"unix://{quote(str(self._socket))}"

    async def start(self, if_damaged: IfDamaged = IfDamaged.REFUSE) -> None:
        try:
            self._data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._server_lock = _try_lock(self._data_dir / "server.lock")
            if self._server_lock is None:
                raise DirectoryInUse(f"Another Milligan server is using {self._data_dir}.")
            _make_private_dir(self._dir)
            _make_private_dir(self._socket.parent)
            program = await find_redis()
            try:
                await self._launch(program)
            except Damaged as damage:
                if if_damaged is IfDamaged.REFUSE:
                    raise OperatorError(self._explain(damage)) from None
                await self._recover(program, damage, if_damaged)
        except BaseException as error:
            await self.stop()
            if isinstance(error, OSError):
                problem = f"Cannot keep data in {self._data_dir}: {error.strerror}."
                raise OperatorError(problem) from None
            raise
        self._supervisor = asyncio.create_task(self._supervise(program))

    async def stop(self) -> None:
        if self._supervisor:
            self._supervisor.cancel()
            await asyncio.wait([self._supervisor])
        if self._process and self._process.returncode is None:
            _signal(self._process.pid, signal.SIGTERM, signal.SIGCONT)
            try:
                await asyncio.wait_for(self._process.wait(), _STOP_SECONDS)
            except TimeoutError:  # Every write is on disk already.
                self._process.kill()
                await self._process.wait()
            if self._supervisor and self._process.returncode == 0:
                self._files.note(self._files.measure())
        if self._server_lock:
            self._server_lock.close()

    async def _recover(self, program: Path, damage: Damaged, how: IfDamaged) -> None:
        copy = await asyncio.to_thread(self._files.set_aside)
        log.warning("The data is damaged: %s. Its files are set aside in %s.", damage, copy)
        if how is IfDamaged.SALVAGE:
            with contextlib.suppress(Damaged):
                await self._launch(program)
                return
        self._files.discard()
        await self._launch(program)

    async def _watch(self, process: asyncio.subprocess.Process) -> None:
        """Until Redis exits, keep a record of how much it has acknowledged."""
        exited = asyncio.ensure_future(process.wait())
        try:
            while not exited.done():
                written = self._files.measure()
                if await self.answers():  # It answers only once what it has written is on disk.
                    await asyncio.to_thread(self._files.note, written)
                await asyncio.wait([exited], timeout=_NOTE_SECONDS)
        finally:
            exited.cancel()

    async def _supervise(self, program: Path) -> None:
        """Restart Redis whenever it exits, as it does on a full disk."""
        clock, backoff = asyncio.get_running_loop().time, _FIRST_BACKOFF_SECONDS
        while self._process:
            started = clock()
            await self._watch(self._process)
            status = self._process.returncode
            if clock() - started > _LONGEST_BACKOFF_SECONDS:
                backoff = _FIRST_BACKOFF_SECONDS
            log.warning("The private Redis exited with status %d; restarting it.", status)
            await asyncio.sleep(backoff)
            backoff = min(2 * backoff, _LONGEST_BACKOFF_SECONDS)
            try:
                await self._launch(program)
            except Damaged as damage:
                log.warning("%s", self._explain(damage))
            except (OperatorError, OSError) as error:
                log.warning("%s", error)

    async def _launch(self, program: Path) -> None:
        options = _DURABLE | {
            "port": "0",
            "unixsocket": str(self._socket),
            "unixsocketperm": "600",
            "dir": str(self._dir),
            "pidfile": str(self._pid_file),
        }
        with await self._take_redis_lock() as lock, self._files.log.open("wb") as output:
            self._pid_file.unlink(missing_ok=True)
            await asyncio.to_thread(self._files.mend)
            self._process = await asyncio.create_subprocess_exec(
                program,
                *(word for name, value in options.items() for word in (f"--{name}", value)),
                stdin=asyncio.subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                pass_fds=[lock.fileno()],
                # Ctrl-C must not reach it before the server has drained. In a session of its own,
                # though, it would not outrank our workers. uvloop has no `process_group`.
                preexec_fn=os.setpgrp,
            )
        while not await self.answers():
            if self._process.returncode is not None:
                last_words = self._files.log.read_text(errors="replace").strip().rpartition("\n")[2]
                raise self._files.damage_in_log() or OperatorError(
                    f"Redis did not start; {self._files.log} ends: {last_words}"
                )
            await asyncio.sleep(_POLL_SECONDS)

    async def _take_redis_lock(self) -> IO[bytes]:
        clock = asyncio.get_running_loop().time
        began = clock()
        while (lock := _try_lock(self._dir / "redis.lock")) is None:
            waited = clock() - began
            if waited > 2 * _STOP_SECONDS:
                raise OperatorError(f"A Redis that will not stop is using {self._dir}.")
            with contextlib.suppress(FileNotFoundError, ValueError):
                stop = signal.SIGTERM if waited < _STOP_SECONDS else signal.SIGKILL
                _signal(int(self._pid_file.read_text()), stop, signal.SIGCONT)
            await asyncio.sleep(10 * _POLL_SECONDS)
        return lock

    async def answers(self) -> bool:
        """Whether Redis is up and has finished loading its data."""
        try:
            reader, writer = await asyncio.open_unix_connection(self._socket)
            with contextlib.closing(writer):
                writer.write(b"PING\r\n")
                return await reader.readline() == b"+PONG\r\n"
        except OSError:
            return False


def _socket_path(directory: Path) -> Path:
    beside_data = directory / "redis.sock"
    if len(bytes(beside_data)) <= _LONGEST_SOCKET_PATH:
        return beside_data
    digest = hashlib.sha256(bytes(directory)).hexdigest()[:12]
    return Path(tempfile.gettempdir(), f"milligan-{os.getuid()}-{digest}", "redis.sock")


def _make_private_dir(path: Path) -> None:
    path.mkdir(mode=0o700, exist_ok=True)
    if path.lstat().st_uid != os.getuid():
        raise OperatorError(f"{path} belongs to another user.")
    path.chmod(0o700)


def _try_lock(path: Path) -> IO[bytes] | None:
    """A lock that lasts while any process has the file open, which `filelock`'s does not."""
    file = path.open("ab")
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        file.close()
        return None
    return file


def _signal(pid: int, *signals: signal.Signals) -> None:
    """Signal a Redis together with any child that is rewriting its files, and holds its lock."""
    with contextlib.suppress(ProcessLookupError, PermissionError):
        for number in signals:
            os.killpg(pid, number)
