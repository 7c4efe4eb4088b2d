"""Firefox and WebKitGTK, which is Safari's engine. Every test here is slow, and runs in both.

With `SCREENSHOTS=/some/folder`, each `browser.photograph(name)` leaves a picture there.
"""

import asyncio
import contextlib
import os
import subprocess
from pathlib import Path

import pytest
from selenium import webdriver

from milligan_client import Client
from tests.browsers.browser import PATIENCE, Browser
from tests.hosting.tools import from_conda_forge, program


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.is_relative_to(Path(__file__).parent):
            item.add_marker(pytest.mark.slow)


@contextlib.contextmanager
def firefox(folder):
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr")
    options.add_argument("--headless")
    options.set_preference("ui.prefersReducedMotion", 1)
    # Automation switches this off, and with it the delay that real users meet after an outage.
    options.set_preference("network.websocket.delay-failed-reconnects", True)
    geckodriver = asyncio.run(from_conda_forge("geckodriver", folder))
    with webdriver.Firefox(options, webdriver.FirefoxService(str(geckodriver))) as driver:
        yield driver


@contextlib.contextmanager
def display():
    """WebKitGTK has no headless mode."""
    command = [
        program("Xvfb"),
        "-displayfd",
        "1",
        "-nolisten",
        "tcp",
        "-screen",
        "0",
        "2000x1300x24",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield f":{server.stdout.readline().strip()}"
        finally:
            server.terminate()


@contextlib.contextmanager
def webkit(folder):
    settings = folder / "gtk-3.0" / "settings.ini"
    settings.parent.mkdir()
    settings.write_text("[Settings]\ngtk-enable-animations=0\n")  # Reduced motion.
    homes = {f"XDG_{kind}_HOME": str(folder) for kind in ("CACHE", "CONFIG", "DATA")}
    path = program("WebKitWebDriver")
    with display() as name:
        service = webdriver.WebKitGTKService(path, env=os.environ | homes | {"DISPLAY": name})
        with webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), service) as driver:
            yield driver


@pytest.fixture(scope="session", params=[firefox, webkit])
def _driver(request, tmp_path_factory):
    with request.param(tmp_path_factory.mktemp("browser")) as driver:
        driver.command_executor.client_config.timeout = PATIENCE
        yield request.param.__name__, driver


@pytest.fixture
async def browser(_driver, server, request):
    """A new person, since each test's server has a port, and so a storage, of its own."""
    browser = Browser(*_driver)
    await browser.resize(1366, 700)
    yield browser
    await browser.photograph(f"{request.node.originalname}-end")
    errors = await browser.errors()
    await asyncio.to_thread(browser.driver.get, "about:blank")
    assert errors == []


@pytest.fixture
async def owl(server):
    """A rival on the Python client library."""
    async with Client(server.url, "Owl") as client:
        yield client
