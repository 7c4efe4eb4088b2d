"""Draws docs/images/terminal.svg: the real client, part of the way through a sprint with bots."""

import asyncio
import os
import tempfile
from html import escape
from pathlib import Path

from rich.cells import cell_len
from staging import sprint_the_bots

from milligan_client.app.profile import Profile
from milligan_client.app.user import User
from milligan_client.ui.app import MilliganApp
from milligan_client.ui.canvas import Canvas
from milligan_client.ui.look import Look
from milligan_client.ui.room.page import RoomPage
from milligan_server.app.server import running_server
from milligan_server.app.settings import Settings, StoreSettings

PICTURE = Path(__file__).parent / "images" / "terminal.svg"
SIZE = (126, 34)
CELL_WIDTH, CELL_HEIGHT = 9, 19
MOVES = 18
BLOCKS = "▏▎▍▌▋▊▉█"


async def photograph(data: Path) -> Canvas:
    settings = Settings(port=0, deal_pool=0, store=StoreSettings(data_dir=data))
    async with running_server(settings) as server:
        user = User(Profile("fox"), server=f"127.0.0.1:{server.port}")
        async with user.visit(user.server) as visit:
            client = visit.client
            room, pile = await sprint_the_bots(server, client, moves=MOVES)
            await server.kernel.sweep_rooms()
            await client.wait_until(lambda: all(each.ms for each in (client.room or room).players))

        # A new connection reads the server's clock, which has been put forward.
        async with user.visit(user.server) as visit:
            await visit.client.join(room.code)
            page = RoomPage(visit)

            async def show_room(app: MilliganApp) -> None:
                await app.show(page)

            app = MilliganApp(user, Look(), show_room)
            async with app.run_test(size=SIZE) as pilot:
                await pilot.pause()
                await pilot.press(pile)
                await pilot.pause()
                assert page.canvas
                return page.canvas


def svg(canvas: Canvas) -> str:
    """Every letter is placed on its own cell, so the picture needs no particular font."""
    grounds, marks = [], []
    for row, segments in enumerate(canvas.segments()):
        x, y = 0, row * CELL_HEIGHT
        for text, style, _ in segments:
            assert style, "the baize themes colour every cell"
            assert style.color
            assert style.bgcolor
            ink = style.color.get_truecolor().hex
            grounds.append(rectangle(x, y, cell_len(text), style.bgcolor.get_truecolor().hex))
            bar = sum(BLOCKS.index(each) + 1 for each in text if each in BLOCKS) / len(BLOCKS)
            if bar:
                grounds.append(rectangle(x, y + 3, bar, ink, CELL_HEIGHT - 6))
            elif text.startswith("▁"):
                grounds.append(rectangle(x, y + CELL_HEIGHT - 1, len(text), ink, 1))
            else:
                weight = ' font-weight="bold"' * bool(style.bold)
                letters = "".join(
                    f'<tspan x="{(x + place) * CELL_WIDTH}">{escape(letter)}</tspan>'
                    for place, letter in enumerate(text)
                    if letter != " "
                )
                if letters:
                    marks.append(f'<text y="{y + 14}" fill="{ink}"{weight}>{letters}</text>')
            x += cell_len(text)
    width, height = canvas.width * CELL_WIDTH, canvas.height * CELL_HEIGHT
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}">',
            "<title>A sprint in Milligan's terminal client</title>",
            '<g shape-rendering="crispEdges">',
            *grounds,
            '</g><g font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="15">',
            *marks,
            "</g></svg>\n",
        ]
    )


def rectangle(x: int, y: int, cells: float, colour: str, height: int = CELL_HEIGHT) -> str:
    place = f'x="{x * CELL_WIDTH}" y="{y}" width="{cells * CELL_WIDTH:g}" height="{height}"'
    return f'<rect {place} fill="{colour}"/>'


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["MILLIGAN_HOME"] = scratch
        picture = asyncio.run(asyncio.wait_for(photograph(Path(scratch) / "server"), 120))
    PICTURE.write_text(svg(picture), encoding="utf-8")
    print(f"Wrote {PICTURE}")
