"""Running `milligan-server` once, as an operator would."""

import asyncio
import os
import subprocess
import sys


def clean_environment():
    return {name: text for name, text in os.environ.items() if not name.startswith("MILLIGAN_")}


async def milligan_server(*arguments, env=None, stdin=b""):
    """The finished process, with `stdout` as bytes and `stderr` as text."""
    command = [sys.executable, "-m", "milligan_server", *map(str, arguments)]
    environment = clean_environment() | (env or {})
    done = await asyncio.to_thread(
        subprocess.run, command, input=stdin, env=environment, capture_output=True, timeout=60
    )
    done.stderr = done.stderr.decode()
    assert "Traceback" not in done.stderr, done.stderr
    return done


async def succeeds(*arguments, **options):
    done = await milligan_server(*arguments, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout.decode()


async def fails(*arguments, **options):
    done = await milligan_server(*arguments, **options)
    assert done.returncode != 0, done.stdout
    return done.stderr


def problems_in(text):
    return [line.split(None, 1)[1] for line in text.splitlines() if line.startswith("PROBLEM")]


async def doctor_finds(*flags, **options):
    done = await milligan_server("doctor", "--port", 0, *flags, **options)
    problems = problems_in(done.stdout.decode())
    assert done.returncode == bool(problems), done.stderr
    return problems
