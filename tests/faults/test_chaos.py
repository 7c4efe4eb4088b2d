"""The short form of the chaos run, and proof that its checks can fail."""

import random

import pytest

from milligan_protocol.racefile import RecordedPlayer
from tests.faults.chaos.faults import FAULTS, exhaust_memory, schedule
from tests.faults.chaos.run import run_chaos
from tests.faults.ledger import Plan, Run, Verdict


@pytest.mark.slow
@pytest.mark.timeout(400)
async def test_one_of_every_fault_loses_and_doubles_nothing():
    faults = schedule(1, len(FAULTS))
    verdict = await run_chaos(
        seed=1, racer_count=30, faults=faults, module="milligan_server", report=print
    )
    assert verdict.clean, verdict
    assert verdict.acknowledged > 500


@pytest.mark.slow
@pytest.mark.timeout(400)
async def test_a_server_that_acknowledges_before_storing_is_caught():
    verdict = await run_chaos(
        seed=1,
        racer_count=15,
        faults=[exhaust_memory],
        module="tests.faults.hasty_server",
        report=print,
    )
    assert verdict.lost > 0


@pytest.mark.parametrize(
    ("stored", "lost", "doubled"),
    [("d d d", 0, 0), ("d d", 1, 0), ("d d d d", 0, 1), ("d 12 d", 1, 1)],
)
def test_the_audit_counts_moves_that_are_missing_or_extra(stored, lost, doubled):
    run = Run(Plan("millie", "1", random.Random(0), ["d"] * 3), sent=3)
    run.acks = {(seq, step.played) for seq, step in enumerate(run.plan.after(0, 3), start=1)}
    moves = [(0, played) for played in stored.split()]
    entry = RecordedPlayer(
        id="", name="Fox", kind="human", status="resigned", place=1, score=0, ms=0, moves=moves
    )
    verdict = Verdict()
    verdict.judge("Fox", run, entry)
    assert (verdict.acknowledged, verdict.lost, verdict.doubled) == (3, lost, doubled)
    assert verdict.clean == (stored == "d d d")
