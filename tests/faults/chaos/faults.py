"""Faults of servers and of a private Redis.

Each does its harm and lets it last; whatever it has killed is revived afterwards.
"""

import asyncio
import random
from contextlib import ExitStack

from tests.faults import harm
from tests.support.processes import ServerProcess
from tests.support.waiting import until


def a_while(rng):
    """Sometimes shorter and sometimes longer than a call's timeout and a process's lease."""
    return asyncio.sleep(rng.uniform(0.5, 7))


async def kill_a_server(site, racers, rng):
    await rng.choice(site.servers[1:]).kill()


async def kill_every_server(site, racers, rng):
    await asyncio.gather(*(server.kill() for server in site.servers))
    await a_while(rng)


async def drain_a_server(site, racers, rng):
    status = await rng.choice(site.servers).terminate()
    assert status == 0, f"A server ended with status {status} on SIGTERM."


async def freeze_a_server(site, racers, rng):
    server = rng.choice(site.servers)
    server.freeze()
    await a_while(rng)
    server.thaw()


async def kill_redis(site, racers, rng):
    await harm.kill_private_redis(site.data_dir)


async def kill_the_server_of_redis(site, racers, rng):
    await site.keeper.kill()


async def kill_redis_and_its_server(site, racers, rng):
    await site.keeper.kill()
    await harm.kill_private_redis(site.data_dir)
    await a_while(rng)


async def tear_the_last_record(site, racers, rng):
    await site.keeper.kill()
    await harm.kill_private_redis(site.data_dir)
    harm.tear_last_record(site.data_dir / "redis")


async def start_a_second_server_on_the_directory(site, racers, rng):
    intruder = ServerProcess("--data-dir", site.data_dir)
    try:
        await intruder.launch()
        assert await intruder.wait() == 1, "A second server was let into the data directory."
    finally:
        await intruder.close()


async def freeze_redis(site, racers, rng):
    redis = await until(lambda: harm.private_redis(site.data_dir))
    redis.suspend()
    await a_while(rng)
    redis.resume()


async def cut_off_redis(site, racers, rng):
    with ExitStack() as stack:
        for proxy in rng.sample(site.proxies, rng.randint(1, 2)):
            stack.enter_context(harm.unreachable(proxy))
        await a_while(rng)


async def exhaust_memory(site, racers, rng):
    await site.tell_redis("CONFIG", "SET", "maxmemory", 1)
    await a_while(rng)
    await site.tell_redis("CONFIG", "SET", "maxmemory", 0)


async def fill_the_disk(site, racers, rng):
    with harm.full_disk(site.keeper, site.data_dir):
        await a_while(rng)


async def lose_replies(site, racers, rng):
    proxy, silently, span = rng.choice(site.proxies), rng.random() < 0.5, a_while(rng)
    with harm.losing_replies(proxy, lambda _: rng.random() < 0.2, silently=silently):
        await span


async def lose_news(site, racers, rng):
    with harm.losing_news(rng.choice(site.proxies)):
        await a_while(rng)


async def flush_the_scripts(site, racers, rng):
    await site.tell_redis("SCRIPT", "FLUSH")


async def use_tokens_twice(site, racers, rng):
    def second_connections():
        return sum(racer.second_connections for racer in racers)

    before = second_connections()
    while second_connections() == before:
        moving = await until(lambda: [racer for racer in racers if racer.moving], timeout=None)
        for racer in rng.sample(moving, 1 + len(moving) // 4):
            racer.wants_second_connection = True
        await until(lambda: not any(each.wants_second_connection for each in racers), timeout=None)


ANYWHERE = [
    kill_a_server,
    kill_every_server,
    drain_a_server,
    freeze_a_server,
    flush_the_scripts,
    use_tokens_twice,
]

ON_A_PRIVATE_REDIS = [
    *ANYWHERE,
    kill_redis,
    kill_the_server_of_redis,
    kill_redis_and_its_server,
    tear_the_last_record,
    start_a_second_server_on_the_directory,
    freeze_redis,
    cut_off_redis,
    exhaust_memory,
    *([fill_the_disk] if harm.CAN_LIMIT_FILES else []),
    lose_replies,
    lose_news,
]


def schedule(seed, faults):
    """Shuffled rounds of these faults without end, so that a long run leaves none out."""
    rng = random.Random(seed)
    while True:
        yield from rng.sample(faults, len(faults))
