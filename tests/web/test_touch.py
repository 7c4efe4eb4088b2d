"""Fingers that are quick or imprecise, and what a race tells a player who is busy with cards."""

import pytest
from playwright.async_api import expect

from tests.support.data import ENDINGS, winning_line
from tests.web.tab import PHONE, SMALL_PHONE, SMALL_PHONE_ON_ITS_SIDE, play

LINE = winning_line("miss-milligan", "1")


async def test_no_tap_is_lost_to_a_slide_to_haste_or_to_a_second_finger(race, owl):
    fox = await race(device=PHONE, motion="no-preference")
    await fox.switch_auto_play_off()
    x, y = await fox.grip(6)
    await fox.swipe((x, y), (x + 9, y + 7))
    await fox.shows(await play(owl, ["6*"]))
    await fox.type_moves(LINE[1:3])
    await fox.shows(await play(owl, LINE[1:3]))
    upper, lower = await fox.grip(4, count=2), await fox.grip(4)

    await fox.double_tap(*lower, gap=0.4)
    await fox.shows(await play(owl, ["4*", "4*"]))

    await fox.type_moves("uu")
    await fox.shows(await play(owl, "uu"))
    devtools = await fox.page.context.new_cdp_session(fox.page)
    first, second = ({"x": x, "y": y, "id": n} for n, (x, y) in enumerate([lower, upper]))
    for kind, fingers in [
        ("Start", [first]),
        ("Start", [first, second]),
        ("End", [first]),
        ("End", []),
    ]:
        await devtools.send(
            "Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": fingers}
        )
    await fox.shows(await play(owl, ["4*", "4*"]))


async def test_a_double_tap_plays_one_card_and_none_through_a_dialog(race, owl):
    fox = await race(device=PHONE)
    await fox.type_moves(LINE[:3])
    await fox.shows(await play(owl, LINE[:3]))
    for gap in (0.12, 0.25):
        await fox.double_tap(*await fox.grip(4), gap=gap)
        await fox.sees("A double tap counts as one")
        await fox.shows(await play(owl, ["4*"]))
        await fox.type_moves("u")
        await fox.shows(await play(owl, "u"))

    card = await fox.grip(4)
    await fox.press("Menu")
    await fox.double_tap(
        *card, gap=0.12, between=lambda: fox.page.evaluate("() => options.close()")
    )
    await fox.sees("A double tap counts as one")
    assert await fox.columns() == owl.board.columns


@pytest.mark.parametrize("device", [SMALL_PHONE, SMALL_PHONE_ON_ITS_SIDE], ids=["upright", "side"])
async def test_no_message_moves_the_table_or_pushes_anything_off_the_screen(race, device):
    ending = min((game for game in ENDINGS if game["dead"]), key=lambda game: len(game["moves"]))
    fox = await race(variant=ending["variant"], seed=ending["seed"], device=device)
    await expect(fox.page.locator("#race-reactions")).to_be_visible()
    table = await fox.page.locator("#table").bounding_box()
    await fox.switch_auto_play_off()
    await fox.type_exactly(ending["moves"])
    await fox.sees("A dead end")
    await fox.send_keys("1<<<<<<<<<<<<fdd")
    await fox.sees("taken back")

    assert await fox.page.locator("#table").bounding_box() == table
    for part in ("#stuck", "#remark", "#open-options", "#undo", "#rivals .mine .state"):
        await expect(fox.page.locator(part)).to_be_in_viewport(ratio=0.98)


async def test_the_countdown_and_each_overtaking_are_seen_and_once_asked_for_heard(
    server, connect, open_tab
):
    name = "W" * 24
    owl = await connect(server, name)
    room = await owl.do("create", seed="1", countdown=60)
    fox = await open_tab(f"{server.http_url}/r/{room['code']}", device=PHONE)
    await fox.page.evaluate(
        """() => {
            Object.assign(window, {tones: 0, flashes: []});
            OscillatorNode.prototype.start = OscillatorNode.prototype.stop = () => tones++;
        }"""
    )
    await fox.accept(name)
    await owl.do("start")
    await expect(fox.page).to_have_title("Get ready! · Milligan")
    await fox.page.locator("#flash").evaluate(
        """(flash) => new MutationObserver(() => flash.innerText && flashes.push(flash.innerText))
            .observe(flash, {childList: true})"""
    )
    await server.advance(60)
    await owl.expect("board")
    await expect(fox.page.locator("#rivals .mine .name span").last).to_be_in_viewport(ratio=0.99)
    await expect(fox.page.locator("#rivals .mine .name span").last).to_have_text("#2")
    await fox.switch_auto_play_off()
    ups = [number for number, move in enumerate(LINE, start=1) if move.endswith("f")]
    await fox.type_moves(LINE[: ups[0]])
    await expect(fox.page.locator("#rivals .mine .count")).to_have_text("1")
    assert await fox.page.evaluate("tones") == 0

    await fox.press("Menu")
    await fox.page.get_by_label("Sounds").check()
    await fox.press("Back to the table")
    await owl.play(*LINE[: ups[1]])
    await expect(fox.page.locator("#rivals .count").first).to_have_text("2")
    await fox.type_exactly(LINE[ups[0] : ups[2]])

    await fox.page.wait_for_function("() => flashes.length === 3 && tones > 0")
    assert await fox.page.evaluate("flashes") == [
        "Go!",
        f"{name} overtakes you!",
        f"You pass {name}!",
    ]
