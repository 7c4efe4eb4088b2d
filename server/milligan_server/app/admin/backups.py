"""`backup` and `restore`: the files' side of the work."""

import contextlib
import dataclasses
import os
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import IO, Any, Final

from milligan_server.app.admin.words import counted, say
from milligan_server.app.backup_folder import describe
from milligan_server.app.errors import OperatorError
from milligan_server.app.features import assemble
from milligan_server.app.settings import Settings, StoreSettings
from milligan_server.app.storage import reach_existing_store, reach_store
from milligan_server.store import backup
from milligan_server.store.backup_file import BackupWriter, BadBackup, read_header, read_records
from milligan_server.store.lasting import BackupLine, Lasting
from milligan_server.store.store import Store
from milligan_server.version import version

_STANDARD_STREAM: Final = "-"
_DATED_NAME: Final = "milligan-%Y%m%dT%H%M%SZ.jsonl.gz"


async def save(settings: StoreSettings, destination: str, *, keep_days: int | None) -> None:
    now = datetime.now(UTC)
    try:
        path = _target(destination, now, dated_only=keep_days is not None)
        # A backup is wanted most when replicas are failing, so it waits for none.
        async with reach_existing_store(dataclasses.replace(settings, replicas=0)) as store:
            store_id = await store.stored_id()
            if path and not _is_replaceable(path, store_id):
                raise OperatorError(f"{path} is the backup of another store; choose another name.")
            with _replacing(path) if path else _to_standard_output() as stream:
                await _write(store, stream, now)
                contents = _contents(stream)  # A backup that would not restore is no backup.
        report = f"Saved {contents} from {store.name} to {path or 'standard output'}."
        say(report, file=sys.stdout if path else sys.stderr)
        if path and keep_days:
            _delete_older(path.parent, now, keep_days, store_id)
    except OSError as error:
        raise OperatorError(f"Cannot write {destination}: {error.strerror}.") from None
    except BadBackup as fault:
        raise OperatorError(f"Nothing was saved, because the backup {fault}.") from None


def check(path: Path) -> None:
    with _reading(path) as stream:
        contents, header = _contents(stream), read_header(stream)
    say(f"The backup is whole: {contents}, saved by Milligan {header.version} at {header.made_at}.")


async def load(settings: StoreSettings, path: Path, *, replace: bool) -> None:
    with _reading(path) as stream:
        contents, header = _contents(stream), read_header(stream)
        async with reach_store(settings, share=True, restoring=True) as store:
            features = assemble(store, Settings()).kernel.features
            dispensable = [pattern for feature in features for pattern in feature.dispensable]
            kinds = _kinds(store)
            await backup.restore(
                store,
                kinds,
                _records(stream, kinds),
                dispensable=dispensable,
                replace=replace,
                server_id=header.server,
                backup_format=header.format,
            )
    say(f"Restored {contents} into {store.name}.")


async def _write(store: Store, stream: IO[bytes], now: datetime) -> None:
    made_at = now.isoformat(timespec="seconds")
    writer = BackupWriter(
        stream, version=version(), made_at=made_at, server=await store.stored_id()
    )
    with contextlib.closing(writer):
        async for record in backup.export(_kinds(store)):
            writer.add(record)
        writer.finish()


def _kinds(store: Store | None = None) -> list[Lasting[Any]]:
    """Every kind of record. Reading a file needs only their types, and so no store that answers."""
    features = assemble(store or Store("redis://"), Settings()).kernel.features
    return [kind for feature in features for kind in feature.lasting]


def _records(stream: IO[bytes], kinds: Sequence[Lasting[Any]]) -> Iterator[BackupLine]:
    return read_records(stream, [kind.record for kind in kinds])


def _contents(stream: IO[bytes]) -> str:
    """Check a whole backup, and say what it holds."""
    kinds = _kinds()
    counts = Counter(map(type, _records(stream, kinds)))
    *most, last = [
        counted(counts[kind.record], *kind.counted_as) for kind in kinds[::-1] if kind.counted_as
    ]
    return f"{', '.join(most)} and {last}"


def _target(destination: str, now: datetime, *, dated_only: bool) -> Path | None:
    """The file to write, or `None` for standard output."""
    path = Path(destination)
    if destination != _STANDARD_STREAM and path.is_dir():
        return path / now.strftime(_DATED_NAME)
    if dated_only or destination.endswith(("/", os.sep)):
        raise OperatorError(f"There is no folder {destination} to keep dated backups in.")
    if destination == _STANDARD_STREAM:
        if sys.stdout.isatty():
            raise OperatorError("A backup is not text; send it to a file or a pipe.")
        return None
    if not (_holds_nothing(path) or describe(path)):
        raise OperatorError(f"{path} exists and is not a Milligan backup; choose another name.")
    return path.resolve() if path.is_symlink() else path


def _holds_nothing(path: Path) -> bool:
    return not path.exists() or (path.is_file() and not path.stat().st_size)


def _is_replaceable(path: Path, store_id: str) -> bool:
    found = describe(path)
    return found.store_id == store_id if found else _holds_nothing(path)


@contextlib.contextmanager
def _replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that only its owner can read, and that takes the name once it is whole on disk."""
    descriptor, name = tempfile.mkstemp(prefix=".milligan-", suffix=".part", dir=path.parent)
    partial = Path(name)
    try:
        with os.fdopen(descriptor, "w+b") as stream:
            yield stream
            stream.flush()
            os.fsync(descriptor)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
    with contextlib.suppress(OSError):  # Not every system can sync a folder.
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


@contextlib.contextmanager
def _to_standard_output() -> Iterator[IO[bytes]]:
    with tempfile.TemporaryFile() as stream:
        yield stream
        stream.seek(0)
        shutil.copyfileobj(stream, sys.stdout.buffer)
        sys.stdout.buffer.flush()


@contextlib.contextmanager
def _reading(path: Path) -> Iterator[IO[bytes]]:
    """A stream that can be read twice: once to check it, and once to load it."""
    piped = str(path) == _STANDARD_STREAM
    name = "Standard input" if piped else str(path)
    try:
        with contextlib.ExitStack() as stack:
            stream: IO[bytes] = sys.stdin.buffer if piped else stack.enter_context(path.open("rb"))
            if not stream.seekable():
                copy = stack.enter_context(tempfile.TemporaryFile())
                shutil.copyfileobj(stream, copy)
                stream = copy
            yield stream
    except OSError as error:
        raise OperatorError(f"Cannot read {path}: {error.strerror}.") from None
    except BadBackup as fault:
        raise OperatorError(f"{name} {fault}.") from None


def _delete_older(folder: Path, now: datetime, days: int, store_id: str) -> None:
    """By age and not by number, so that a burst of backups cannot push out the good ones."""
    for path in sorted(folder.iterdir()):
        try:
            made_at = datetime.strptime(path.name, _DATED_NAME).replace(tzinfo=UTC)
        except ValueError:
            continue
        if (now - made_at) / timedelta(days=1) > days and _is_replaceable(path, store_id):
            path.unlink()
            say(f"Deleted {path}, which was over {counted(days, 'day')} old.")
