"""Figures as Markdown tables."""

from collections.abc import Mapping, Sequence
from statistics import fmean


def share(outcomes: Sequence[bool]) -> str:
    return f"{fmean(outcomes):.0%}" if outcomes else "-"


def print_table(columns: Mapping[str, Mapping[str, str]], *, corner: str = "") -> None:
    """Each column's figures come by their row's heading."""
    print("| " + " | ".join([corner, *columns]) + " |")
    print("|---" * (len(columns) + 1) + "|")
    for heading in next(iter(columns.values())):
        print(f"| {heading} | " + " | ".join(rows[heading] for rows in columns.values()) + " |")
    print(flush=True)
