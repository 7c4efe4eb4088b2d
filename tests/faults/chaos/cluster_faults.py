"""Faults of a cluster, and of the network between its nodes and the servers."""

import asyncio

from milligan_server.store import keys
from tests.faults.chaos.faults import ANYWHERE, a_while
from tests.faults.chaos.site import eventually
from tests.faults.cluster import is_primary


async def _a_busy_pair(site, racers, rng):
    """A primary and its replica, which hold a race under way if there is one."""
    codes = [racer.client.room.code for racer in racers if racer.moving and racer.client.room]
    primary = await site.cluster.primary_of(keys.room(rng.choice(codes or ["any"])))
    return primary, site.cluster.partner(primary)


def _promotion_of(replica):
    return eventually(lambda: is_primary(replica))


def _fall_behind(rng):
    return asyncio.sleep(rng.uniform(1, 3))


def _hosts(processes, but=None):
    return [process.host for process in processes if process is not but]


async def kill_a_primary_that_its_replica_cannot_copy(site, racers, rng):
    primary, replica = await _a_busy_pair(site, racers, rng)
    await replica.call("CONFIG", "SET", "masterauth", "wrong")
    await primary.call("CLIENT", "KILL", "TYPE", "replica")
    await _fall_behind(rng)
    await primary.kill()
    await _promotion_of(replica)
    await replica.call("CONFIG", "SET", "masterauth", "")


async def kill_a_primary_whose_replica_lags(site, racers, rng):
    """Its host dies with it, and so do the writes that were on their way."""
    primary, replica = await _a_busy_pair(site, racers, rng)
    async with site.network.delaying([primary.host], [replica.host], rng.uniform(0.2, 1)):
        await _fall_behind(rng)
        async with site.network.dropping([primary.host], [replica.host]):
            await primary.kill()
            await _promotion_of(replica)


async def partition_a_primary_from_its_cluster(site, racers, rng):
    """The servers still reach it, and it takes their writes until it notices."""
    primary, replica = await _a_busy_pair(site, racers, rng)
    async with site.network.partition([primary.host], _hosts(site.cluster.nodes, but=primary)):
        await _promotion_of(replica)


async def partition_a_primary_with_one_server(site, racers, rng):
    primary, replica = await _a_busy_pair(site, racers, rng)
    server = rng.choice(site.servers)
    rest = _hosts(site.cluster.nodes, but=primary) + _hosts(site.servers, but=server)
    async with site.network.partition([primary.host, server.host], rest):
        await _promotion_of(replica)


async def freeze_a_primary_until_it_is_replaced(site, racers, rng):
    primary, replica = await _a_busy_pair(site, racers, rng)
    primary.freeze()
    await _promotion_of(replica)
    primary.thaw()


async def restart_a_primary_at_once(site, racers, rng):
    primary, _ = await _a_busy_pair(site, racers, rng)
    await primary.kill()


async def kill_a_replica(site, racers, rng):
    _, replica = await _a_busy_pair(site, racers, rng)
    await replica.kill()
    await a_while(rng)


async def fail_over_as_planned(site, racers, rng):
    _, replica = await _a_busy_pair(site, racers, rng)
    await replica.call("CLUSTER", "FAILOVER")
    await _promotion_of(replica)


async def partition_a_server_from_redis(site, racers, rng):
    async with site.network.partition([rng.choice(site.servers).host], _hosts(site.cluster.nodes)):
        await a_while(rng)


async def partition_the_servers_from_a_primary(site, racers, rng):
    primary, _ = await _a_busy_pair(site, racers, rng)
    async with site.network.partition(_hosts(site.servers), [primary.host]):
        await a_while(rng)


async def drop_packets_from_redis_to_a_server(site, racers, rng):
    async with site.network.dropping(_hosts(site.cluster.nodes), [rng.choice(site.servers).host]):
        await a_while(rng)


async def delay_packets_from_the_servers(site, racers, rng):
    """Sometimes past a call's timeout, so that a write lands after it was given up."""
    servers, nodes = _hosts(site.servers), _hosts(site.cluster.nodes)
    async with site.network.delaying(servers, nodes, rng.choice([0.05, 0.3, 1, 3])):
        await asyncio.sleep(rng.uniform(3, 7))


async def delay_packets_from_redis(site, racers, rng):
    nodes, server = _hosts(site.cluster.nodes), rng.choice(site.servers)
    async with site.network.delaying(nodes, [server.host], rng.choice([0.05, 0.3, 1, 3])):
        await asyncio.sleep(rng.uniform(3, 7))


def failovers(*, networked):
    """Those in which the replica that takes over is behind."""
    over_the_network = [
        kill_a_primary_whose_replica_lags,
        partition_a_primary_from_its_cluster,
        partition_a_primary_with_one_server,
    ]
    return [kill_a_primary_that_its_replica_cannot_copy, *(over_the_network if networked else [])]


def on_a_cluster(*, networked):
    of_the_network = [
        partition_a_server_from_redis,
        partition_the_servers_from_a_primary,
        drop_packets_from_redis_to_a_server,
        delay_packets_from_the_servers,
        delay_packets_from_redis,
    ]
    return [
        *ANYWHERE,
        *failovers(networked=networked),
        freeze_a_primary_until_it_is_replaced,
        restart_a_primary_at_once,
        kill_a_replica,
        fail_over_as_planned,
        *(of_the_network if networked else []),
    ]
