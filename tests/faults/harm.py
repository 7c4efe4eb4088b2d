"""Ways to hurt a Redis, or the road to it. Each block undoes its harm when it ends."""

import contextlib
import resource

import psutil

from tests.support.processes import is_running
from tests.support.waiting import until

CAN_LIMIT_FILES = hasattr(resource, "prlimit")
_NEWS = b"$8\r\nsmessage\r\n"
_BEGIN = b"*1\r\n$5\r\nMULTI\r\n"


def private_redis(data_dir):
    """The `psutil.Process` of a data directory's Redis, if one is running."""
    with contextlib.suppress(FileNotFoundError, ValueError, psutil.NoSuchProcess):
        process = psutil.Process(int((data_dir / "redis" / "redis.pid").read_text()))
        if is_running(process) and process.cwd() == str((data_dir / "redis").resolve()):
            return process
    return None


async def kill_private_redis(data_dir):
    process = await until(lambda: private_redis(data_dir))
    process.kill()
    await until(lambda: not is_running(process))


def append_only_file(redis_dir):
    files = redis_dir.glob("appendonlydir/*.incr.aof")
    return max(files, key=lambda path: int(path.name.split(".")[-3]))


def append_to_file(redis_dir, tail):
    with append_only_file(redis_dir).open("ab") as file:
        file.write(tail)


def tear_last_record(redis_dir):
    """End the file with the worst half of a move: its turn is there, but not its run's new head."""
    data = append_only_file(redis_dir).read_bytes()
    turn = data.rfind(b"RPUSH", 0, data.rfind(b"EXEC"))
    half = data[data.rfind(_BEGIN, 0, turn) : data.find(b"HSET", turn)]
    append_to_file(redis_dir, half if turn > 0 else _BEGIN + b"*3\r\n$5\r\nRP")


@contextlib.contextmanager
def full_disk(server, data_dir):
    """No file may outgrow today's append-only file, in the private Redis or in its successors."""
    room = append_only_file(data_dir / "redis").stat().st_size + 10
    before = resource.prlimit(server.pid, resource.RLIMIT_FSIZE)

    def limit(bounds):
        for process in (server, *server.children()):
            with contextlib.suppress(ProcessLookupError):
                resource.prlimit(process.pid, resource.RLIMIT_CORE, (0, 0))
                resource.prlimit(process.pid, resource.RLIMIT_FSIZE, bounds)

    limit((room, before[1]))
    try:
        yield
    finally:
        limit(before)


@contextlib.contextmanager
def _filtering(proxy, judge):
    proxy.filter = judge
    try:
        yield
    finally:
        proxy.filter = None


@contextlib.contextmanager
def losing_replies(proxy, unlucky, *, silently=False):
    """Redis acts, but a reply for which `unlucky(reply)` holds never arrives. Yields those lost."""
    lost = []

    def judge(data, upstream):
        if upstream or _NEWS in data or not unlucky(data):
            return data
        lost.append(data)
        return b"" if silently else None

    with _filtering(proxy, judge):
        yield lost


@contextlib.contextmanager
def losing_news(proxy):
    """Subscriptions stay open but deliver nothing. Yields what they would have."""
    lost = []

    def judge(data, upstream):
        if upstream or _NEWS not in data:
            return data
        lost.append(data)
        return b""

    with _filtering(proxy, judge):
        yield lost


@contextlib.contextmanager
def stalling(proxy, *marks):
    """Once these have been sent in this order, nothing reaches Redis, not even the last of them.

    Yields those that have yet to be sent.
    """
    awaited = list(marks)

    def judge(data, upstream):
        if upstream and awaited and awaited[0] in data:
            del awaited[0]
        return data if awaited else b""

    with _filtering(proxy, judge):
        yield awaited


@contextlib.contextmanager
def unreachable(proxy):
    with _filtering(proxy, lambda data, upstream: None):
        proxy.cut()
        yield
