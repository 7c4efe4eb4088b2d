"""Work on whole race files. The largest take seconds, so all but small ones go to a worker."""

from collections.abc import Callable
from functools import partial
from typing import Final, TypeVar
from zlib import decompressobj

from milligan_protocol.racefile import RaceFile
from milligan_server.room import files
from milligan_server.workers.pool import Worker

_Result = TypeVar("_Result")

SMALL_BYTES: Final = 128 * 1024


def small_json(packed: bytes) -> bytes | None:
    """The file, if it is small. Its packed size does not tell."""
    stream = decompressobj()
    json = stream.decompress(packed, SMALL_BYTES)
    return json if stream.eof else None


async def study(
    worker: Worker, packed: bytes, job: Callable[[RaceFile], _Result]
) -> tuple[_Result, int]:
    """What `job` makes of a file, and the file's size. `job` and its result may be pickled."""
    if json := small_json(packed):
        return job(files.parse(json)), len(json)
    return await worker.run(_study, packed, job)


async def edited(worker: Worker, edit: Callable[[RaceFile], RaceFile], packed: bytes) -> bytes:
    repacked, _ = await study(worker, packed, partial(_pack_edited, edit))
    return repacked


def _pack_edited(edit: Callable[[RaceFile], RaceFile], file: RaceFile) -> bytes:
    return files.pack(edit(file))


def _study(packed: bytes, job: Callable[[RaceFile], _Result]) -> tuple[_Result, int]:
    json = files.decompress(packed)
    return job(files.parse(json)), len(json)
