"""Takes docs/images/browser.png: the real page, part of the way through a sprint with bots."""

import asyncio
import json
import shutil
import sys
import tempfile
from pathlib import Path

from playwright.async_api import async_playwright, expect
from staging import sprint_the_bots

from milligan_client import Client
from milligan_server.app.server import running_server
from milligan_server.app.settings import Settings, StoreSettings

PICTURE = Path(__file__).parent / "images" / "browser.png"
WIDTH, HEIGHT = 1280, 720
MOVES = 18
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-gpu"]


async def photograph(data: Path, chromium: str) -> bytes:
    settings = Settings(port=0, deal_pool=0, store=StoreSettings(data_dir=data))
    async with running_server(settings) as server:
        async with Client(f"127.0.0.1:{server.port}", "Fox") as client:
            room, pile = await sprint_the_bots(server, client, moves=MOVES)
            memory = {"name": "Fox", "token": client.welcome.token, "seat": {"code": room.code}}
            link = str(client.invitation())

        async with async_playwright() as playwright:
            browser = await playwright.chromium.launch(executable_path=chromium, args=QUIET)
            page = await browser.new_page(
                viewport={"width": WIDTH, "height": HEIGHT}, reduced_motion="reduce"
            )
            # With Fox's identity, the page resumes the race as it would after a refresh.
            await page.add_init_script(
                f"localStorage.setItem('milligan:1:/', JSON.stringify({json.dumps(memory)}))"
            )
            # The grain of the baize is noise, which would make the file several times larger.
            await page.route("**/baize.svg", lambda route: route.abort())
            await page.goto(link)
            await page.get_by_role("button", name="Restart").wait_for()
            await page.keyboard.press(pile)
            await expect(page.locator("#remark")).to_contain_text("Picked")
            return await page.screenshot()


if __name__ == "__main__":
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        sys.exit("The browser's screenshot needs `chromium` on PATH.")
    with tempfile.TemporaryDirectory() as scratch:
        picture = asyncio.run(asyncio.wait_for(photograph(Path(scratch), chromium), 120))
    PICTURE.write_bytes(picture)
    print(f"Wrote {PICTURE}")
