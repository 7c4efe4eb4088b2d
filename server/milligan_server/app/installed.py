"""Commands to show to the operator, as they can be typed."""

import shlex
import shutil
import sys
from pathlib import Path


def installed_command(name: str) -> str:
    """How to run a command that was installed with this server, from where we are."""
    beside = Path(sys.executable).with_name(name)
    if not beside.exists() or shutil.which(name) == str(beside):
        return name
    here = Path.cwd()
    return shlex.quote(str(beside.relative_to(here) if beside.is_relative_to(here) else beside))
