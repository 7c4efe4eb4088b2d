import json

import pytest

from milligan_protocol.cards import card_names
from milligan_protocol.deals import commitment_for
from milligan_protocol.racefile import RaceFileError, read_race_file
from milligan_protocol.vocabulary import Length, Variant
from milligan_server.features.deals import dealer, known
from milligan_server.room.files import verify
from tests.support.data import ENDINGS, new_game, sprint_of, winning_line
from tests.support.wire import gather_in_room, start, start_race

OPENING, REST = sprint_of()
SPRINT = {"format": "sprint"}
KNOWN = SPRINT | {"seed": "1", "opening": OPENING}


def game_after(moves, variant="miss-milligan", seed="1"):
    game = new_game(variant, seed)
    for move in moves:
        game.replay(move)
    return game


UP = game_after(OPENING.split()).position.foundation_count
FIRST_CARD_UP = 1 + next(number for number, move in enumerate(REST) if move.endswith("f"))


@pytest.fixture
async def server(start_server):
    server = await start_server()
    await server.stock_sprints("1", "1", "1")
    return server


@pytest.fixture
def sprinter(server, connect):
    return lambda name, **hello: connect(server, name, formats=["classic", "sprint"], **hello)


async def file_of(player, race):
    file = read_race_file((await player.do("record", race=race))["json"].encode())
    verify(file)
    return file


def settings(room):
    return room["format"], room["length"], room["time_limit"], room["grace"]


async def test_a_sprint_starts_late_and_keeps_its_opening_secret_until_the_result(sprinter):
    fox, owl = await sprinter("Fox"), await sprinter("Owl")
    room = await start_race(fox, owl, **SPRINT)
    assert settings(room) == ("sprint", "standard", 600, 90)
    assert (room["seed"], room["opening"], room["proven"]) == (None, None, True)
    assert room["commitment"] == commitment_for("miss-milligan", "1")
    position = game_after(OPENING.split()).position
    assert fox.board == owl.board
    assert fox.board["columns"] == [card_names(column) for column in position.columns]
    assert (sum(fox.board["foundations"]), fox.board["rows_left"]) == (UP, 0)
    assert UP > 0
    await owl.sees(fox, foundation=UP, score=UP, ms=0, rows_left=0)

    await fox.play(*REST)
    assert not any(OPENING[:20].encode() in frame for frame in fox.frames + owl.frames)
    await owl.do("resign")
    result = await owl.expect("result")
    assert (result["seed"], result["opening"]) == ("1", OPENING)
    first, second = result["standings"]
    assert (first["id"], first["score"], second["score"], second["ms"]) == (fox.id, 104, UP, 0)
    file = await file_of(owl, room["race"])
    assert (file.format, file.opening, file.proof) == (2, OPENING, " ".join(REST))


async def test_a_classic_room_and_its_file_are_as_they_were(sprinter):
    fox = await sprinter("Fox")
    room = await start_race(fox, seed="1")
    assert (*settings(room), room["opening"]) == ("classic", "standard", 1800, None, None)
    await fox.play("d")
    assert await fox.refusal("move", seq=2, move="z") == "illegal_move"
    await fox.do("resign")
    file = json.loads((await fox.do("record", race=room["race"]))["json"])
    assert file["format"] == 1
    assert not {"opening", "length"} & file.keys()


async def test_undo_stops_at_the_opening_and_z_goes_straight_there(sprinter):
    fox = await sprinter("Fox")
    room = await start_race(fox, **SPRINT)
    for move in "uzd":
        assert await fox.refusal("move", seq=1, move=move) == "illegal_move"
    await fox.play(*REST[:FIRST_CARD_UP])
    [ack] = await fox.play("z", auto=True)
    assert (ack["moves"], ack["foundation"]) == (["z"], UP)
    assert await fox.expect("board", seq=fox.seq) == fox.board | {"seq": fox.seq}
    await fox.sees(fox, foundation=UP, score=UP + 1)
    await fox.play(*REST)
    await fox.expect("result")
    assert (await file_of(fox, room["race"])).players[0].status == "won"

    await start_race(fox, **SPRINT, undo=False)
    await fox.play(REST[0])
    assert await fox.refusal("move", seq=2, move="z") == "illegal_move"


async def test_a_hosts_dead_opening_is_raced_unproven_and_found_stuck(sprinter):
    ending = next(each for each in ENDINGS if each["dead"] and "u" not in each["moves"])
    fox, opening = await sprinter("Fox"), " ".join(ending["moves"])
    room = await start_race(
        fox, **SPRINT, variant=ending["variant"], seed=ending["seed"], opening=opening
    )
    assert (room["proven"], room["opening"]) == (False, opening)
    await fox.sees(fox, status="stuck")


