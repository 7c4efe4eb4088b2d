"""The `milligan` command. Textual is imported only by the commands that draw."""

import io
import sys

from milligan_client.cli import clubs, games, identity, record
from milligan_client.cli.options import cli
from milligan_client.errors import MilliganError

__all__ = ["main"]

cli.add_typer(games.commands)
cli.add_typer(clubs.commands)
cli.add_typer(record.commands)
cli.add_typer(identity.commands, name="identity")


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # Names may hold what the locale cannot.
    try:
        cli(prog_name="milligan")
    except MilliganError as error:
        sys.exit(str(error))
