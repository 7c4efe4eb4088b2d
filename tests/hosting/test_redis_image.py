"""The start command of the Redis image, with the Redis release that it names, after a power cut."""

import asyncio
import os
import re
import sys

import pytest

from tests.faults import harm
from tests.hosting.tools import ROOT, STAGES, edited, install, instruction
from tests.support.processes import RedisProcess
from tests.support.waiting import until

pytestmark = [pytest.mark.slow, pytest.mark.timeout(600)]

INCREMENT = b"*2\r\n$4\r\nINCR\r\n$6\r\nstarts\r\n"
TRANSACTION = b"*1\r\n$5\r\nMULTI\r\n" + 2 * INCREMENT + b"*1\r\n$4\r\nEXEC\r\n"


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    release = re.match(r"redis:([\d.]+)", STAGES["redis"])[1]
    folder = asyncio.run(install(tmp_path_factory.mktemp("image"), f"redis-server {release}.*"))
    # The official one only adds modules and gives up root.
    (folder / "docker-entrypoint.sh").write_text('#!/bin/sh\nexec "$@"\n')
    (folder / "docker-entrypoint.sh").chmod(0o755)
    return folder


class ImageRedis(RedisProcess):
    def __init__(self, directory, programs):
        super().__init__(directory)
        self._programs = programs

    async def _command(self):
        source, copy = re.search(r"^COPY .* (\S+) (\S+)$", STAGES["redis"], re.MULTILINE).groups()
        shell, flag, script, name = instruction("redis", "ENTRYPOINT")
        bare_python = f"{sys.executable} -I -S"
        here = {"/data": self.directory, "python3": bare_python, copy: ROOT / source}
        places = ("bind", "port", "unixsocket", "dir")
        flags = [word for place in places for word in (f"--{place}", self.options[place])]
        return [shell, flag, edited(script, here), name, *instruction("redis", "CMD"), *flags]

    def _environment(self):
        return {"PATH": os.pathsep.join([str(self._programs), os.defpath])}

    async def count_a_start(self):
        await self.kill()
        await self.start()
        return await self.call("INCR", "starts")


@pytest.mark.parametrize("padding", [b"", bytes(70_000)], ids=["cut off", "ending in zeros"])
@pytest.mark.parametrize("record", [INCREMENT, TRANSACTION], ids=["command", "transaction"])
async def test_a_record_torn_at_any_byte_is_gone_at_this_start_and_the_next(
    programs, tmp_path, record, padding
):
    async with ImageRedis(tmp_path, programs) as redis:
        starts = await redis.call("INCR", "starts")
        for length in range(len(record)):
            harm.append_to_file(tmp_path, record[:length] + padding)
            assert [await redis.count_a_start() for _ in range(2)] == [starts + 1, starts + 2]
            starts += 2


async def test_a_whole_transaction_before_the_zeros_is_kept_after_a_rewrite(programs, tmp_path):
    async with ImageRedis(tmp_path, programs) as redis:
        await redis.call("INCR", "starts")
        await redis.call("BGREWRITEAOF")
        await until(lambda: not list(tmp_path.glob("appendonlydir/*.1.incr.aof")))
        harm.append_to_file(tmp_path, TRANSACTION + bytes(4096))
        assert [await redis.count_a_start() for _ in range(2)] == [4, 5]


async def test_damage_before_the_last_record_is_refused_and_left_as_it_is(programs, tmp_path):
    async with ImageRedis(tmp_path, programs) as redis:
        harm.append_to_file(tmp_path, b"rot\r\n" + TRANSACTION)
        damaged = harm.append_only_file(tmp_path).read_bytes()
        with pytest.raises(AssertionError, match="Bad file format"):
            await redis.count_a_start()
    assert harm.append_only_file(tmp_path).read_bytes() == damaged
