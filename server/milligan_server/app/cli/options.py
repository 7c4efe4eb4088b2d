"""Command-line options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer

from milligan_server.app.errors import OperatorError
from milligan_server.app.settings import StoreSettings, default_data_dir, variable_for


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


def data_folder(given: Path | None) -> Path:
    return (given or default_data_dir()).expanduser()


def store_settings(redis: str | None, data_dir: Path | None, replicas: int = 0) -> StoreSettings:
    return StoreSettings(redis=redis, data_dir=data_folder(data_dir), replicas=replicas)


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