async def test_a_hosts_opening_is_tidied_and_proved(sprinter):
    pasted = f" {OPENING.replace(' ', chr(10), 3)}\r\n"
    room = await (await sprinter("Fox")).do("create", **KNOWN | {"opening": pasted})
    assert (room["opening"], room["proven"], room["seed_source"]) == (OPENING, True, "host")


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"opening": f"d rf {OPENING}"}, 'Move 2 of the opening, "rf"'),
        ({"opening": "d d"}, "leaves 10 rows"),
        ({"opening": ""}, "leaves 12 rows"),
        ({"opening": " ".join(winning_line())}, "wins the game"),
        ({"seed": None}, "needs its seed"),
        ({"format": "classic"}, "sprint format"),
        ({"grace": -1}, "grace"),
    ],
)
async def test_a_bad_opening_or_grace_is_refused_with_its_cause(sprinter, fields, words):
    error = await (await sprinter("Fox")).ask("create", **KNOWN | fields)
    assert error["code"] == "bad_message"
    assert words in error["message"]


async def test_with_a_seed_alone_the_server_looks_for_an_opening(sprinter, monkeypatch):
    fox = await sprinter("Fox")
    room = await fox.do("create", **SPRINT, variant="millie", seed="1")
    assert room["proven"]
    assert game_after(room["opening"].split(), "millie").position.rows_left == 0
    monkeypatch.setattr(known, "_SEARCH_SECONDS", 0)
    error = await fox.ask("create", **SPRINT, seed="2")
    assert (error["code"], error["message"][:10]) == ("bad_message", "No opening")


async def test_an_empty_pool_gives_a_fresh_sprint_or_a_known_one_but_never_an_unproven_one(
    sprinter, monkeypatch
):
    fox = await sprinter("Fox")
    monkeypatch.setattr(dealer, "_FIRST_PATIENCE_SECONDS", 25)
    room = await fox.do("create", **SPRINT, variant="millie", length="short")
    assert (*settings(room), room["proven"], room["seed"]) == (
        "sprint",
        "short",
        300,
        90,
        True,
        None,
    )
    monkeypatch.setattr(dealer, "_PATIENCE_SECONDS", 0)
    monkeypatch.setattr(dealer, "_FIRST_PATIENCE_SECONDS", 0)
    room = await fox.do("create", **SPRINT, variant="imperial-guards")
    assert (room["proven"], room["seed_source"]) == (True, "host")


@pytest.mark.parametrize(
    ("fields", "line", "grace"),
    [(SPRINT, REST, 90), ({"seed": "1", "grace": 20}, winning_line(), 20)],
)
async def test_a_persons_win_leaves_the_others_their_grace(server, sprinter, fields, line, grace):
    fox, owl = await sprinter("Fox"), await sprinter("Owl")
    await start_race(fox, owl, **fields)
    racing = await owl.expect("room", phase="racing")
    await server.advance(30)
    await fox.play(*line)
    won = await owl.sees(fox, status="won")
    await owl.expect("room", ends_at=racing["starts_at"] + won["ms"] + 1000 * grace)
    await server.advance(grace - 10)
    await owl.play(line[0])
    await server.advance(10)
    result = await owl.expect("result")
    assert [row["status"] for row in result["standings"]] == ["won", "timed_out"]
    assert await owl.refusal("move", seq=2, move=line[1]) == "wrong_phase"
    await file_of(owl, result["race"])


async def test_a_programs_win_starts_no_grace(server, sprinter):
    fox, program = await sprinter("Fox"), await sprinter("Tin", bot=True)
    await start_race(fox, program, **SPRINT)
    await program.play(*REST)
    await server.advance(100)
    await fox.play(REST[0])
    assert len({room["ends_at"] for room in fox.received("room")} - {None}) == 1


async def test_a_new_format_brings_its_defaults_and_keeps_the_hosts_choices(server, sprinter):
    await server.stock_sprints("2", "2", length=Length.SHORT)
    fox = await sprinter("Fox")
    await fox.do("create", seed="1")

    async def after(**fields):
        await fox.do("configure", **fields)
        return settings(await fox.do("join", code=fox.received("room")[0]["code"]))

    assert await after(format="sprint") == ("sprint", "standard", 600, 90)
    assert await after(length="short") == ("sprint", "short", 300, 90)
    assert await after(grace=15) == ("sprint", "short", 300, 15)
    assert await after(format="classic") == ("classic", "short", 1800, 15)
    assert await after(grace="none", time_limit=77) == ("classic", "short", 77, None)
    assert await after(format="sprint") == ("sprint", "short", 77, 90)


async def test_bots_race_from_the_opening_and_the_result_says_that_they_played_on(sprinter):
    fox = await sprinter("Fox")
    room = await gather_in_room(fox, **SPRINT)
    await fox.do("add_bot", strength="expert")
    await start(fox)
    await fox.do("resign")
    bot, person = (await fox.expect("result"))["standings"]
    assert (bot["kind"], person["id"], "played_on_from" in person) == ("bot", fox.id, False)
    assert UP <= bot["played_on_from"] < bot["score"]
    await file_of(fox, room["race"])
    assert (await fox.do("spectate", player=bot["id"]))["rows_left"] == 0


