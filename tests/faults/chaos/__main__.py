"""Race through random faults, then compare every `ack` that a racer saw with what was stored."""

import argparse
import asyncio
import signal
import sys
import time
from functools import partial

from tests.faults.chaos.faults import schedule
from tests.faults.chaos.run import run_chaos

_PROBLEMS_SHOWN = 20


def _positive(text):
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1 up")
    return int(text)


def _parse_arguments():
    parser = argparse.ArgumentParser(prog="python -m tests.faults.chaos", description=__doc__)
    parser.add_argument("--seed", type=int, default=1, help="picks the faults and the moves")
    parser.add_argument("--racers", type=_positive, default=200)
    parser.add_argument("--faults", type=_positive, default=50)
    parser.add_argument(
        "--hasty",
        action="store_true",
        help="use a server patched to acknowledge before it stores; the run should then fail",
    )
    return parser.parse_args()


async def _run(arguments):
    # Cancelling unwinds the run, which ends the processes that it started.
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, asyncio.current_task().cancel)
    return await run_chaos(
        seed=arguments.seed,
        racer_count=arguments.racers,
        faults=schedule(arguments.seed, arguments.faults),
        module="tests.faults.hasty_server" if arguments.hasty else "milligan_server",
        report=partial(print, flush=True),
    )


def main():
    arguments, began = _parse_arguments(), time.monotonic()
    try:
        verdict = asyncio.run(_run(arguments))
    except (KeyboardInterrupt, asyncio.CancelledError):
        sys.exit("Interrupted.")
    print(
        f"\nSeed {arguments.seed}: {arguments.racers} racers, {arguments.faults} faults, "
        f"{verdict.races} races, {time.monotonic() - began:.0f} s"
    )
    print(f"moves acknowledged  {verdict.acknowledged}")
    print(f"moves lost          {verdict.lost}")
    print(f"moves doubled       {verdict.doubled}")
    print(f"other problems      {len(verdict.problems)}")
    for problem in verdict.problems[:_PROBLEMS_SHOWN]:
        print(f"  {problem}")
    sys.exit(0 if verdict.clean else 1)


if __name__ == "__main__":
    main()
