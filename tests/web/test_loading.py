"""What a browser is sent before a guest can join, and what it makes of the manifest."""

from playwright.async_api import expect

from tests.web.tab import PHONE

BUDGET_BYTES = 60_000
RECEIVED = """() => ["navigation", "resource"].flatMap((type) => performance.getEntriesByType(type))
    .map(({name, encodedBodySize}) => [name.split("/static/").at(-1), encodedBodySize])"""


async def test_an_invitation_loads_under_60_kb(server, owl, open_tab):
    room = await owl.create(seed="1")
    fox = await open_tab(f"{server.http_url}/r/{room.code}", device=PHONE)
    await expect(fox.button("Join the race")).to_be_visible()
    await fox.page.wait_for_load_state("networkidle")
    sizes = await fox.page.evaluate(RECEIVED)
    assert dict(sizes)["main.js"] > 0
    total = sum(size for _, size in sizes)
    print(f"{total} bytes in {len(sizes)} files: {sorted(sizes, key=lambda file: -file[1])}")
    assert total < BUDGET_BYTES


async def test_added_to_a_home_screen_from_an_invitation_the_page_opens_at_its_start(
    server, open_tab
):
    fox = await open_tab(f"{server.http_url}/games/r/K7MQ4X")
    devtools = await fox.page.context.new_cdp_session(fox.page)
    found = await devtools.send("Page.getAppManifest")
    assert (found["errors"], found["manifest"]["startUrl"]) == ([], f"{server.http_url}/games/")
    obstacles = (await devtools.send("Page.getInstallabilityErrors"))["installabilityErrors"]
    assert {obstacle["errorId"] for obstacle in obstacles} <= {"in-incognito"}
