"""The real client under Textual's pilot, driven the way a player drives it."""

import time
from contextlib import suppress

from textual import events
from textual.keys import _character_to_key

from milligan_client.ui.room.page import RoomPage
from milligan_client.ui.tableau import STOCK, Spot
from milligan_protocol.notation import PILE_LETTERS, RESERVE, Action, parse_move
from tests.support.waiting import until


class Terminal:
    def __init__(self, app, pilot):
        self.app, self.pilot = app, pilot
        self._stamp = time.monotonic()

    @property
    def room_page(self):
        return next(page for page in self.app.screen_stack if isinstance(page, RoomPage))

    @property
    def client(self):
        return self.room_page.visit.client

    @property
    def lines(self):
        widget = (
            getattr(self.app.screen_stack[-1], "widget", None) if self.app.screen_stack else None
        )
        return [strip.text for strip in widget.strips] if widget else []

    @property
    def text(self):
        return "\n".join(self.lines)

    async def sees(self, *phrases):
        def missing():
            words = " ".join(self.text.split())
            return [phrase for phrase in phrases if phrase not in words]

        with suppress(TimeoutError):
            await until(lambda: not missing() or self.app.failure)
        assert not missing(), f"{self.app.failure}\n{self.text}"

    async def exits(self):
        await until(lambda: self.app.return_code is not None)

    def type(self, *keys, after=1.0):
        """Send keys without waiting. Each is stamped `after` seconds later than the one before.

        The client tells a held key from a pressed one by those stamps, so a test need not sleep.
        """
        for key in keys:
            name = _character_to_key(key) if len(key) == 1 and not key.isalnum() else key
            self._post(events.Key(name, key if len(key) == 1 else None), after)

    def mouse(self, kind, position, after=1.0):
        x, y = position
        self._post(kind(None, x, y, 0, 0, 1, False, False, False, x, y), after)

    def _post(self, event, after):
        start = max(self._stamp, time.monotonic()) if after >= 1 else self._stamp
        self._stamp = event.time = start + after
        self.app.post_message(event)

    async def click(self, target, times=1, gap=0.12):
        position = await self.find(target)
        for number in range(times):
            self.mouse(events.MouseDown, position, gap if number else 1.0)
            self.mouse(events.MouseUp, position, 0)

    async def find(self, target):
        """Where a card, a pile or some words are on the screen."""
        await self.settle()
        if isinstance(target, str):
            y = max(y for y, line in enumerate(self.lines) if target in line)
            return self.lines[y].index(target), y
        canvas = self.app.screen.canvas
        return next((box.x, box.y) for box, drawn in canvas._targets if drawn == target)

    async def settle(self):
        """Wait until all that was sent has been handled and drawn."""
        for _ in range(3):
            await self.pilot._wait_for_screen()

    async def reaches(self, seq):
        await self.client.wait_until(lambda: self.client.board.seq >= seq)

    async def play_by_keys(self, line):
        for text in line:
            board = self.client.board
            self.type(*keys_for(text, board))
            await self.reaches(board.seq + 1)

    async def play_by_mouse(self, line):
        for text in line:
            seq, move = self.client.board.seq, parse_move(text)
            if move is Action.DEAL:
                await self.click(Spot(STOCK))
            else:
                await self.click(Spot(move.source, move.count))
                await self.click(Spot(move.target))
            await self.reaches(seq + 1)


def keys_for(text, board):
    """Two keys, and a count only where the board leaves a choice."""
    move = parse_move(text)
    if isinstance(move, Action):
        return [move.value]
    source, target = PILE_LETTERS[move.source], PILE_LETTERS[move.target]
    counts = [parse_move(legal).count for legal in board.legal if legal[:2] == source + target]
    assert move.target == RESERVE or len(counts) == 1 or not board.columns[move.target]
    return [source, *"-" * (max(counts) - move.count), target]
