"""Lua scripts, each in a file of its own."""

import hashlib
from importlib import resources


class Script:
    """The file `scripts/NAME.lua` of a package, with the functions in the file that it `needs`."""

    def __init__(self, package: str | None, name: str, *, needs: str | None = None) -> None:
        assert package is not None
        folder = resources.files(package) / "scripts"
        flags, _, body = (folder / f"{name}.lua").read_bytes().partition(b"\n")
        shared = (folder / f"{needs}.lua").read_bytes() if needs else b""
        self.source = flags + b"\n" + shared + body
        self.sha = hashlib.sha1(self.source, usedforsecurity=False).hexdigest()
