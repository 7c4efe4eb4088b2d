"""Running a server as a process: signals, the start-up line, and exiting when idle."""

import asyncio
import contextlib
import ipaddress
import logging
import signal
import sys
from typing import Final

from milligan_protocol import names
from milligan_server.app.collector import collect_garbage
from milligan_server.app.installed import installed_command
from milligan_server.app.logs import LogFormat
from milligan_server.app.server import Server, running_server
from milligan_server.app.settings import Settings
from milligan_server.version import version

log = logging.getLogger(__name__)

_IDLE_CHECK_SECONDS: Final = 0.25
_OPEN_FILES: Final = 65536


def serve(settings: Settings) -> None:
    loop_factory = None
    if sys.platform != "win32":
        import uvloop

        loop_factory = uvloop.new_event_loop
        _allow_more_open_files()
    names.labels({"": names.NAMELESS})  # Reads Unicode's tables now, and not while racers wait.
    with (
        asyncio.Runner(loop_factory=loop_factory) as runner,
        contextlib.suppress(KeyboardInterrupt),
    ):
        runner.run(_serve(settings))


async def _serve(settings: Settings) -> None:
    task, loop = asyncio.current_task(), asyncio.get_running_loop()
    assert task is not None

    def stop() -> None:
        if not task.cancelling():  # A second signal must not cut the drain short.
            task.cancel()

    if sys.platform != "win32":
        for number in (signal.SIGINT, signal.SIGTERM):
            loop.add_signal_handler(number, stop)
        if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:
            loop.add_signal_handler(signal.SIGHUP, stop)
    collecting = asyncio.create_task(collect_garbage())
    with contextlib.suppress(asyncio.CancelledError):
        async with running_server(settings) as server:
            _announce(settings, server)
            if not task.cancelling():  # redis-py can swallow a signal that comes during the start.
                await _until_idle(server, settings.exit_when_idle)
    collecting.cancel()
    log.info("Stopped.")


async def _until_idle(server: Server, seconds: int) -> None:
    if not seconds:
        await asyncio.Event().wait()
    clock = asyncio.get_running_loop().time
    busy_at = clock()
    while clock() - busy_at < seconds:
        await asyncio.sleep(_IDLE_CHECK_SECONDS)
        if server.gateway.connections:
            busy_at = clock()
    log.info("Nobody has been connected for %d seconds.", seconds)


def _announce(settings: Settings, server: Server) -> None:
    address = f"http://{_bracketed(settings.host)}:{server.port}"
    store = (
        f"Redis at {server.kernel.store.database.address}"
        if settings.store.redis
        else f"a private Redis in {settings.store.data_dir}"
    )
    headline = f"Milligan {version()} is serving {address} with {store}"
    if settings.log_format is LogFormat.JSON:
        log.info("%s", headline)
        return
    local = f"http://localhost:{server.port}" if _is_every_address(settings.host) else address
    url = settings.invitation_base() or local
    print(headline)
    print(f"  Play in a terminal:  {installed_command('milligan')} host --server {url}")
    print(f"  Play in a browser:   {url}/", flush=True)


def _bracketed(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def _is_every_address(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_unspecified
    except ValueError:
        return not host


def _allow_more_open_files() -> None:
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else hard
    with contextlib.suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
