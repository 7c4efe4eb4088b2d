"""Other layouts than the US one, in terminals with the kitty keyboard protocol and without."""

import asyncio
import os
import pty
import sys

import pytest

from milligan_client.app.profile import Profile
from milligan_client.ui import activities
from milligan_client.ui.kitty import KittyParser
from milligan_protocol.messages import Ack
from tests.support.waiting import until


def kitty(typed, us_key):
    return f"\x1b[{ord(typed)}::{ord(us_key)};;{ord(typed)}u"


def commit(text):
    return f"\x1b[0;;{':'.join(str(ord(character)) for character in text)}u"


def send(terminal, data):
    parser = KittyParser()
    for character in data:  # A slow link can split a sequence anywhere.
        for event in parser.feed(character):
            terminal.app.post_message(event)


@pytest.mark.parametrize(
    "data",
    [
        "65гв",  # Russian
        "65ΘΔ",  # Greek, with caps lock
        "۶۵عی",  # Persian
        "６５ｕｄ",
        "-(ud",  # French
        "žřud",  # Czech
        "".join(map(kitty, "§(ud", "65ud")),  # Belgian
        "".join(map(kitty, "65უდ", "65ud")),  # Georgian, which only the terminal can place
        "65" + kitty("u", "f") + kitty("e", "d") + kitty("d", "h"),  # Dvorak goes by its letters
    ],
    ids=ascii,
)
async def test_the_same_keys_play_in_any_layout(server, terminal, data):
    fox = await terminal(server, "Fox", activities.play, {"seed": "1"}, auto=False)
    await fox.sees("New to the game?")
    played = []
    fox.client.subscribe(lambda event: isinstance(event, Ack) and played.extend(event.moves))
    send(fox, data)
    await fox.reaches(3)
    assert played == ["65", "u", "d"]


@pytest.mark.parametrize(("keys", "told"), [("6-_", "Column 6"), ("(-", "cannot")])
async def test_minus_is_a_column_only_on_a_french_keyboard(server, terminal, keys, told):
    fox = await terminal(server, "Fox", activities.play, {"seed": "1"}, auto=False)
    await fox.sees("New to the game?")
    send(fox, keys)
    await fox.settle()
    await fox.sees(told)


async def test_shift_alone_leaves_a_question_open_and_ctrl_c_quits_in_russian(server, terminal):
    fox = await terminal(server, "Fox", activities.host, {"seed": "1"})
    await fox.sees("add a bot")
    send(fox, "b\x1b[57441;2u\x1b[38:49:49;2;49u")
    await fox.sees("Beginner bot")
    send(fox, "\x1b[1089::99;5u")
    await fox.exits()


async def test_an_input_method_s_text_arrives_whole_in_a_real_terminal():
    name, screen = "山田太郎です、よろしくお願いします", bytearray()
    ours, theirs = pty.openpty()
    loop = asyncio.get_running_loop()
    loop.add_reader(ours, lambda: screen.extend(os.read(ours, 65536)))
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    environment = os.environ | {"COLUMNS": "80", "LINES": "24"}
    client = await asyncio.create_subprocess_exec(
        sys.executable, "-m", "milligan_client", env=environment, **streams
    )
    try:
        await until(lambda: b"What name" in screen)
        assert b"\x1b[=4;2u" in screen  # It asks where keys are.
        os.write(ours, f"{commit(name)}{kitty('в', 'd')}\x1b[13u".encode())
        assert await until(lambda: Profile().saved.name) == f"{name}в"
    finally:
        client.kill()
        await client.wait()
        loop.remove_reader(ours)
        os.close(ours)
        os.close(theirs)
