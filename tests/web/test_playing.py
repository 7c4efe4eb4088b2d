"""The table: taps, drags and keys. Most tests play the winning line of Miss Milligan's seed 1."""

from itertools import pairwise

from playwright.async_api import expect

from tests.support.data import ENDINGS, pysolfc_data, winning_line
from tests.web.tab import LAPTOP, PHONE, play

LINE = winning_line("miss-milligan", "1")


async def test_a_browser_player_wins_a_race_against_the_client_library(race, owl):
    fox = await race(motion="no-preference")
    await play(owl, LINE[:10])
    await expect(fox.page.locator("#rivals li", has_text="Owl").locator(".count")).to_have_text("1")
    await owl.resign()

    await fox.switch_auto_play_off()
    first_up = next(index for index, move in enumerate(LINE) if move.endswith("f"))
    await fox.type_moves([*LINE[:first_up], LINE[first_up][0]])
    await expect(fox.page.locator('[data-pile^="f"] .target')).to_have_count(1)
    await fox.type_moves(["f", *LINE[first_up + 1 : 20]])
    await fox.send_keys("".join(move[:2] for move in LINE[20:]))

    await fox.sees("You win!")
    standings = (await owl.wait_for_result()).standings
    assert [(row.name, row.score) for row in standings] == [("Fox", 104), ("Owl", 1)]
    await owl.rematch()
    await fox.sees("Race 2")


async def test_a_mouse_clicks_a_card_drags_a_run_and_deals_once_on_a_double_click(race, owl):
    fox = await race()
    await fox.button("2 of hearts").click()
    await fox.shows(await play(owl, LINE[:1]))
    await fox.button("Deal, 12 rows left").dblclick()
    await fox.type_moves(LINE[2:5])
    await fox.shows(await play(owl, LINE[1:5]))

    x, y = await fox.grip(3)
    pitch = x - (await fox.grip(2))[0]
    await fox.drag(await fox.grip(5, count=2), (x + pitch, y))
    await fox.shows(await play(owl, ["54x2"]))

    await fox.press("Undo")
    await fox.shows(await play(owl, ["u"]))

    await fox.drag(await fox.grip(1), await fox.grip(2))
    await expect(fox.remark).to_contain_text("cannot go on")
    assert await fox.columns() == owl.board.columns


async def test_a_finger_taps_a_card_and_drags_a_run_on_a_phone(race, owl):
    fox = await race(device=PHONE)
    await fox.button("2 of hearts").tap()
    await fox.shows(await play(owl, LINE[:1]))
    await fox.type_moves(LINE[1:6])
    await fox.shows(await play(owl, LINE[1:6]))

    await fox.swipe(await fox.grip(5, count=2), await fox.grip(8))

    await fox.shows(await play(owl, ["58x2"]))


async def test_arrows_and_enter_move_labelled_cards_and_keys_change_the_count(race, owl):
    fox = await race(variant="imperial-guards")
    keys = fox.page.keyboard
    for _ in range(6):
        await keys.press("ArrowRight")
    await expect(fox.button("2 of hearts")).to_be_focused()
    for key in ("Enter", "ArrowLeft", "Enter"):
        await keys.press(key)
    await fox.shows(await play(owl, ["65"]))
    await expect(fox.page.get_by_role("group", name="Column 5")).to_match_aria_snapshot(
        '- group:\n  - button "3 of spades"\n  - button "2 of hearts"'
    )

    await expect(fox.page.locator(".picked")).to_have_count(0)
    await keys.type("5")
    await expect(fox.page.locator(".picked")).to_have_count(2)
    await keys.type("<6")
    await fox.shows(await play(owl, ["56"]))

    await keys.type("6d66")  # With a pick, `d` only cancels it.
    await fox.shows(await play(owl, ["65"]))


