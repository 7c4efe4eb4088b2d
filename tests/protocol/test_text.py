from hashlib import sha256

import pytest
from hypothesis import given
from hypothesis import strategies as st

from milligan_protocol.deals import commitment_for
from milligan_protocol.text import normalise_code, normalise_name, normalise_seed, printable


@pytest.mark.parametrize(
    ("typed", "seed"),
    [
        (" \tFriday Night\r\n", "friday night"),
        ("CAFE\u0301", "cafÉ"),
        ("J\u030c", "\u01f0"),
        ("\u00a0x", "\u00a0x"),
        ("PySol:617", "pysol:617"),
        ("a\u200db", "a\u200db"),
        ("x" * 64, "x" * 64),
    ],
)
def test_a_seed_has_one_normal_form(typed, seed):
    assert normalise_seed(typed) == seed


@pytest.mark.parametrize(
    "typed",
    ["", "  ", "x" * 65, "a\nb", "a\u2028b", "a\u202eb", "\ud800", "pysol:", "pysol:0", "pysol:07"],
)
def test_a_bad_seed_is_refused(typed):
    with pytest.raises(ValueError, match="seed"):
        normalise_seed(typed)


@given(st.text(max_size=12))
def test_normalising_a_seed_twice_changes_nothing(typed):
    try:
        seed = normalise_seed(typed)
    except ValueError:
        return
    assert normalise_seed(seed) == seed


@pytest.mark.parametrize("name", ["狐", "[/x]", "<img src=x>", "👩‍🚀", "ثعلب", "é" * 24])
def test_a_name_may_be_in_any_script(name):
    assert normalise_name(f" {name}\u3000") == name


@pytest.mark.parametrize("name", ["", " ", "x" * 25, "a\x1b[2J", "a\u2066", "a\x00"])
def test_a_bad_name_is_refused(name):
    with pytest.raises(ValueError, match="name"):
        normalise_name(name)


@pytest.mark.parametrize(
    "typed",
    [
        "K7MQ4X",
        "k7m-q4x",
        " k7m q4x\n",
        "K7M\u2013Q4X",
        "K7M\u200bQ4X\u200e",
        "\uff4b\uff17\uff4d\u30fc\uff31\uff14\uff38",
    ],
)
def test_case_width_spaces_and_dashes_in_a_code_are_ignored(typed):
    assert normalise_code(typed) == "K7MQ4X"


def test_text_from_elsewhere_cannot_steer_a_terminal():
    assert printable("a\x1b[2J\u202eb") == "a\ufffd[2J\ufffdb"


def test_a_commitment_covers_the_variant_and_the_seed():
    expected = sha256(b"milligan-commit-v1\x00millie\x00caf\xc3\xa9").hexdigest()
    assert commitment_for("millie", "café") == expected
