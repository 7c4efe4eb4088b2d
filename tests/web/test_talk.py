"""Typing that a race interrupts, small screens, slow links, and names in other scripts."""

import pytest
from playwright.async_api import expect

from tests.support.proxy import TcpProxy
from tests.web.tab import PHONE, SMALL_PHONE

HEBREW = "\u05e9\u05dc\u05d5\u05dd"
LEFT_EDGES = """(element, words) => words.map((word) => {
    const [range, text] = [new Range(), element.firstChild];
    range.setStart(text, text.data.indexOf(word));
    range.setEnd(text, text.data.indexOf(word) + word.length);
    return range.getBoundingClientRect().left;
})"""


@pytest.fixture
def lobby(server, owl, open_tab):
    """`await lobby()` is Fox's tab, in a lobby whose race Owl can start with no countdown."""

    async def lobby(address=server.http_url, **options):
        room = await owl.create(seed="1", countdown=0)
        fox = await open_tab(f"{address}/r/{room.code}", **options)
        await fox.accept("Fox")
        fox.box = fox.page.get_by_label("Message")
        fox.lines = fox.page.get_by_role("log").locator("p")
        return fox

    return lobby


async def test_a_sentence_goes_on_through_the_start_and_the_end_of_a_race(lobby, owl):
    fox = await lobby()
    await fox.box.press_sequentially("goo")
    await owl.start()
    await fox.sees("The race is on.")
    await fox.page.keyboard.type("d luck and have fun\nand")
    await expect(fox.lines).to_have_text(["Fox good luck and have fun"])
    await expect(fox.page.locator("#table .stock")).to_have_text("12")

    await owl.end()
    await expect(fox.page.locator("#result")).to_be_visible()
    await fox.page.keyboard.type(" now?")
    await expect(fox.box).to_have_value("and now?")


async def test_lines_typed_faster_than_they_are_answered_all_arrive(server, lobby):
    async with TcpProxy(server.port) as proxy:
        fox = await lobby(f"http://127.0.0.1:{proxy.port}")
        await fox.box.focus()
        proxy.delay = 0.15
        await fox.page.keyboard.type("one\ntwo\nthree\n")
        await expect(fox.lines).to_have_text(["Fox one", "Fox two", "Fox three"])
        await fox.page.close()


async def test_the_last_line_stays_in_sight_when_a_phone_is_turned(lobby, owl):
    fox = await lobby(device=PHONE | {"viewport": {"width": 740, "height": 360}})
    for number in range(8):
        await owl.say(f"{number} " + "word " * 20)
    await expect(fox.lines).to_have_count(8)
    await fox.page.set_viewport_size({"width": 360, "height": 740})
    await fox.box.evaluate("(box) => box.scrollIntoView({block: 'end'})")
    await expect(fox.lines.last).to_be_in_viewport(ratio=0.9)

    await owl.say("the last")

    await expect(fox.lines.nth(8)).to_be_in_viewport(ratio=0.9)


async def test_a_name_does_not_reorder_the_words_around_it(server, connect, race, owl):
    fox = await race()
    rival = await connect(server, HEBREW)
    await rival.do("join", code=owl.room.code)
    await rival.do("say", text="2 cards left")

    latest = fox.page.locator(".latest")
    await expect(latest).to_contain_text("2 cards left")
    edges = await latest.evaluate(LEFT_EDGES, [HEBREW, ":", "2", "cards"])
    assert edges == sorted(edges)


async def test_the_widest_name_fits_the_narrowest_phone(server, connect, open_tab):
    host = await connect(server, "W" * 24)
    room = await host.do("create", seed="W" * 64, countdown=0)
    fox = await open_tab(f"{server.http_url}/r/{room['code']}", device=SMALL_PHONE)
    await fox.accept("M" * 24)
    await host.do("say", text="W" * 200)
    await expect(fox.page.get_by_role("log")).to_be_visible()
    assert await fox.fits_its_width()

    await host.do("start")
    await host.expect("board")
    await host.do("end")
    await fox.sees("can call a rematch")
    assert await fox.fits_its_width()


async def test_words_go_with_a_player_who_is_forgotten(lobby, owl):
    fox = await lobby()
    await owl.say("hello")
    await expect(fox.lines).to_have_text(["Owl hello"])

    await owl.forget()

    await expect(fox.lines).to_have_count(0)