async def test_auto_play_acts_at_the_start_and_when_it_is_switched_on(server, owl, open_tab):
    room = await owl.create(seed="5", countdown=0)  # Its first row has two aces.
    fox = await open_tab(f"{server.http_url}/r/{room.code}")
    await fox.accept("Fox")
    await owl.start()
    dealt = await owl.wait_for_board()
    await fox.shows(await play(owl, ["2f", "4f"]))

    await fox.switch_auto_play_off()
    await fox.press("Undo")
    await fox.shows(dealt)
    await fox.page.keyboard.press("a")

    await fox.shows(owl.board)


async def test_what_was_typed_after_a_refused_move_is_dropped(race, owl):
    fox = await race()
    await fox.send_keys("6512dd")
    await expect(fox.remark).to_contain_text("cannot go on")
    await expect(fox.remark).to_contain_text("The 2 moves after it were taken back.")

    await fox.type_moves(["d", "38"])

    await fox.shows(await play(owl, LINE[:3]))


async def test_a_35_card_column_fits_a_phone_and_a_laptop_with_every_rank_showing(race, owl):
    games = pysolfc_data("pysolfc-games.jsonl")
    game = next(game for game in games if (game["variant"], game["pysol_deal"]) == ("millie", 7))
    fox = await race(variant="millie", seed="pysol:7")
    await fox.switch_auto_play_off()
    await fox.type_exactly([step["play"] for step in game["steps"][:120]])
    await expect(fox.pile(6)).to_have_count(35)

    for device in (PHONE, LAPTOP):
        await fox.page.set_viewport_size(device["viewport"])
        await expect(fox.pile(6).last).to_be_in_viewport(ratio=0.99)
        boxes = await fox.pile(6).evaluate_all(
            "(cards) => cards.map((card) => card.querySelector('.index').getBoundingClientRect())"
        )
        assert all(upper["bottom"] <= lower["top"] for upper, lower in pairwise(boxes))
        assert min(box["height"] for box in boxes) >= 12

    for width, height in ((320, 568), (568, 320)):
        await fox.page.set_viewport_size({"width": width, "height": height})
        for end in await fox.page.locator("#table .card:last-child .index").all():
            await expect(end).to_be_in_viewport(ratio=0.99)
            assert (await end.bounding_box())["height"] >= 11
    buried = await fox.page.locator(".folded").first.element_handle()
    box = await buried.bounding_box()
    await fox.page.mouse.click(box["x"] + 9, box["y"] + 1.5)
    assert await buried.evaluate("(card) => card.matches('.folded')") is False
    await expect(fox.pile(6).last.locator(".index")).to_be_in_viewport(ratio=0.99)


async def test_a_dead_end_is_announced_with_a_way_out(race):
    ending = min((game for game in ENDINGS if game["dead"]), key=lambda game: len(game["moves"]))
    fox = await race(variant=ending["variant"], seed=ending["seed"])
    await fox.switch_auto_play_off()
    await fox.type_exactly(ending["moves"])

    await fox.sees("A dead end")
    await expect(fox.button("undo")).to_be_visible(visible=ending["moves"][-1] != "d")
    await fox.press("resign", "Resign")

    await fox.sees("Your run is over")


async def test_cards_glide_unless_the_player_asks_for_less_motion(race):
    fox = await race(motion="no-preference")
    count_glides = """(keys) => {
        for (const key of keys) dispatchEvent(new KeyboardEvent("keydown", {key}));
        return document.getAnimations().filter((a) => a.effect.target.matches(".card")).length;
    }"""
    at_rest = "() => document.getAnimations().length === 0"
    await fox.page.wait_for_function(at_rest)
    assert await fox.page.evaluate(count_glides, "65") == 1

    await fox.page.emulate_media(reduced_motion="reduce")
    await fox.press("Undo")
    await expect(fox.pile(6)).to_have_count(1)
    await fox.page.wait_for_function(at_rest)

    assert await fox.page.evaluate(count_glides, "65") == 0
    assert await fox.pile(5).count() == 2
