"""Race through random faults, then compare all that the racers were told with what was stored."""

import argparse
import asyncio
import signal
import sys
import time
from functools import partial

from tests.faults import network
from tests.faults.chaos.cluster_faults import failovers, on_a_cluster
from tests.faults.chaos.faults import ON_A_PRIVATE_REDIS, schedule
from tests.faults.chaos.run import Rig, run_chaos
from tests.faults.chaos.site import cluster_site, private_site

_PROBLEMS_SHOWN = 20


def _whole_number(text, least):
    if not text.isdecimal() or int(text) < least:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from {least} up")
    return int(text)


def _parse_arguments():
    parser = argparse.ArgumentParser(
        prog="python -m tests.faults.chaos",
        description=__doc__,
        epilog="SIGUSR1 ends the faults early, and keeps the audit.",
    )

    def number(flag, default, least, meaning):
        kind = partial(_whole_number, least=least)
        parser.add_argument(flag, type=kind, default=default, metavar="N", help=meaning)

    number("--seed", 1, 0, "picks the faults and the moves")
    number("--faults", 50, 1, "on all rigs together")
    number("--private", 1, 0, "rigs with a private Redis")
    number("--clusters", 1, 0, "rigs with a Redis Cluster")
    number("--racers", 48, 1, "on each rig")
    number("--pause-ms", 800, 0, "a racer's mean rest between bursts of moves")
    parser.add_argument(
        "--failovers", action="store_true", help="strike clusters only with lagging failovers"
    )
    parser.add_argument(
        "--no-replicas",
        action="store_true",
        help="give the clusters' servers --replicas 0; the run should then fail",
    )
    parser.add_argument(
        "--hasty",
        action="store_true",
        help="patch the other servers to acknowledge before they store; the run should then fail",
    )
    arguments = parser.parse_args()
    if not arguments.private + arguments.clusters:
        parser.error("--private and --clusters cannot both be 0")
    return arguments


def _rigs(arguments, turns):
    """Whichever rig is ready for a fault takes the next of `turns`."""
    private, cluster = private_site, cluster_site
    if arguments.hasty:
        private = partial(private_site, module="tests.faults.hasty_server")
    if arguments.no_replicas:
        cluster = partial(cluster_site, flags=("--replicas", 0))
    choose = failovers if arguments.failovers else on_a_cluster
    for kind, count, open_site, faults in (
        ("private", arguments.private, private, ON_A_PRIVATE_REDIS),
        ("cluster", arguments.clusters, cluster, choose(networked=not network.obstacle())),
    ):
        for name in (f"{kind} {number}" for number in range(1, count + 1)):
            endless = schedule(f"{arguments.seed} {name}", faults)
            yield Rig(name, open_site, (fault for _, fault in zip(turns, endless, strict=False)))


async def _run(arguments):
    loop, task, began = asyncio.get_running_loop(), asyncio.current_task(), time.monotonic()
    struck = 0

    def count_turns():
        nonlocal struck
        while struck < arguments.faults:
            struck += 1
            yield

    def report(line):
        print(f"{time.monotonic() - began:5.0f} s {struck:5}  {line}", flush=True)

    def wind_up():
        turns.close()
        report("No more faults; the audit follows the last race.")

    # Cancelling unwinds the run, which ends the processes that it started.
    loop.add_signal_handler(signal.SIGTERM, task.cancel)
    loop.add_signal_handler(signal.SIGUSR1, wind_up)
    turns = count_turns()
    return await run_chaos(
        _rigs(arguments, turns),
        seed=arguments.seed,
        racer_count=arguments.racers,
        pause=arguments.pause_ms / 1000,
        report=report,
    )


def _print_verdict(verdict):
    for name, count in sorted(verdict.faults.items()):
        print(f"{count:7}  {name}")
    print(f"\n{verdict.races:7}  races")
    for name, count in verdict.seen.items():
        print(f"{count:7}  {name}")
    print(f"\n{'':8}{'due':>8}{'lost':>8}{'doubled':>8}")
    print(f"moves   {verdict.acknowledged:8}{verdict.lost:8}{verdict.doubled:8}")
    for name, count in (("results", verdict.results), ("ratings", verdict.ratings)):
        print(f"{name:8}{count.due:8}{count.missed:8}{count.doubled:8}")
    print(f"\nOther problems: {len(verdict.problems)}")
    for problem in verdict.problems[:_PROBLEMS_SHOWN]:
        print(f"  {problem}")


def main():
    arguments, began = _parse_arguments(), time.monotonic()
    if arguments.clusters and network.obstacle():
        print(f"Partitions and delay are skipped: {network.obstacle()}.")
    try:
        verdict = asyncio.run(_run(arguments))
    except (KeyboardInterrupt, asyncio.CancelledError):
        sys.exit("Interrupted.")
    seconds = time.monotonic() - began
    print(f"\nSeed {arguments.seed}: {verdict.faults.total()} faults in {seconds:.0f} s\n")
    _print_verdict(verdict)
    sys.exit(0 if verdict.clean else 1)


if __name__ == "__main__":
    main()
