"""Which release this is."""

from functools import cache


@cache
def version() -> str:
    from importlib import metadata  # Slow to import, and most commands never ask.

    return metadata.version("milligan")
