"""One browser tab, played as a person would play it."""

import re
import time

from playwright.async_api import expect

LAPTOP = {"viewport": {"width": 1366, "height": 700}}
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
SMALL_PHONE = PHONE | {"viewport": {"width": 320, "height": 568}}
SMALL_PHONE_ON_ITS_SIDE = PHONE | {"viewport": {"width": 568, "height": 320}}
PATIENCE_MS = 30_000
LAN_HOST = "cards.test"
"""Leads to loopback, but like a host on a home network it is no secure context."""

_UNREACHABLE = re.compile("WebSocket connection|net::ERR_")
_CARDS_AT_REST = "() => !document.getAnimations().some((a) => a.effect.target.matches('.card'))"
_COLUMNS = """() => [..."12345678"].map((pile) =>
    [...document.querySelectorAll(`[data-pile="${pile}"] .card`)].map((c) => c.dataset.card))"""


async def play(client, moves):
    for move in moves:
        await client.move(move)
    return client.board


def _deliberately(keys):
    """Escape before each deal stands in for the pause that a person makes between two."""
    return [name for key in keys for name in (["Escape", key] if key == "d" else [key])]


class Tab:
    def __init__(self, page):
        self.page = page
        self.cards = page.locator("#table .card")
        self.remark = page.locator("#remark")
        self.errors = []
        page.on("console", self._hear)
        page.on("pageerror", lambda error: self.errors.append(str(error)))

    def _hear(self, message):
        if message.type in ("error", "warning"):
            self.errors.append(message.text)

    def forgive_refused_connections(self):
        """Chromium itself logs each attempt to reach a server that is down."""
        self.errors[:] = [error for error in self.errors if not _UNREACHABLE.search(error)]

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def pile(self, name):
        return self.page.locator(f'[data-pile="{name}"] .card')

    async def press(self, *buttons):
        for name in buttons:
            await self.button(name).click()

    async def follow(self, *links):
        for name in links:
            await self.page.get_by_role("link", name=name).click()

    async def unfold(self, title):
        await self.page.locator("summary:visible", has_text=title).click()

    async def sees(self, text):
        await expect(self.page.get_by_text(text).filter(visible=True).first).to_be_visible()

    async def give_name(self, name):
        await self.page.locator("#home").get_by_label("Your name").fill(name)

    async def choose_race(self, title):
        await self.page.get_by_role("combobox", name="Race").select_option(title)

    async def accept(self, name):
        await self.give_name(name)
        await self.press("Join the race")
        await expect(self.page.locator("#home")).to_be_hidden()

    async def columns(self):
        return await self.page.evaluate(_COLUMNS)

    async def shows(self, board):
        """Wait until the columns are those of a board from the client library."""
        await self.page.wait_for_function(
            f"(wanted) => JSON.stringify(({_COLUMNS})()) === JSON.stringify(wanted)",
            arg=board.columns,
        )

    async def switch_auto_play_off(self):
        await self.page.keyboard.press("a")
        await self.sees("no longer go up by themselves")

    async def type_moves(self, moves):
        """Two keys a move, with no wait for answers; the count is left to the page."""
        for key in _deliberately("".join(move[:2] for move in moves)):
            await self.page.keyboard.press(key)

    async def type_exactly(self, moves):
        """Play with each count spelt out, as it may not be the longest."""
        keys = []
        for move in moves:
            piles, _, count = move.partition("x")
            # While moves are in flight the page cannot know the longest run, and counts from one.
            fewer = "<" if keys else "<" * 12
            resize = fewer + ">" * (int(count or 1) - 1) if piles[1:] else ""
            keys.append(piles[0] + resize + piles[1:])
        await self.send_keys("".join(keys))

    async def send_keys(self, keys):
        """All in one task, so that no answer from the server can come between them."""
        await self.page.evaluate(
            "(keys) => keys.map((key) => dispatchEvent(new KeyboardEvent('keydown', {key})))",
            _deliberately(keys),
        )

    async def grip(self, pile, count=1):
        """A point on the visible strip of the card that is `count` from a pile's end, at rest."""
        await self.page.wait_for_function(_CARDS_AT_REST)
        box = await self.pile(pile).nth(-count).bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + 7

    async def double_tap(self, x, y, *, gap, between=None):
        """Two taps, the second a little off, stamped `gap` seconds apart however busy we are."""
        devtools = await self.page.context.new_cdp_session(self.page)
        start = time.time()
        for delay, slip in ((0, 0), (gap, 5)):
            for kind, points in (("Start", [{"x": x + slip, "y": y + slip}]), ("End", [])):
                event = {"type": f"touch{kind}", "touchPoints": points, "timestamp": start + delay}
                await devtools.send("Input.dispatchTouchEvent", event)
            if between and not delay:
                await between()

    async def fits_its_width(self):
        width = self.page.viewport_size["width"]
        return await self.page.evaluate("document.documentElement.scrollWidth") <= width

    async def drag(self, start, end):
        await self.page.mouse.move(*start)
        await self.page.mouse.down()
        await self.page.mouse.move(*end, steps=3)
        await self.page.mouse.up()

    async def swipe(self, start, end):
        """A drag by finger, for which Playwright has no call of its own."""
        devtools = await self.page.context.new_cdp_session(self.page)
        middle = [(a + b) / 2 for a, b in zip(start, end, strict=True)]
        steps = [("Start", [start]), ("Move", [middle]), ("Move", [end]), ("End", [])]
        for kind, points in steps:
            touches = [{"x": x, "y": y} for x, y in points]
            await devtools.send(
                "Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": touches}
            )
