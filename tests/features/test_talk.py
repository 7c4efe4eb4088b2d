import pytest
import segno

from tests.support.wire import gather_in_room, start


def heard(player):
    return [said["text"] for said in player.received("said")]


async def test_words_cross_processes_and_a_newcomer_gets_the_last_fifty(start_server, connect):
    first, second = await start_server(rate_limit=False), await start_server()
    fox, owl = await connect(first, "Fox"), await connect(second, "Owl")
    room = await gather_in_room(fox, owl, seed="1")
    lines = [f"<b>{number}</b> \U0001f98a" for number in range(55)]
    for line in lines:
        await fox.do("say", text=f" {line} ")
        await fox.expect("said", text=line)
        if line == lines[20]:
            await owl.expect("said", text=line, player=fox.id)
    await fox.do("react", reaction="clap")
    await owl.expect("reacted", player=fox.id, reaction="clap")
    assert heard(owl) == heard(fox) == lines

    elk = await connect(second, "Elk")
    await elk.do("join", code=room["code"])
    await elk.do("ping")
    assert (heard(elk), elk.received("reacted")) == (lines[-50:], [])


async def test_a_watchers_words_wait_until_a_run_has_ended(server, connect):
    fox, owl, elk = [await connect(server, name) for name in ("Fox", "Owl", "Elk")]
    room = await gather_in_room(fox, owl, seed="1")
    await elk.do("watch", code=room["code"])
    await start(fox, owl)
    await elk.do("say", text="move the five")
    await owl.do("say", text="hush")
    await fox.expect("said", text="hush")
    await fox.do("join", code=room["code"])
    await owl.do("resign")
    await owl.expect("said", text="move the five", watcher=True)
    await fox.do("ping")
    assert set(heard(fox)) == {"hush"}


async def test_talk_is_rationed_for_each_player(server, connect):
    fox, owl = await connect(server, "Fox"), await connect(server, "Owl")
    await gather_in_room(fox, owl, seed="1")
    for _ in range(10):
        await fox.do("say", text="hello")
    assert await fox.refusal("say", text="hello") == "rate_limited"
    await owl.do("say", text="hello")
    await server.advance(10)
    await fox.do("say", text="hello")


@pytest.mark.parametrize("text", ["", " ", "\u200b", "x" * 201, "a\nb", "\x1b[2J", "a\u202eb"])
async def test_text_that_cannot_be_shown_is_refused(server, connect, text):
    fox = await connect(server, "Fox")
    await fox.do("create", seed="1")
    assert await fox.refusal("say", text=text) == "bad_message"


async def test_an_operator_can_switch_talk_off(start_server, connect):
    fox = await connect(await start_server(talk=False), "Fox")
    await fox.do("create", seed="1")
    assert await fox.refusal("say", text="hello") == "forbidden"
    assert await fox.refusal("react", reaction="wave") == "forbidden"


async def test_the_server_draws_codes_and_deals_for_a_thin_client(server, connect):
    fox, link = await connect(server, "Fox"), "https://example.org/r/K7MQ4X"
    rows = (await fox.do("qr", text=link))["rows"]
    assert [bytearray(map(int, row)) for row in rows] == list(segno.make(link, mask=2).matrix)
    assert await fox.refusal("qr", text="x" * 201) == "bad_message"
    await gather_in_room(fox, seed="1")
    await start(fox)
    cards = (await fox.do("deck", seed="1"))["cards"]
    assert (len(cards), [[card] for card in cards[:8]]) == (104, fox.board["columns"])
