"""Looking into stores and backups, to compare them."""

import gzip
import re

import redis

from milligan_server.app import backups

# Rooms and their runs, leases, probes and the pool. A new kind of key goes here or in a backup.
PASSING = re.compile(r"milligan:(\{\d+\}:(room:|due|race:|turns:|probe)|\{meta\}:proc|\{deals\})")


def lasting_keys(url):
    with redis.Redis.from_url(url, protocol=2) as client:
        read = {
            b"string": client.get,
            b"set": client.smembers,
            b"list": lambda key: client.lrange(key, 0, -1),
            b"zset": lambda key: client.zrange(key, 0, -1, withscores=True),
            # A counter of 0 is the same as none.
            b"hash": lambda key: {f: v for f, v in client.hgetall(key).items() if v != b"0"},
        }
        names = [key for key in client.scan_iter() if not PASSING.match(key.decode())]
        return {key: (read[client.type(key)](key), client.ttl(key) > 0) for key in names}


def records_in(path):
    return gzip.decompress(path.read_bytes()).splitlines()[1:-1]


async def save(settings, path, keep_days=None):
    await backups.save(settings, str(path), keep_days=keep_days)
