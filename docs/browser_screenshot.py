"""Takes the pictures of the real page: a sprint with bots, and a club's league."""

import asyncio
import json
import shutil
import sys
import tempfile
from pathlib import Path

from playwright.async_api import Browser, Page, ViewportSize, async_playwright, expect
from staging import play_a_league, sprint_the_bots

from milligan_client import Client
from milligan_server.app.server import Server, running_server
from milligan_server.app.settings import Settings, StoreSettings

IMAGES = Path(__file__).parent / "images"
MOVES = 18
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-gpu"]


async def page_for(browser: Browser, size: ViewportSize, **memory: object) -> Page:
    page = await browser.new_page(viewport=size, reduced_motion="reduce")
    await page.add_init_script(
        f"localStorage.setItem('milligan:1:/', JSON.stringify({json.dumps(memory)}))"
    )
    # The grain of the baize is noise, which would make the file several times larger.
    await page.route("**/baize.svg", lambda route: route.abort())
    return page


async def sprint(server: Server, browser: Browser) -> Page:
    async with Client(f"127.0.0.1:{server.port}", "Fox") as client:
        room, pile = await sprint_the_bots(server, client, moves=MOVES)
        memory = {"name": "Fox", "token": client.welcome.token, "seat": {"code": room.code}}
        link = str(client.invitation())
    # With Fox's identity, the page resumes the race as it would after a refresh.
    page = await page_for(browser, {"width": 1280, "height": 720}, **memory)
    await page.goto(link)
    await page.get_by_role("button", name="Restart").wait_for()
    await page.keyboard.press(pile)
    await expect(page.locator("#remark")).to_contain_text("Picked")
    return page


async def league(server: Server, browser: Browser) -> Page:
    contest, token = await play_a_league(server)
    page = await page_for(browser, {"width": 560, "height": 995}, name="Fox", token=token)
    await page.goto(f"http://127.0.0.1:{server.port}/#contest/{contest}")
    await page.locator(".points-chart").wait_for()
    return page


async def photograph(data: Path, chromium: str) -> None:
    settings = Settings(port=0, deal_pool=0, store=StoreSettings(data_dir=data))
    async with running_server(settings) as server, async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=chromium, args=QUIET)
        for name, stage in {"browser.png": sprint, "club.png": league}.items():
            page = await stage(server, browser)
            await page.screenshot(path=IMAGES / name)
            await page.close()
            print(f"Wrote {IMAGES / name}")


if __name__ == "__main__":
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        sys.exit("The browser's screenshots need `chromium` on PATH.")
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(asyncio.wait_for(photograph(Path(scratch), chromium), 300))
