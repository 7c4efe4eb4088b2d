"""Headless Chromium, and players in it. A console error fails the test that caused it."""

import shutil

import pytest
from playwright.async_api import async_playwright, expect

from milligan_client import Client
from tests.web.tab import LAN_HOST, LAPTOP, PATIENCE_MS, Tab

# Chromium reads one such list only, so this repeats what keeps Playwright's own off the network.
UNWANTED_FEATURES = [
    "AutofillServerCommunication",
    "DialMediaRouteProvider",
    "HttpsUpgrades",
    "MediaRouter",
    "OptimizationHints",
    "PaintHolding",
    "Translate",
    # The browser's own toolbar, which otherwise costs a second of CPU for every window.
    "InitialWebUI",
    "PreloadTopChromeWebUI",
    "SpareRendererForSitePerProcess",
    "WebUIOmniboxAimPopup",
    "WebUIOmniboxPopup",
    "WebUIReloadButton",
]
QUIET = [
    f"--disable-features={','.join(UNWANTED_FEATURES)}",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
]
LAN = [f"--host-resolver-rules=MAP {LAN_HOST} 127.0.0.1", "--no-proxy-server"]
UNFOLD = """addEventListener("DOMContentLoaded", () =>
    document.getElementById("more")?.setAttribute("open", ""))"""


def life_of_the_loop(fixture_name, config):
    return config.getini("asyncio_default_test_loop_scope")


@pytest.fixture(scope=life_of_the_loop)
async def chromium():
    """It is tied to its event loop. `make test-web` keeps one loop, and so starts it only once."""
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        pytest.skip("the browser tests need `chromium` on PATH")
    expect.set_options(timeout=PATIENCE_MS)
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=path, args=[*QUIET, *LAN])
        yield browser
        await browser.close()


@pytest.fixture
async def open_tab(chromium):
    """`await open_tab(url)` is a new person; `beside=tab` is the same person in another tab.

    The front page's fold is open, as it is for somebody who has used it, unless `folded`.
    """
    tabs = []

    async def open_tab(url, *, device=LAPTOP, motion="reduce", beside=None, folded=False):
        context = (
            beside.page.context
            if beside
            else await chromium.new_context(**device, reduced_motion=motion)
        )
        context.set_default_timeout(PATIENCE_MS)
        tabs.append(Tab(await context.new_page()))
        if not folded:
            await tabs[-1].page.add_init_script(UNFOLD)
        await tabs[-1].page.goto(url)
        return tabs[-1]

    yield open_tab
    errors = [error for tab in tabs for error in tab.errors]
    for context in chromium.contexts:
        await context.close()
    assert errors == []


@pytest.fixture
async def owl(server):
    """A rival on the Python client library."""
    async with Client(server.url, "Owl") as client:
        yield client


@pytest.fixture
def race(server, owl, open_tab):
    """`await race()` is Fox's tab, at the first row of a race that Owl hosts."""

    async def race(*, variant="miss-milligan", seed="1", deal=None, address=None, **options):
        room = await owl.create(variant=variant, countdown=0, **deal or {"seed": seed})
        fox = await open_tab(f"{address or server.http_url}/r/{room.code}", **options)
        await fox.accept("Fox")
        await owl.start()
        await owl.wait_for_board()
        await expect(fox.cards).to_have_count(8)
        return fox

    return race
