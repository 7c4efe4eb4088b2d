import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from milligan_protocol.names import choose_name, is_visible, labels
from milligan_protocol.text import normalise_name

INVISIBLE = ["\u200b", "\u3164", "\u2800", "\uffa0\u2060", "\u200d \ufe0f", "\U000e0041", "\u0301"]


def labelled(*names):
    return list(labels({str(number): name for number, name in enumerate(names)}).values())


def test_later_arrivals_are_numbered():
    assert labelled("Fox", "Owl", "Fox", "fox") == ["Fox", "Owl", "Fox #2", "fox #3"]
    assert labelled("Fox #2", "Fox", "Fox", "Fox #3") == ["Fox #2", "Fox", "Fox #3", "Fox #3 #2"]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Ann", "An\u200bn"),
        ("Ann", "A\u00adnn\ufe0f"),
        ("Ann", "\u0410nn"),
        ("Bob", "\u0412\u043eb"),
        ("Ann", "\uff21\uff4e\uff4e"),
        ("Ann", "\U0001d5a0nn"),
        ("Ian", "lan"),
        ("Ian", "IAN"),
        ("Tom", "Torn"),
        ("Jo Ann", "Jo\u00a0 Ann"),
        ("Ann", "Ann \u200b"),
        ("Zoë", "Zo\u0451"),
        ("René", "René\u0301"),
        ("\u0639\u0644\u064a", "\u0639\u0644\u06cc"),
        ("\ue000", "\ue001"),
    ],
)
def test_names_that_look_alike_are_told_apart(first, second):
    assert labelled(first, second) == [first, f"{second} #2"]


def test_names_that_differ_are_left_as_they_are():
    persian = "\u0639\u0644\u06cc\u200c\u0631\u0636\u0627"
    names = [
        "Rene",
        "René",
        "Jo Ann",
        "JoAnn",
        "👩‍🚀",
        "👨‍🚀",
        "❤️",
        "🇫🇷",
        "🇮🇹",
        persian,
        "狐",
        "한",
    ]
    assert labelled(*names) == names == [choose_name(name) for name in names]


def test_a_blank_letter_is_shown_as_a_space():
    assert labelled("Ann", "Ann\u3164", "An\u2800n") == ["Ann", "Ann #2", "An n"]


@pytest.mark.parametrize("name", INVISIBLE)
def test_an_invisible_name_cannot_be_chosen_but_a_stored_one_shows(name):
    with pytest.raises(ValueError, match="others can see"):
        choose_name(name)
    assert labelled(normalise_name(name), "Player", name) == ["Player", "Player #2", "Player #3"]


@example(["\x1f"])
@given(st.lists(st.text("aA #2\u200b\u3164", max_size=4) | st.text(max_size=3), max_size=12))
def test_every_label_shows_and_differs(names):
    given_out = labelled(*names)
    assert all(map(is_visible, given_out))
    seen = {" ".join(label.replace("\u200b", "").casefold().split()) for label in given_out}
    assert len(seen) == len(names)
