"""The backup file: gzipped JSON lines. A header, the records, and a checksum of all of them.

Both directions stream, so a backup may be far larger than memory.
"""

import gzip
import hashlib
import io
import json
import zlib
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import reduce
from operator import or_
from typing import IO, Annotated, Any, Final, Literal

import msgspec
from msgspec import Meta, Struct

from milligan_protocol import limits
from milligan_server.store.lasting import BackupLine
from milligan_server.store.migrations.old_backups import OldLines

FORMAT: Final = 3

_GZIP_MAGIC: Final = b"\x1f\x8b"
_LONGEST_HEADER: Final = 4096
_LONGEST_LINE: Final = limits.RACE_FILE_BYTES + 4096


class BadBackup(Exception):
    """The message completes a sentence that begins with the file's name."""


class Header(Struct, frozen=True, kw_only=True):
    t: Literal["milligan-backup"]
    format: int
    version: str = ""
    """The release that wrote it."""
    made_at: str = ""
    server: Annotated[str, Meta(pattern=r"\A[0-9a-f]{0,32}\Z")] = ""


class _End(Struct, frozen=True, tag_field="t", tag="end"):
    sha256: str
    """Of every line before this one, each ending in a line feed."""


class BackupWriter:
    """Until `finish` is called, what has been written reads as cut off."""

    def __init__(self, stream: IO[bytes], *, version: str, made_at: str, server: str) -> None:
        self._gzip = gzip.GzipFile("", "wb", compresslevel=6, fileobj=stream, mtime=0)
        self._digest = hashlib.sha256()
        self.add(
            Header(
                t="milligan-backup", format=FORMAT, version=version, made_at=made_at, server=server
            )
        )

    def add(self, record: BackupLine | Header) -> None:
        line = msgspec.json.encode(record) + b"\n"
        self._digest.update(line)
        self._gzip.write(line)

    def finish(self) -> None:
        self._gzip.write(msgspec.json.encode(_End(self._digest.hexdigest())) + b"\n")

    def close(self) -> None:
        self._gzip.close()


def read_header(stream: IO[bytes]) -> Header:
    """The header of a backup of any format."""
    with closing(_lines(stream)) as lines:
        return _parse_header(next(lines, (0, b""))[1])


def read_records(stream: IO[bytes], kinds: Iterable[type[BackupLine]]) -> Iterator[BackupLine]:
    """Each record in turn. Only reaching the end without `BadBackup` proves them whole."""
    any_line: Any = reduce(or_, kinds, _End)
    decode = msgspec.json.Decoder(any_line).decode
    lines = _lines(stream)
    _, first = next(lines, (0, b""))
    if (found := _parse_header(first).format) not in range(1, FORMAT + 1):
        raise BadBackup(f"has format {found}, and this Milligan reads only up to {FORMAT}")
    digest = hashlib.sha256(first + b"\n")
    old = OldLines() if found < FORMAT else None
    for number, line in lines:
        with _naming_line(number):
            records = [_checked(decode(each)) for each in (old.upgraded(line) if old else [line])]
        record = records[0] if records else None
        if isinstance(record, _End):
            if record.sha256 != digest.hexdigest():
                raise BadBackup("is damaged or has been edited: its checksum does not match")
            if next(lines, None):
                raise BadBackup(f"goes on after its end at line {number}")
            with _naming_line(number):
                profiles = [decode(each) for each in old.profiles()] if old else []
            yield from profiles
            return
        digest.update(line + b"\n")
        yield from records
    raise BadBackup("is cut off")


def _parse_header(line: bytes) -> Header:
    try:
        return msgspec.json.decode(line[:_LONGEST_HEADER], type=Header)
    except (ValueError, RecursionError):
        raise BadBackup("is not a Milligan backup" if line else "is empty") from None


def _checked(record: Any) -> Any:
    if isinstance(record, BackupLine):
        record.check()
    return record


@contextmanager
def _naming_line(number: int) -> Iterator[None]:
    try:
        yield
    except (ValueError, RecursionError) as error:
        cause = str(error)[:200].rstrip(".")
        raise BadBackup(f"is damaged or cut off at line {number} ({cause})") from None


def _lines(stream: IO[bytes]) -> Generator[tuple[int, bytes], None, None]:
    """Numbered lines, without what unpacking the file or opening it in an editor may change."""
    stream.seek(0)
    packed = stream.read(len(_GZIP_MAGIC)) == _GZIP_MAGIC
    stream.seek(0)
    source: Any = gzip.GzipFile(mode="rb", fileobj=stream) if packed else stream
    try:
        encoding = json.detect_encoding(source.read(4))
        source.seek(0)
        text = io.TextIOWrapper(source, encoding, errors="replace", newline="\n")
        try:
            for number, line in enumerate(iter(lambda: text.readline(_LONGEST_LINE), ""), start=1):
                if content := line.encode().strip():
                    yield number, content
        finally:
            with suppress(ValueError):  # The caller may have closed its stream by now.
                text.detach()  # Or this would close it.
    except EOFError:
        raise BadBackup("is cut off") from None
    except (gzip.BadGzipFile, zlib.error):
        raise BadBackup("is damaged: it does not unpack") from None
