"""The commands that need neither a server nor Redis."""

from pathlib import Path
from typing import Annotated

import typer

from milligan_protocol import limits
from milligan_protocol.deals import deck_for
from milligan_protocol.racefile import RaceFileError, read_race_file
from milligan_protocol.text import normalise_seed, printable
from milligan_protocol.vocabulary import Variant
from milligan_server.app.errors import OperatorError
from milligan_server.app.words import counted


def solve(
    seed: Annotated[str, typer.Option(help="Any text, or pysol:N.")],
    variant: Annotated[Variant, typer.Option()] = Variant.MISS_MILLIGAN,
    seconds: Annotated[float, typer.Option(min=0, help="The most CPU time to spend.")] = 30,
) -> None:
    """Print a winning line for a deal, found with the stock known."""
    from milligan_server import solver

    try:
        deck = deck_for(normalise_seed(seed))
    except ValueError as error:
        raise OperatorError(str(error)) from None
    line = solver.solve(variant, deck, seconds=seconds)
    if line is None:
        raise OperatorError(f"Found no win in {seconds:g} s of CPU; there may still be one.")
    print(" ".join(line))


def verify(file: Path) -> None:
    """Replay a race file, and check that its games are legal and rightly scored."""
    from milligan_server.race import files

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
