"""The shipped files, and the outside programs that check them."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
import rattler

from tests.app.running import clean_environment

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"


def program(name):
    found = shutil.which(name, path=os.pathsep.join([os.environ["PATH"], "/usr/sbin"]))
    return found or pytest.skip(f"{name} is not installed")


async def from_conda_forge(name, prefix):
    """A program that Debian has no recent build of."""
    if found := shutil.which(name):
        return found
    machine = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], [name], virtual_packages=machine)
    await rattler.install(records, prefix, show_progress=False)
    return next(path for path in prefix.rglob(name) if path.is_file() and os.access(path, os.X_OK))


def run(*command, env=None, check=True, **options):
    done = subprocess.run(
        [str(word) for word in command],
        env=clean_environment() | (env or {}),
        capture_output=True,
        text=True,
        **options,
    )
    assert done.returncode == 0 or not check, done.stdout + done.stderr
    return done


def edited(text, changes):
    """`text` with the edits that its user is told to make, each of which must apply."""
    for old, new in changes.items():
        assert old in text, old
        text = text.replace(old, str(new))
    return text
