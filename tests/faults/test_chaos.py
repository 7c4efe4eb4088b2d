"""The short form of the chaos run, and proof that it can fail."""

from functools import partial

import pytest

from tests.faults import network
from tests.faults.chaos.cluster_faults import failovers, on_a_cluster
from tests.faults.chaos.faults import ANYWHERE, ON_A_PRIVATE_REDIS, exhaust_memory
from tests.faults.chaos.outings import known_race
from tests.faults.chaos.run import Rig, run_chaos
from tests.faults.chaos.site import cluster_site, private_site

pytestmark = [pytest.mark.slow, pytest.mark.timeout(600)]

WITHOUT_A_NETWORK = on_a_cluster(networked=False)


async def assert_nothing_is_amiss(open_site, faults):
    rig = Rig("Fox", open_site, faults, least_outings=2)
    verdict = await run_chaos([rig], seed=1, racer_count=16)
    assert verdict.clean, verdict
    assert verdict.faults.total() == len(faults)
    assert min(verdict.acknowledged, verdict.results.due, verdict.ratings.due) > 0
    kinds = ("sprints", "quick matches", "nights", "leagues", "cups", "attempts")
    assert all(verdict.seen[kind] for kind in kinds), verdict.seen


async def test_every_fault_of_a_private_redis_loses_and_doubles_nothing():
    await assert_nothing_is_amiss(private_site, ON_A_PRIVATE_REDIS)


async def test_every_fault_of_a_cluster_loses_and_doubles_nothing():
    faults = [fault for fault in WITHOUT_A_NETWORK if fault not in ANYWHERE]
    await assert_nothing_is_amiss(cluster_site, faults)


async def test_every_fault_of_the_network_loses_and_doubles_nothing():
    if obstacle := network.obstacle():
        pytest.skip(obstacle)
    faults = [fault for fault in on_a_cluster(networked=True) if fault not in WITHOUT_A_NETWORK]
    await assert_nothing_is_amiss(cluster_site, faults)


async def test_failovers_lose_moves_on_servers_that_wait_for_no_replica():
    faults = failovers(networked=not network.obstacle())
    rig = Rig("Fox", partial(cluster_site, flags=("--replicas", 0)), faults, [known_race])
    verdict = await run_chaos([rig], seed=1, racer_count=16, pause=0.2)
    assert verdict.lost > 0


async def test_a_server_that_acknowledges_before_storing_is_caught():
    rig = Rig(
        "Fox",
        partial(private_site, module="tests.faults.hasty_server"),
        [exhaust_memory],
        [known_race],
    )
    verdict = await run_chaos([rig], seed=1, racer_count=16, pause=0.2)
    assert verdict.lost > 0
