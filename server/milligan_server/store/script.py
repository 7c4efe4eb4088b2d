"""Lua scripts, each in a file of its own."""

import hashlib
from importlib import resources


class Script:
    """The file `scripts/NAME.lua` of a package."""

    def __init__(self, package: str | None, name: str) -> None:
        assert package is not None
        self.source = resources.files(package).joinpath("scripts", f"{name}.lua").read_bytes()
        self.sha = hashlib.sha1(self.source, usedforsecurity=False).hexdigest()
