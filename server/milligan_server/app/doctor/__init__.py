"""`milligan-server doctor`: checks of a set-up, from inside and from outside. They only read."""

import os
from collections.abc import Mapping
from typing import Any

from milligan_server.app import checks
from milligan_server.app.doctor import inside, outside
from milligan_server.app.doctor.report import Report
from milligan_server.app.environment import read
from milligan_server.app.errors import OperatorError
from milligan_server.app.settings import Settings

__all__ = ["examine"]


async def examine(typed: Mapping[str, Any]) -> bool:
    """Print what is found with these flags and the environment, and return whether all is well."""
    report, values, invalid = Report(), dict[str, Any](), set[str]()
    with report.on("Settings", "every value is valid"):
        for field, given in typed.items():
            try:
                Settings.of(value := read({field: given}))
                values |= value
            except OperatorError as error:
                report.problem(str(error))
                invalid.add(field)
        settings = Settings.of(values)
        checks.check_settings(settings.store)
    # A check on a default would say nothing of the port or the store that was meant.
    if invalid.isdisjoint({"host", "port"}):
        await inside.check_port(settings, report)
    if invalid.isdisjoint({"redis", "data_dir"}) and (settings.store.redis or os.name == "posix"):
        await inside.check_store(settings.store, report)
    if url := settings.invitation_base():
        await outside.check_public_url(url, settings, report)
    return report.conclude()