async def test_a_challenge_has_the_same_start_and_the_record_counts_its_ghosts(server, sprinter):
    fox, owl = await sprinter("Fox"), await sprinter("Owl")
    room = await start_race(fox, **SPRINT)
    await fox.play(*REST[:FIRST_CARD_UP], "z", *REST)
    await fox.expect("result")
    challenge = await start_race(owl, challenge=room["race"])
    assert (*settings(challenge), challenge["opening"]) == (*settings(room), OPENING)
    assert owl.board["columns"] == fox.board["columns"]
    await server.advance(30)
    await owl.sees("ghost-1", score=104, status="won")
    await owl.do("resign")
    [race] = (await owl.do("stats"))["recent"]
    assert (race["place"], race["racers"], race["format"]) == (2, 2, "sprint")


async def test_hints_and_analysis_start_from_the_opening(sprinter):
    fox = await sprinter("Fox", legal=True)
    room = await start_race(fox, **SPRINT, kind="practice")
    assert (await fox.do("hint"))["move"] in fox.board["legal"]
    await fox.play(*REST[:3], "z", *REST[:-4])
    await fox.do("resign")
    analysis = await fox.do("analyse", race=room["race"])
    assert (analysis["opening"], len(analysis["played"])) == (OPENING, len(REST))
    assert game_after([*OPENING.split(), *analysis["played"][4:], *analysis["line"]]).won


async def test_sprints_have_their_own_figures_and_a_race_is_won_without_a_clear_table(sprinter):
    fox, owl = await sprinter("Fox"), await sprinter("Owl")
    await start_race(fox, owl, **SPRINT)
    await fox.play(*REST[:FIRST_CARD_UP])
    await owl.do("resign")
    await fox.do("end")
    await start_race(fox, **SPRINT)
    await fox.play(*REST)
    await fox.expect("result", where=lambda result: len(result["standings"]) == 1)
    stats = await fox.do("stats")
    assert [row["games"] for row in stats["variants"]] == [0, 0, 0]
    assert len(stats["sprints"]) == len(Variant) * len(Length)
    [row] = [row for row in stats["sprints"] if row["games"]]
    assert (row["length"], row["games"], row["wins"], row["races_won"]) == ("standard", 2, 1, 1)
    assert [race["stopped"] for race in stats["recent"]] == [False, True]
    assert sum(row["races_won"] for row in (await owl.do("stats"))["sprints"]) == 0


async def test_the_daily_sprint_has_its_own_attempt_and_table_and_keeps_the_streak(
    server, sprinter
):
    await server.stock("2")
    fox, owl = await sprinter("Fox"), await sprinter("Owl")
    room = await fox.do("daily", **SPRINT)
    assert (room["format"], room["time_limit"], room["opening"]) == ("sprint", 600, None)
    await fox.do("resign")
    assert (await fox.expect("result"))["opening"] is None
    assert await fox.refusal("daily", **SPRINT) == "already_played"
    assert await fox.refusal("record", race=room["race"]) == "not_revealed"
    await owl.do("daily", **SPRINT)
    await owl.play(*REST)
    await owl.expect("result")

    table = await fox.do("leaderboard", **SPRINT)
    assert [(row["name"], row["score"]) for row in table["entries"]] == [("Owl", 104), ("Fox", UP)]
    [race] = (await fox.do("stats"))["recent"]
    assert (race["place"], race["racers"]) == (2, 2)
    assert sum(row["races_won"] for row in (await owl.do("stats"))["sprints"]) == 0
    classic = await fox.do("daily_info")
    assert (classic["attempt"], classic["total"], classic["streak"]) == ("open", 0, 1)
    assert (await fox.do("daily"))["format"] == "classic"

    await server.advance(2 * 86_400)
    info = await fox.do("daily_info", **SPRINT, date=room["date"])
    assert (info["seed"], info["opening"]) == ("1", OPENING)


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        ({"format": 1}, "if, and only if"),
        ({"opening": None}, "if, and only if"),
        ({"opening": f"rf {OPENING}"}, "Move 1 of the opening"),
        ({"opening": f"{OPENING} {REST[0]}"}, "move 1"),
        ({"length": "long"}, "length"),
    ],
)
async def test_verify_checks_a_sprints_opening(sprinter, edit, words):
    fox = await sprinter("Fox")
    room = await start_race(fox, **SPRINT)
    await fox.play(*REST)
    await fox.expect("result")
    file = json.loads((await fox.do("record", race=room["race"]))["json"]) | edit
    with pytest.raises(RaceFileError, match=words):
        verify(read_race_file(json.dumps(file).encode()))


async def test_a_client_that_names_no_format_can_sprint(server, connect, sprinter):
    fox, plain = await sprinter("Fox"), await connect(server, "Elk")
    await start_race(fox, plain, **SPRINT)
    await plain.play(*REST)
    await fox.sees(plain, status="won")
