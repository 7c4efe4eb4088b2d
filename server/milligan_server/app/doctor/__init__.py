"""`milligan-server doctor`: checks of a set-up, from inside and from outside. They only read."""

from collections.abc import Mapping, Sequence
from typing import Any, Final

from milligan_server.app.doctor import inside, outside
from milligan_server.app.doctor.report import Report
from milligan_server.app.errors import OperatorError
from milligan_server.app.settings import Settings, StoreSettings

__all__ = ["examine"]

_OF_STORE: Final = ("redis", "data_dir", "replicas")


async def examine(given: Mapping[str, Any], complaints: Sequence[str]) -> bool:
    """Print what is found, and return whether all is well.

    `given` has the fields of both kinds of settings, and `complaints` the faults found so far.
    """
    report = Report()
    with report.on("Settings", "every value is valid"):
        for complaint in complaints:
            report.problem(complaint)
        valid = {name: value for name, value in given.items() if _is_valid(name, value, report)}
    store = StoreSettings(**{name: valid.pop(name) for name in _OF_STORE if name in valid})
    settings = Settings(store=store, **valid)
    # A check on a default would say nothing of the port or the store that was meant.
    if {"host", "port"} <= valid.keys():
        await inside.check_port(settings, report)
    if store.redis == given["redis"]:
        await inside.check_store(store, report)
    if url := settings.invitation_base():
        await outside.check_public_url(url, settings, report)
    return report.conclude()


def _is_valid(name: str, value: Any, report: Report) -> bool:
    try:
        (StoreSettings if name in _OF_STORE else Settings)(**{name: value})
    except OperatorError as error:
        report.problem(str(error))
        return False
    return True
