"""The three forms in which a command prints a table: text, JSON and CSV."""

import json
import sys
from typing import Annotated

import msgspec
import typer

from milligan_client import MilliganError
from milligan_client.app import words
from milligan_client.app.table import Table
from milligan_protocol.messages import Message, Sheet

Json = Annotated[bool, typer.Option("--json", help="Print JSON, for programs.")]
Csv = Annotated[bool, typer.Option("--csv", help="Print all of it as CSV, for a spreadsheet.")]


def require_one_form(as_json: bool, as_csv: bool) -> None:
    if as_json and as_csv:
        raise MilliganError("Give only one of --json and --csv.")


def print_table(table: Table, end: str = "\n") -> None:
    if table.rows:
        print(*map(words.isolated, table.lines()), sep="\n", end=f"\n{end}")


def print_json(message: Message) -> None:
    fields = msgspec.to_builtins(message)
    print(json.dumps({key: fields[key] for key in fields if key not in ("t", "ref")}, indent=2))


def print_sheet(sheet: Sheet) -> None:
    sys.stdout.buffer.write(sheet.csv.encode())
