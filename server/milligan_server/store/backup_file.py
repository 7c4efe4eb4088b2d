"""The backup file: gzipped JSON lines. A header, the records, and a checksum of all of them.

Both directions stream, so a backup may be far larger than memory.
"""

import gzip
import hashlib
import zlib
from codecs import BOM_UTF8
from collections.abc import Generator, Iterator
from contextlib import closing
from typing import IO, Final, Literal

import msgspec
from msgspec import Struct

from milligan_protocol import limits
from milligan_protocol.racefile import RaceFileError, read_race_file
from milligan_server.store.records import RaceRecord, Record

FORMAT: Final = 1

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


class _End(Struct, frozen=True, tag_field="t", tag="end"):
    sha256: str
    """Of every line before this one, each ending in a line feed."""


_decode_line: Final = msgspec.json.Decoder(Record | _End).decode


class BackupWriter:
    """Until `finish` is called, what has been written reads as cut off."""

    def __init__(self, stream: IO[bytes], *, version: str, made_at: str) -> None:
        self._gzip = gzip.GzipFile("", "wb", compresslevel=6, fileobj=stream, mtime=0)
        self._digest = hashlib.sha256()
        self.add(Header(t="milligan-backup", format=FORMAT, version=version, made_at=made_at))

    def add(self, record: Record | Header) -> None:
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


def read_records(stream: IO[bytes]) -> Iterator[Record]:
    """Each record in turn. Only reaching the end without `BadBackup` proves them whole."""
    lines = _lines(stream)
    _, first = next(lines, (0, b""))
    if (found := _parse_header(first).format) not in range(1, FORMAT + 1):
        raise BadBackup(f"has format {found}, and this Milligan reads only up to {FORMAT}")
    digest = hashlib.sha256(first + b"\n")
    for number, line in lines:
        record = _parse_record(number, line)
        if isinstance(record, _End):
            if record.sha256 != digest.hexdigest():
                raise BadBackup("is damaged or has been edited: its checksum does not match")
            if next(lines, None):
                raise BadBackup(f"goes on after its end at line {number}")
            return
        digest.update(line + b"\n")
        yield record
    raise BadBackup("is cut off")


def _parse_header(line: bytes) -> Header:
    try:
        return msgspec.json.decode(line[:_LONGEST_HEADER], type=Header)
    except (ValueError, RecursionError):
        raise BadBackup("is not a Milligan backup" if line else "is empty") from None


def _parse_record(number: int, line: bytes) -> Record | _End:
    try:
        record: Record | _End = _decode_line(line)
        if (
            isinstance(record, RaceRecord)
            and read_race_file(bytes(record.file)).race != record.race
        ):
            raise RaceFileError("the file is another race's")
    except (ValueError, RecursionError) as error:
        cause = str(error)[:200].rstrip(".")
        raise BadBackup(f"is damaged or cut off at line {number} ({cause})") from None
    return record


def _lines(stream: IO[bytes]) -> Generator[tuple[int, bytes], None, None]:
    """Numbered lines, without what unpacking the file or opening it in an editor may change."""
    stream.seek(0)
    packed = stream.read(len(_GZIP_MAGIC)) == _GZIP_MAGIC
    stream.seek(0)
    source = gzip.GzipFile(mode="rb", fileobj=stream) if packed else stream
    try:
        for number, line in enumerate(iter(lambda: source.readline(_LONGEST_LINE), b""), start=1):
            if content := line.removeprefix(BOM_UTF8).strip():
                yield number, content
    except EOFError:
        raise BadBackup("is cut off") from None
    except (gzip.BadGzipFile, zlib.error):
        raise BadBackup("is damaged: it does not unpack") from None
