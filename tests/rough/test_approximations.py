import random
from itertools import combinations

import numpy as np
import pytest
from brute_rough import Plain, random_table

from reducta import DecisionTable, LimitError, ReductaError


def some(items, seed):
    pick = random.Random(seed)
    return [item for item in items if pick.random() < 0.5]


@pytest.mark.parametrize("precision", [1, 0.75, 0.625])
@pytest.mark.parametrize("seed", range(50))
def test_approximations_agree_with_their_definitions(seed, precision):
    plain = random_table(seed, decided=True)
    table, rows, subset = plain.table(), range(len(plain.rows)), some(plain.everything, seed)
    alike = [plain.alike(row, subset) for row in rows]
    members = {
        name: {row for row in rows if plain.decisions[row] == name} for name in table.classes
    }
    any_rows, region = set(some(rows, -seed)), set()
    flags = np.array([row in any_rows for row in rows])
    for target, inside in [*members.items(), (any_rows, any_rows), (flags, any_rows)]:
        shares = [plain.weight(near & inside) / plain.weight(near) for near in alike]
        lower = [row for row in rows if shares[row] >= precision]
        upper = [row for row in rows if shares[row] > 1 - precision]
        region.update(lower if isinstance(target, str) else ())
        assert table.lower_approximation(target, subset, precision=precision).tolist() == lower
        assert table.upper_approximation(target, subset, precision=precision).tolist() == upper
        assert set(table.boundary(target, subset, precision=precision)) == set(upper) - set(lower)
    assert table.positive_region(subset, precision=precision).tolist() == sorted(region)
    assert set(table.boundary(None, subset, precision=precision)) == set(rows) - region
    dependency = plain.weight(region) / plain.weight(rows)
    assert table.dependency(subset, precision=precision) == pytest.approx(dependency)


@pytest.mark.parametrize("seed", range(80))
def test_classes_significance_and_matrix(seed):
    plain = random_table(seed)
    table, rows, subset = plain.table(), range(len(plain.rows)), some(plain.everything, seed)
    classes = dict.fromkeys(tuple(sorted(plain.alike(row, subset))) for row in rows)
    assert [tuple(one) for one in table.indiscernibility_classes(subset)] == list(classes)

    region = plain.positive(plain.everything)
    for name, significance in table.significance().items():
        lost = set(region) - set(plain.positive(set(plain.everything) - {name}))
        assert significance == pytest.approx(plain.weight(lost) / plain.weight(rows))
        assert table.significance(name) == significance

    decisions = plain.decisions or rows
    assert table.discernibility_matrix() == {
        (one, other): plain.differing(one, other)
        for one, other in combinations(rows, 2)
        if decisions[one] != decisions[other] and {one, other} & set(region)
        if plain.differing(one, other)
    }


@pytest.mark.parametrize("gaps", [0.02, 0.2, 0.6])
def test_matching_anything_on_more_rows_than_are_compared_directly(gaps):
    pick = random.Random(0)
    rows = [
        [None if pick.random() < gaps else pick.randrange(5) for _ in range(7)] for _ in range(200)
    ]
    plain = Plain(rows, [pick.random() < 0.03 for _ in rows], 7, "any")
    for subset in (plain.everything, (1, 3, 4, 6)):
        assert plain.table().positive_region(subset).tolist() == plain.positive(subset)


def test_discriminant_index_counts_distinct_rows():
    table = DecisionTable({"a": [0, 0, 1, 1, 1, 1]}, ["x", "y", "x", "x", "x", "x"])
    assert table.discriminant_index("y", "a") == pytest.approx(1 / 3)
    assert table.discriminant_index("y", "a", weighted=True) == pytest.approx(4 / 6)


def test_significance_of_an_attribute_added_to_others():
    table = DecisionTable({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "c": [0, 0, 0, 1]}, [0, 1, 1, 0])
    assert table.significance("b", ["a"]) == 1
    assert table.significance("c", ["a"]) == 0.5


def test_no_rows():
    table = DecisionTable(np.empty((0, 2)), [])
    assert table.dependency() == 1 and table.significance() == {0: 0, 1: 0}
    assert table.indiscernibility_classes() == [] and table.discernibility_matrix() == {}
    assert len(table.upper_approximation([])) == len(table.positive_region([0])) == 0


def test_the_matrix_has_a_limit():
    with pytest.raises(LimitError, match="1,000,000"):
        DecisionTable(np.arange(1500)[:, None]).discernibility_matrix()


@pytest.mark.parametrize(
    ("target", "options", "said"),
    [
        ("z", {}, "Choose from: x, y"),
        ([2], {}, "positions from 0 to 1"),
        ([True], {}, "True or False for each row"),
        (["x"], {}, "positions"),
        ("x", {"precision": 0.5}, "precision"),
        ("x", {"attributes": ["b"]}, "no column “b”"),
    ],
)
def test_bad_questions(target, options, said):
    with pytest.raises(ReductaError, match=said):
        DecisionTable({"a": [0, 1]}, ["x", "y"]).lower_approximation(target, **options)
