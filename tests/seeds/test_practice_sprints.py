import math
from hashlib import sha256
from itertools import chain, product

import pytest

from milligan_protocol.text import normalise_seed
from milligan_protocol.vocabulary import Grade, Length, Variant
from milligan_seeds import find_practice_sprint, practice_sprints
from milligan_server.solver import Sprint, find_sprint

KINDS = list(product(Variant, Length))


@pytest.mark.parametrize(("variant", "length"), KINDS)
def test_every_grade_has_several_and_each_is_found_by_its_seed(variant, length):
    graded = [practice_sprints(variant, length, grade) for grade in Grade]
    assert list(chain(*graded)) == practice_sprints(variant, length)
    for grade, sprints in zip(Grade, graded, strict=True):
        assert len(sprints) >= 3
        for sprint in sprints:
            assert (sprint.variant, sprint.length, sprint.grade) == (variant, length, grade)
            assert find_practice_sprint(variant, length, normalise_seed(sprint.seed)) == sprint
    assert find_practice_sprint(variant, length, "no such seed") is None


@pytest.mark.parametrize(("variant", "length"), KINDS)
def test_the_solver_still_gives_the_stored_sprint(variant, length):
    stored = practice_sprints(variant, length, Grade.HARD)[0]
    found = find_sprint(variant, stored.seed, length, seconds=math.inf)
    assert found == Sprint(stored.opening, stored.line, stored.grade), "run make seeds"


@pytest.mark.parametrize(
    ("variant", "length", "seed", "digest"),
    [
        (Variant.MISS_MILLIGAN, Length.SHORT, "tune-1", "bb512760"),
        (Variant.MISS_MILLIGAN, Length.SHORT, "tune-8", "be833c7f"),
        (Variant.MILLIE, Length.STANDARD, "tune-18", "95d58026"),
        (Variant.IMPERIAL_GUARDS, Length.STANDARD, "tune-3", "3f073250"),
        (Variant.IMPERIAL_GUARDS, Length.SHORT, "tune-5", "4668e8f2"),
    ],
)
def test_a_seed_starts_its_sprint_where_0_2_0_did(variant, length, seed, digest):
    """Even a small change to how bots play moves these."""
    opening = " ".join(find_sprint(variant, seed, length, seconds=math.inf).opening)
    assert sha256(opening.encode()).hexdigest().startswith(digest)
