import math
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
