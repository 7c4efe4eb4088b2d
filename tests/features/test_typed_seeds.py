"""The cards that are dealt are the ones that the player meant."""

import pytest

from milligan_server.features.deals.typed_seeds import readings


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("friday\u00a0", "friday"),
        ("\ufeffFri\u00adday\u200d", "friday"),
        ("friday\u202f night", "friday night"),
        ("“friday”", "friday"),
        ("\uff46riday", "friday"),
        ("ann\u2019s", "ann's"),
        ("pysol 617", "pysol:617"),
        ("PySolFC deal #0617", "pysol:617"),
        ("pysol\uff1a\uff16\uff11\uff17", "pysol:617"),
        ("pysol-32,000", "pysol:32000"),
    ],
)
def test_a_doubtful_seed_can_be_tidied_or_kept(typed, meant):
    tidied, as_typed = readings(typed)
    assert tidied == meant != as_typed


@pytest.mark.parametrize(
    "seed", ["friday night", "pysol:617", "👩‍❤️‍👩", "می\u200cرو", "x²", "pysolid"]
)
def test_a_plain_seed_has_one_reading(seed):
    assert readings(f" {seed}\n") == [seed]


def test_a_seed_that_is_only_valid_tidied_has_one_reading():
    assert readings("pysol: 617") == readings("\u200epysol:617") == ["pysol:617"]


async def test_the_server_offers_each_reading_spelled_out(server, connect):
    fox = await connect(server, "Fox")
    assert (await fox.do("read_seed", text="Friday\u00a0"))["readings"] == [
        {"seed": "friday", "spelled": "'friday'"},
        {"seed": "friday\u00a0", "spelled": "'friday<U+00A0>'"},
    ]
    assert await fox.refusal("read_seed", text="") == "bad_message"
