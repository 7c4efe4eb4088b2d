"""Measures the server beside its floor and its peers: `python benchmarks/server.py [PART ...]`."""

import sys
from collections.abc import Callable
from contextlib import ExitStack, nullcontext

import solo
from fairness import fairness, guests
from lines import BACK_AND_FORTH, classic_deals, sprints
from rig import (
    NO_POOL,
    PEER_SCRIPTS,
    PEERS,
    UNLIMITED,
    Report,
    load,
    one_node_cluster,
    replicated,
    running,
    with_own_core,
)


def show(reports: dict[str, Report]) -> None:
    """CPU is in microseconds for each acknowledged move; latencies are p50/p99 in ms."""

    def spread(pair: list[float | None]) -> str:
        return "/".join("-" if ms is None else f"{ms:.1f}" for ms in pair)

    row = "  {:<14}{:>8}{:>8}{:>7}{:>7}{:>8}{:>7}{:>11}{:>15}{:>15}".format
    rates, costs = ("moves/s", "races/s"), ("server", "Redis", "workers", "total")
    print(row("", *rates, *costs, "broadcasts", "to ack", "to rival"))
    for name, report in reports.items():
        counts = f"{report['moves_per_second']:.0f}", f"{report['races_per_second']:.1f}"
        parts = [report[key] for key in ("cpu", "redis_cpu", "worker_cpu")]
        cpu = (f"{micros:.0f}" for micros in (*parts, sum(parts)))
        latencies = (spread(report[key]) for key in ("to_ack", "to_rival"))
        print(row(name, *counts, *cpu, f"{report['broadcasts']:.1f}", *latencies), flush=True)


def compare(reports: dict[str, Report], *pairs: tuple[str, str]) -> None:
    def figures(report: Report) -> list[float]:
        total = report["cpu"] + report["redis_cpu"] + report["worker_cpu"]
        return [report["cpu"], total, *report["to_ack"]]

    show(reports)
    for name, baseline in pairs:
        if baseline in reports:
            both = zip(figures(reports[name]), figures(reports[baseline]), strict=True)
            ratios = "server {:.2f}, total {:.2f}, p50 {:.2f}, p99 {:.2f}"
            print(f"  {name} / {baseline}:", ratios.format(*(ours / its for ours, its in both)))


def rivals(stack: ExitStack, connections: int, *kinds: str) -> list[Report]:
    """Start whichever of these other servers are at hand."""
    targets = []
    for kind in kinds:
        if kind in PEER_SCRIPTS and not PEERS.exists():
            print(f"  (leaving out {kind}: the peers' servers are not at ../shared/peers)")
        else:
            targets.append(stack.enter_context(running(kind)).target(kind, connections))
    return targets


def paced() -> None:
    """2,000 connections, one move a second each."""
    with ExitStack() as stack:
        targets = rivals(stack, 2000, "echo", "colyseus")
        changes: dict[str, Report] = {
            "milligan": {},
            "no legal": {"legal": False},
            "all sprints": {"deals": sprints()},
        }
        for name, change in changes.items():
            targets.append(stack.enter_context(running("milligan")).target(name, 2000, **change))
        reports = load(targets, interval_ms=1000, slice_ms=2000)
    compare(reports, *(("milligan", other) for other in ("echo", "colyseus", "no legal")))


def flat_out() -> None:
    """400 connections, each moving as soon as its last move is acknowledged."""
    with ExitStack() as stack:
        targets = rivals(stack, 400, "echo", "colyseus", "bgio")
        for name, connections, seats in (("milligan", 400, 4), ("rooms of 64", 384, 64)):
            # At this speed every room would spend its time waiting for the solver's next deal.
            server = stack.enter_context(running("milligan", *NO_POOL))
            targets.append(server.target(name, connections, seats=seats, deals=classic_deals()))
        reports = load(targets)
    pairs = (("milligan", other) for other in ("echo", "colyseus", "bgio"))
    compare(reports, *pairs, ("rooms of 64", "milligan"))


def cluster() -> None:
    """The same pace on a single Redis and on a cluster, where a batch is split by slot."""
    with (
        running("milligan") as single,
        one_node_cluster() as (url, redis_pid),
        running("milligan", "--redis", url) as clustered,
    ):
        targets = [
            single.target("single", 2000),
            clustered.target("cluster", 2000, redis_pid=redis_pid),
        ]
        compare(load(targets, interval_ms=1000, rounds=5, slice_ms=2000), ("cluster", "single"))


def replicas() -> None:
    """The same pace on a Redis that has a replica, with and without waiting for it."""
    with ExitStack() as stack:
        targets = []
        for name, count in (("no wait", "0"), ("waiting", "1")):
            url, redis_pid = stack.enter_context(replicated())
            server = stack.enter_context(running("milligan", "--redis", url, "--replicas", count))
            targets.append(server.target(name, 2000, redis_pid=redis_pid))
        compare(load(targets, interval_ms=1000, rounds=5, slice_ms=2000), ("waiting", "no wait"))


def memory() -> None:
    """5,000 racers in mid-game, who then all reconnect at once, three times."""
    with running("milligan") as server:
        targets = [server.target("milligan", 5000, deals=classic_deals(), lead=40)]
        (report,) = load(targets, interval_ms=3000, rounds=1, slice_ms=3000, reconnects=3).values()
    print(f"  {report['kib_each']:.1f} KiB for each racer")
    for each in report["reconnects"]:
        print(f"  {each['right']} boards right, the last after {each['seconds']:.1f} s")


def capacity() -> None:
    """10,000 racers on shared cores, and 15,000 on a process with its own: a move in 3 s each."""
    for racers, place in ((10_000, nullcontext), (15_000, with_own_core)):
        with running("milligan") as server, place(server):
            targets = [server.target(f"{racers:,}", racers)]
            show(load(targets, interval_ms=3000, rounds=1, slice_ms=30_000))


def growth() -> None:
    """The same load among 100 or 1,000 racing rooms, and early or late in a long run."""
    with running("milligan", *UNLIMITED) as few, running("milligan", *UNLIMITED) as many:
        targets = [
            few.target("100 rooms", 400, deals=classic_deals()),
            many.target("1,000 rooms", 400, deals=classic_deals(), idle=3600),
        ]
        compare(load(targets), ("1,000 rooms", "100 rooms"))
    with running("milligan", *UNLIMITED) as early, running("milligan", *UNLIMITED) as late:
        targets = [
            early.target("from move 1", 100, deals=[BACK_AND_FORTH], lead=0),
            late.target("from 4,000", 100, deals=[BACK_AND_FORTH], lead=4000),
        ]
        compare(load(targets, interval_ms=25), ("from 4,000", "from move 1"))


PARTS: dict[str, Callable[[], None]] = {
    part.__name__.replace("_", "-"): part
    for part in (
        paced,
        flat_out,
        fairness,
        guests,
        cluster,
        replicas,
        memory,
        capacity,
        growth,
        solo.disk,
        solo.expiry,
        solo.leaderboard,
        solo.ratings,
        solo.first_board,
    )
}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(PARTS):
        sys.exit(f"No such part: {', '.join(sorted(unknown))}. There are: {', '.join(PARTS)}.")
    for name in sys.argv[1:] or PARTS:
        print(f"\n{name}: {PARTS[name].__doc__}", flush=True)
        PARTS[name]()
