"""Measures the server beside its floor and its peers: `python benchmarks/server.py [PART ...]`."""

import sys
from collections.abc import Callable
from contextlib import ExitStack

import solo
from fairness import fairness, guests
from rig import (
    PEER_SCRIPTS,
    PEERS,
    Report,
    load,
    one_node_cluster,
    replicated,
    running,
)

BACK_AND_FORTH = {"variant": "miss-milligan", "seed": "1", "line": ["65", "u"] * 2500}


def show(reports: dict[str, Report]) -> None:
    """CPU is in microseconds for each acknowledged move; latencies are p50/p99 in ms."""

    def spread(pair: list[float | None]) -> str:
        return "/".join("-" if ms is None else f"{ms:.1f}" for ms in pair)

    row = "  {:<14}{:>9}{:>8}{:>8}{:>9}{:>11}{:>14}{:>14}".format
    print(row("", "moves/s", "CPU", "Redis", "workers", "broadcasts", "to ack", "to rival"))
    for name, report in reports.items():
        costs = (f"{report[key]:.1f}" for key in ("cpu", "redis_cpu", "worker_cpu", "broadcasts"))
        latencies = (spread(report[key]) for key in ("to_ack", "to_rival"))
        print(row(name, f"{report['moves_per_second']:.0f}", *costs, *latencies))


def compare(reports: dict[str, Report], *pairs: tuple[str, str]) -> None:
    show(reports)
    for name, baseline in pairs:
        if baseline in reports:
            ours, theirs = (
                [each["cpu"], *each["to_ack"]] for each in (reports[name], reports[baseline])
            )
            cpu, p50, p99 = (one / other for one, other in zip(ours, theirs, strict=True))
            print(f"  {name} / {baseline}: CPU {cpu:.2f}, p50 {p50:.2f}, p99 {p99:.2f}")


def beside(*peers: str) -> list[str]:
    """This tree, and whichever of those to compare it with are at hand."""
    kinds = ["milligan"]
    for peer in peers:
        if peer in PEER_SCRIPTS and not PEERS.exists():
            print(f"  (leaving out {peer}: the peers' servers are not at ../shared/peers)")
        else:
            kinds.append(peer)
    return kinds


def flat_out() -> None:
    """400 connections, each moving as soon as its last move is acknowledged."""
    with ExitStack() as stack:
        servers = [stack.enter_context(running(kind)) for kind in beside("echo", "bgio")]
        targets = [server.target(server.kind, 400) for server in servers]
        targets.append(
            stack.enter_context(running("milligan")).target("rooms of 64", 384, seats=64)
        )
        reports = load(targets, rounds=15)
    compare(
        reports,
        ("milligan", "echo"),
        ("milligan", "bgio"),
        ("rooms of 64", "milligan"),
    )


def paced() -> None:
    """2,000 connections, one move a second each."""
    with ExitStack() as stack:
        servers = [stack.enter_context(running(kind)) for kind in beside("echo", "colyseus")]
        targets = [server.target(server.kind, 2000) for server in servers]
        reports = load(targets, interval_ms=1000, rounds=20, slice_ms=2000)
    compare(reports, ("milligan", "echo"), ("milligan", "colyseus"))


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
        compare(load(targets, interval_ms=1000, slice_ms=2000), ("cluster", "single"))


def replicas() -> None:
    """The same pace on a Redis that has a replica, with and without waiting for it."""
    with ExitStack() as stack:
        targets = []
        for name, count in (("no wait", "0"), ("waiting", "1")):
            url, redis_pid = stack.enter_context(replicated())
            server = stack.enter_context(running("milligan", "--redis", url, "--replicas", count))
            targets.append(server.target(name, 2000, redis_pid=redis_pid))
        compare(load(targets, interval_ms=1000, slice_ms=2000), ("waiting", "no wait"))


def memory() -> None:
    """5,000 racers in mid-game, who then all reconnect at once, three times."""
    with running("milligan") as server:
        targets = [server.target("milligan", 5000)]
        (report,) = load(targets, interval_ms=3000, rounds=1, slice_ms=3000, reconnects=3).values()
    print(f"  {report['kib_each']:.1f} KiB for each racer")
    for each in report["reconnects"]:
        print(f"  {each['right']} boards right, the last after {each['seconds']:.1f} s")


def capacity() -> None:
    """15,000 racers on one process, a move every three seconds each (5,000 a second)."""
    with running("milligan") as server:
        targets = [server.target("milligan", 15_000)]
        show(load(targets, interval_ms=3000, rounds=1, slice_ms=20_000))


def growth() -> None:
    """The same load among 100 or 1,000 racing rooms, and early or late in a long run."""
    with running("milligan") as few, running("milligan") as many:
        targets = [few.target("100 rooms", 400), many.target("1,000 rooms", 400, idle=3600)]
        compare(load(targets), ("1,000 rooms", "100 rooms"))
    with running("milligan") as early, running("milligan") as late:
        targets = [
            early.target("from move 1", 100, lead=0),
            late.target("from 4,000", 100, lead=4000),
        ]
        reports = load(targets, interval_ms=25, lines=[BACK_AND_FORTH])
        compare(reports, ("from 4,000", "from move 1"))


PARTS: dict[str, Callable[[], None]] = {
    part.__name__.replace("_", "-"): part
    for part in (
        flat_out,
        paced,
        fairness,
        guests,
        cluster,
        replicas,
        memory,
        capacity,
        growth,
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
