"""The commands that need neither a server nor Redis."""

from pathlib import Path
from typing import Annotated

import typer

from milligan_protocol import limits
from milligan_protocol.deals import deck_for
from milligan_protocol.racefile import RaceFileError, read_race_file
from milligan_protocol.text import exact_clock, normalise_seed, printable
from milligan_protocol.vocabulary import Length, RaceFormat, Variant
from milligan_server.app.admin.words import counted, say_table
from milligan_server.app.errors import OperatorError


def solve(
    seed: Annotated[str, typer.Option(help="Any text, or pysol:N.")],
    variant: Annotated[Variant, typer.Option()] = Variant.MISS_MILLIGAN,
    seconds: Annotated[float, typer.Option(min=0, help="The most CPU time to spend.")] = 30,
    race_format: Annotated[
        RaceFormat,
        typer.Option("--format", help="For a sprint, print an opening and then the rest."),
    ] = RaceFormat.CLASSIC,
    length: Annotated[
        Length | None, typer.Option(help="A sprint's length.", show_default=Length.STANDARD.value)
    ] = None,
) -> None:
    """Print a winning line for a deal, found with the stock known."""
    from milligan_server import solver

    try:
        seed = normalise_seed(seed)
    except ValueError as error:
        raise OperatorError(str(error)) from None
    if race_format is RaceFormat.SPRINT:
        sprint = solver.find_sprint(
            variant, seed, length or Length.STANDARD, seconds=seconds, insist=True
        )
        sought, lines = "sprint", [sprint.opening, sprint.line] if sprint else []
    elif length:
        raise OperatorError("Only a sprint has a length; add --format sprint.")
    else:
        win = solver.solve(variant, deck_for(seed), seconds=seconds)
        sought, lines = "win", [win] if win else []
    if not lines:
        raise OperatorError(f"Found no {sought} in {seconds:g} s of CPU; there may still be one.")
    for line in lines:
        print(" ".join(line))


def verify(file: Path) -> None:
    """Replay a race file, and check that its games are legal and rightly scored."""
    from milligan_server.room import files

    name = printable(str(file))
    try:
        with file.open("rb") as stream:
            race = read_race_file(stream.read(limits.RACE_FILE_BYTES + 1))
        files.verify(race)
    except OSError as error:
        raise OperatorError(f"Cannot read {name}: {error.strerror}.") from None
    except RaceFileError as error:
        raise OperatorError(f"{name}: {error}") from None
    moves = sum(len(run.moves) for run in race.players)
    runs = counted(len(race.players), "run")
    print(f"Verified: {race.variant}, {runs}, {moves} moves, all legal and rightly scored.")
    rows = [
        (str(run.place), str(run.score), exact_clock(run.ms), run.status, run.name)
        for run in sorted(race.players, key=lambda run: run.place)
    ]
    say_table([("PLACE", "SCORE", "TIME", "STATUS", "NAME"), *rows])
