"""Looking into stores and backups, to compare them."""

import gzip

import redis

from milligan_server.app.admin import backups
from tests.support.lasting import FEATURES, lasting_content

RECORDS = [kind.record for feature in FEATURES for kind in feature.lasting]


def lasting_keys(url):
    with redis.Redis.from_url(url, protocol=2) as client:
        return lasting_content(client)


def records_in(path):
    return gzip.decompress(path.read_bytes()).splitlines()[1:-1]


async def save(settings, path, keep_days=None):
    await backups.save(settings, str(path), keep_days=keep_days)
