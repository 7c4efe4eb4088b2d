"""Draws the home screen's icons and the picture that a link shows in a chat."""

import re
import shutil
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

STATIC = Path(__file__).parents[1] / "client" / "milligan_web" / "static"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-gpu"]
HAND = [("10", "S"), ("J", "D"), ("Q", "C"), ("K", "H"), ("A", "S")]
LANES = [("#f2c96b", 100), ("#7cc7f5", 82), ("#f79a8a", 61)]

# A launcher may cut an icon to a circle, so the spade keeps to the middle.
ICON = """<body style="margin: 0; background: #12583c">
<svg viewBox="-36 -36 172 172" display="block" fill="#f2c96b"><use href="#suit-S" width="100"
height="100"/></svg>"""
PREVIEW = """<body style="margin: 0; background: radial-gradient(at 30% 40%, #1d7d54, #0a3826)">
<svg viewBox="0 0 1200 630" display="block" font-family="Liberation Sans, sans-serif">{cards}
<text x="640" y="250" fill="#f2c96b" font-size="130" font-weight="700"
font-family="Palatino, Liberation Serif, serif">Milligan</text>
<text x="644" y="330" fill="#f8f3e4" font-size="48">Solitaire as a race</text>{lanes}</svg>"""
CARD = """<g transform="rotate({angle} 315 620) translate(215 150)" fill="{ink}">
<rect width="200" height="280" rx="16" fill="#fffaf0" filter="drop-shadow(0 4px 8px #0007)"/>
<text x="38" y="52" font-size="46" font-weight="700" text-anchor="middle">{rank}</text>
<use href="#suit-{suit}" x="21" y="62" width="34" height="34"/>
<use href="#suit-{suit}" x="70" y="120" width="100" height="100"/></g>"""
LANE = """<rect x="646" y="{y}" width="470" height="26" rx="13" fill="#0004"/>
<rect x="646" y="{y}" width="{width}" height="26" rx="13" fill="{colour}"/>"""


def preview() -> str:
    cards = "".join(
        CARD.format(angle=12 * (n - 2), rank=rank, suit=suit, ink="#c2162b" if n % 2 else "#171b22")
        for n, (rank, suit) in enumerate(HAND)
    )
    lanes = "".join(
        LANE.format(y=380 + 42 * n, width=4.7 * share, colour=colour)
        for n, (colour, share) in enumerate(LANES)
    )
    return PREVIEW.format(cards=cards, lanes=lanes)


def draw(chromium: str) -> None:
    suits = "".join(re.findall("<symbol .*?</symbol>", (STATIC / "index.html").read_text()))
    pictures = [
        ("icon-192.png", ICON, 192, 192),
        ("icon-512.png", ICON, 512, 512),
        ("preview.jpg", preview(), 1200, 630),
    ]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        for name, markup, width, height in pictures:
            page = browser.new_page(viewport={"width": width, "height": height})
            page.set_content(f'{markup}<svg display="none">{suits}</svg>')
            page.screenshot(path=STATIC / "pictures" / name)
            print(f"Wrote {STATIC / 'pictures' / name}")


if __name__ == "__main__":
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        sys.exit("Drawing needs `chromium` on PATH.")
    draw(chromium)
