"""Through a proxy that cuts, stalls and delays: each input is shown and kept, or refused."""

import pytest
from playwright.async_api import expect

from tests.support.proxy import TcpProxy
from tests.web.tab import PHONE, play


def swallow(data, upstream):
    return b""


def hang_up(data, upstream):
    return None


@pytest.fixture
async def proxy(server):
    async with TcpProxy(server.port) as proxy:
        yield proxy


@pytest.fixture
async def fox(proxy, race, owl):
    fox = await race(
        variant="millie", seed="3", address=f"http://127.0.0.1:{proxy.port}", device=PHONE
    )
    await owl.move("5f")  # The ace that auto-play sends up at the start.
    await expect(fox.page.locator("#rivals .mine .count")).to_have_text("1")
    yield fox
    await fox.page.close()
    fox.forgive_refused_connections()


async def tap(tab, *piles):
    for pile in piles:
        await tab.page.touchscreen.tap(*await tab.grip(pile))


async def test_taps_with_the_network_cut_are_marked_kept_over_a_refresh_and_played(fox, proxy, owl):
    proxy.filter = hang_up
    proxy.cut()
    await fox.sees("Reconnecting")

    await tap(fox, 1, 7, 3)

    await fox.sees("3 moves kept")
    await expect(fox.page.locator(".card.waiting")).to_have_count(2)
    address = fox.page.url
    await fox.page.goto("about:blank")
    proxy.filter = None
    await fox.page.goto(address)
    await fox.shows(await play(owl, ["16", "74", "31"]))


async def test_on_a_silent_link_there_is_a_sign_and_three_deals_are_one(fox, proxy, owl):
    proxy.filter = swallow
    await fox.button("Deal").tap()
    await fox.sees("No answer yet… 1 move kept. To come: deal.")

    for _ in range(2):
        await fox.button("Deal").tap()
        await expect(fox.remark).to_contain_text("One row at a time")
    await fox.sees("1 move kept")

    proxy.filter = None
    proxy.cut()
    await expect(fox.page.locator("#link-state")).to_be_hidden()
    await expect(fox.button("Deal, 11 rows left")).to_be_visible()


async def test_an_illegal_drag_on_a_slow_link_costs_only_itself(fox, proxy, owl):
    proxy.delay = 1
    await fox.swipe(await fox.grip(2), await fox.grip(8))
    await fox.swipe(await fox.grip(1), await fox.grip(6))

    await expect(fox.remark).to_contain_text("cannot go on")
    proxy.delay = 0
    await fox.shows(await play(owl, ["16"]))
