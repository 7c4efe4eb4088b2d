"""The shipped files, and the outside programs that check them."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import rattler

from tests.app.running import clean_environment

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"
DOCKERFILE = (DEPLOY / "Dockerfile").read_text().replace("\\\n", "")
# The text of each stage by its name; the last has none.
STAGES = {
    text.partition("\n")[0].partition(" AS ")[2]: text for text in DOCKERFILE.split("\nFROM ")[1:]
}


def program(name):
    found = shutil.which(name, path=os.pathsep.join([os.environ["PATH"], "/usr/sbin"]))
    return found or pytest.skip(f"{name} is not installed")


def instruction(stage, name):
    """The words of a stage's ENTRYPOINT, CMD or HEALTHCHECK."""
    return json.loads(re.search(rf"^{name} .*?(\[.*)", STAGES[stage], re.MULTILINE)[1])


async def install(prefix, *packages):
    """Packages of conda-forge, for programs that Debian has no recent build of."""
    machine = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], packages, virtual_packages=machine)
    await rattler.install(records, prefix, show_progress=False)
    return prefix / "bin"


async def from_conda_forge(name, prefix):
    if found := shutil.which(name):
        return found
    await install(prefix, name)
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
