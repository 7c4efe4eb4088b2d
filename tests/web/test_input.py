"""Other keyboards, and hands that are faster than the server."""

from playwright.async_api import expect

from tests.support.data import winning_line
from tests.support.proxy import TcpProxy
from tests.web.tab import PHONE, play

LINE = winning_line("miss-milligan", "1")


async def strike(tab, *keys):
    """Each key is what it types and where it is, as in `&:Digit1`. All come in one task."""
    await tab.page.evaluate(
        """(keys) => keys.map(([key, code, shift]) =>
            dispatchEvent(new KeyboardEvent("keydown", {key, code, shiftKey: Boolean(shift)})))""",
        [key.split(":") for key in keys],
    )


async def test_the_same_keys_play_on_russian_azerty_and_dvorak(race, owl):
    fox = await race()
    await fox.switch_auto_play_off()
    await strike(fox, "-:Digit6", "(:Digit5", "\u0433:KeyU", "6:Digit6:shift", "5:Numpad5")
    await strike(fox, "\u0432:KeyD", '":Digit3', "_:Digit8")
    await fox.shows(await play(owl, LINE[:3]))
    await fox.type_moves(LINE[3:8])
    await strike(fox, "Escape:Escape", "d:KeyH", "&:Digit1", "\u0430:KeyF")
    await fox.shows(await play(owl, LINE[3:10]))

    await strike(fox, "?:Digit7:shift")
    await fox.sees("How to play Miss Milligan")
    await expect(fox.page.locator(".picked")).to_have_count(0)


async def test_repeated_presses_deal_one_row_but_a_move_between_two_deals_is_no_repeat(race, owl):
    fox = await race()
    await fox.switch_auto_play_off()
    await strike(fox, "6:Digit6", "5:Digit5", "d:KeyD", "d:KeyD", "d:KeyD")
    await expect(fox.remark).to_contain_text("One row at a time")
    await fox.type_moves(LINE[2:7])
    await fox.shows(await play(owl, LINE[:7]))

    await fox.button("Deal, 11 rows left").click(click_count=3, delay=200)
    await fox.page.keyboard.press("Escape")
    await fox.button("Deal").click(click_count=3)
    await fox.shows(await play(owl, ["d", "d"]))

    await strike(fox, "2:Digit2", "7:Digit7", "2:Digit2", "8:Digit8", "d:KeyD")
    await fox.shows(await play(owl, ["27", "28", "d"]))


async def test_a_first_deal_just_after_the_page_has_loaded_is_no_repeat(race):
    fox = await race()
    await fox.switch_auto_play_off()
    await fox.page.add_init_script(
        "Object.defineProperty(Event.prototype, 'timeStamp', {value: 100})"
    )
    await fox.page.reload()

    await fox.press("Deal")

    await expect(fox.button("Deal, 11 rows left")).to_be_visible()


async def test_taps_and_keys_made_before_the_answers_are_all_played_in_order(server, race, owl):
    async with TcpProxy(server.port, delay=0.05) as proxy:
        fox = await race(address=f"http://127.0.0.1:{proxy.port}")
        await fox.switch_auto_play_off()
        await fox.type_moves(LINE[:2])
        await fox.shows(await play(owl, LINE[:2]))

        await fox.page.evaluate(
            """() => {
                const [three, four] = ["3", "4"].map((pile) =>
                    [...document.querySelectorAll(`[data-pile="${pile}"] .card`)]);
                const tap = (card) =>
                    card.dispatchEvent(new MouseEvent("click", {bubbles: true, detail: 1}));
                const press = (key) => dispatchEvent(new KeyboardEvent("keydown", {key}));
                [..."38u"].map(press);
                [three[1], four[1], four[0]].map(tap);
                press("d");
            }"""
        )

        await fox.shows(await play(owl, ["3*", "4*", "4*", "d"]))
        await fox.page.close()


async def test_a_double_click_on_a_card_plays_one_and_two_quick_clicks_play_two(race, owl):
    fox = await race()
    await fox.type_moves(LINE[:3])
    await fox.shows(await play(owl, LINE[:3]))
    upper, lower = await fox.grip(4, count=2), await fox.grip(4)

    await fox.page.mouse.dblclick(*lower, delay=50)
    await fox.shows(await play(owl, ["4*"]))
    await fox.press("Undo")
    await fox.shows(await play(owl, ["u"]))
    await fox.page.mouse.click(*lower)
    await fox.page.mouse.click(*upper)

    await fox.shows(await play(owl, ["4*", "4*"]))


async def test_the_racer_whom_all_wait_for_is_not_hidden_among_many(server, connect, open_tab):
    wires = [await connect(server, f"Racer {number}") for number in range(6)]
    room = await wires[0].do("create", seed="1", countdown=0, spectate=False)
    fox = await open_tab(f"{server.http_url}/r/{room['code']}", device=PHONE)
    await fox.accept("Fox")
    for wire in wires[1:]:
        await wire.do("join", code=room["code"])
    await wires[0].do("start")
    for wire in wires[:-1]:
        await wire.expect("board")
        await wire.do("resign")

    await fox.press("Menu", "Resign", "Resign")

    await fox.sees("Your run is over")
    await expect(fox.page.locator("#rivals li")).to_have_count(4)
    await expect(fox.page.locator("#rivals")).to_contain_text("Racer 5")
    await fox.sees("and 3 more")
