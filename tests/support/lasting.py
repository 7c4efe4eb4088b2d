"""The check that backup and `forget` cover whatever a test made a server store."""

import re
from fnmatch import fnmatchcase
from functools import partial

import msgpack
import redis

from milligan_server.app.features import assemble
from milligan_server.app.settings import Settings
from milligan_server.features.records.keys import ARCHIVE_AGES, ARCHIVE_SIZES
from milligan_server.room.files import decompress
from milligan_server.store import backup, keys
from milligan_server.store.store import Store

FEATURES = assemble(Store("redis://"), Settings()).kernel.features
_NOT_BACKED_UP = [*keys.NOT_BACKED_UP, *(name for each in FEATURES for name in each.dispensable)]
# The archive's index may still list a file that has been trimmed, or give its size before an edit.
_DERIVED = {name.encode() for name in (ARCHIVE_AGES, ARCHIVE_SIZES, keys.FORMAT, keys.SERVER_ID)}
_PLAYER_ID = re.compile(r"(?<![0-9a-f])[0-9a-f]{24}(?![0-9a-f])")


def lasting_content(client, leaving_out=_NOT_BACKED_UP):
    """Each key that a backup must hold, with its value and whether it expires."""
    read = {
        b"string": lambda key: _unpacked(client.get(key)),
        b"set": client.smembers,
        b"list": partial(client.lrange, start=0, end=-1),
        b"zset": partial(client.zrange, start=0, end=-1, withscores=True),
        # A counter of 0 is the same as none.
        b"hash": lambda key: {f: v for f, v in client.hgetall(key).items() if v != b"0"},
    }
    return {
        key: (read[client.type(key)](key), client.ttl(key) > 0)
        for key in client.scan_iter(count=1000)
        if not any(fnmatchcase(key.decode(), pattern) for pattern in leaving_out)
    }


def _unpacked(value):
    """A migration may write a document's fields in another order."""
    return (
        msgpack.unpackb(value, strict_map_key=False) if value and value[0] & 0xF0 == 0x80 else value
    )


async def require_backup_and_forget_to_cover(url):
    """Call it with no server running. It empties the store of players."""
    spare_url = f"{url}?db=1"
    store, spare = Store(url), Store(spare_url)
    with redis.Redis.from_url(url) as client, redis.Redis.from_url(spare_url) as copy:
        try:
            await store.leases.renew()
            kernel = assemble(store, Settings()).kernel
            kinds = [kind for feature in kernel.features for kind in feature.lasting]
            records = [record async for record in backup.export(kinds)]
            targets = assemble(spare, Settings()).kernel.features
            kinds = [kind for feature in targets for kind in feature.lasting]
            await backup.restore(spare, kinds, records, dispensable=(), replace=True)
            original, restored = (
                {key: held for key, held in lasting_content(each).items() if key not in _DERIVED}
                for each in (client, copy)
            )
            differing = {
                key for key in {*original, *restored} if original.get(key) != restored.get(key)
            }
            assert not differing, f"a backup does not bring back {differing}"

            for player in _players_named_in(original):
                await kernel.players.forget(player)
            assert not _players_named_in(lasting_content(client)), "`forget` leaves a player behind"
        finally:
            await store.close()
            await spare.close()


def _players_named_in(content):
    """The ids in the keys that never expire, race files unpacked."""
    texts = []
    for key, (value, expires) in content.items():
        if b":file:" in key:
            value = [decompress(packed) for name, packed in value.items() if b"file" in name]
        if not expires:
            texts.append(f"{key} {value}")
    return set(_PLAYER_ID.findall(re.sub(r"\\x..", " ", " ".join(texts))))
