"""Command-line options that several commands share, and the environment that stands for them."""

import difflib
import logging
import os
from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Any, Final

import typer

from milligan_server.app.errors import OperatorError
from milligan_server.app.settings import PREFIX, StoreSettings, default_data_dir, variable_for

log = logging.getLogger(__name__)

# How like a setting's name another variable's must be, to count as a slip or as a possible one.
_MISSPELT: Final = 0.8
_ALIKE: Final = 0.65


def setting(name: str, metavar: str | None, description: str) -> Any:
    """A flag that is also an environment variable."""
    return typer.Option(f"--{name}", envvar=variable_for(name), metavar=metavar, help=description)


RedisOption = Annotated[
    str | None, setting("redis", "URL", "Use this Redis instead of running a private one.")
]
DataDirOption = Annotated[
    Path | None,
    setting(
        "data-dir",
        "DIR",
        "Where the private Redis keeps its files; the user's data folder by default.",
    ),
]


def store_settings(redis: str | None, data_dir: Path | None) -> StoreSettings:
    return StoreSettings(redis=redis, data_dir=(data_dir or default_data_dir()).expanduser())


def store_for_command(
    context: typer.Context, redis: str | None, data_dir: Path | None
) -> StoreSettings:
    """The store that a command was aimed at, whether its flag came before or after its name."""
    typed = {
        name: level.params[name]
        for level in (context.find_root(), context)
        for name in ("redis", "data_dir")
        if (source := level.get_parameter_source(name)) and source.name == "COMMANDLINE"
    }
    if redis and typed.keys() == {"data_dir"}:
        raise OperatorError(
            f"--data-dir and {variable_for('redis')} name different stores; give only one."
        )
    directory = typed.get("data_dir", data_dir)
    return store_settings(typed.get("redis", redis), Path(directory) if directory else None)


def check_environment(variables: Collection[str]) -> None:
    """Catch a misspelt variable, which could otherwise leave a server without its password."""
    unset = [name.removeprefix(PREFIX) for name in variables if name not in os.environ]
    for name in sorted(os.environ.keys() - variables):
        if not name.upper().startswith(PREFIX):
            continue
        word = name.upper().removeprefix(PREFIX)
        if meant := difflib.get_close_matches(word, unset, 1, _ALIKE):
            slip = f"{name} is not a setting; did you mean {PREFIX}{meant[0]}?"
            if difflib.get_close_matches(word, meant, 1, _MISSPELT):
                raise OperatorError(slip)
            log.warning("%s", slip)
