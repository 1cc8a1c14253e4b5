from collections import Counter
from itertools import pairwise
from math import log2

import numpy as np
import polars as pl
import pytest

from reducta import DecisionTable, ReductaError
from reducta.rough.discretize import bin_numbers, mdl_cuts, quantile_cuts


def entropy(rows):
    shares = [count / len(rows) for count in Counter(label for _, label in rows).values()]
    return -sum(share * log2(share) for share in shares)


def plain_mdl(rows):
    def sides(cut):
        return [row for row in rows if row[0] < cut], [row for row in rows if row[0] >= cut]

    def cost(cut):
        return round(sum(len(side) * entropy(side) for side in sides(cut)), 8)

    def kinds(part):
        return len({label for _, label in part})

    cuts = [(low + high) / 2 for low, high in pairwise(sorted({number for number, _ in rows}))]
    if not cuts or kinds(rows) == 1:
        return []
    cut = min(cuts, key=cost)
    saved = kinds(rows) * entropy(rows) - sum(kinds(side) * entropy(side) for side in sides(cut))
    if (
        len(rows) * entropy(rows) - cost(cut)
        <= log2(len(rows) - 1) + log2(3 ** kinds(rows) - 2) - saved
    ):
        return []
    below, above = sides(cut)
    return [*plain_mdl(below), cut, *plain_mdl(above)]


@pytest.mark.parametrize("seed", range(30))
def test_mdl_follows_the_paper_and_weights_count_as_rows(seed):
    random = np.random.default_rng(seed)
    numbers, weights = random.integers(0, 30, 80), random.integers(0, 4, 80)
    labels = (numbers + random.integers(0, 4, 80)) // 8 % 3
    repeated = numbers.repeat(weights), labels.repeat(weights)
    expected = plain_mdl(list(zip(*repeated, strict=True)))
    assert expected
    assert mdl_cuts(numbers, labels, weights).tolist() == mdl_cuts(*repeated).tolist() == expected
    assert quantile_cuts(numbers, 5, weights).tolist() == quantile_cuts(repeated[0], 5).tolist()


def test_mdl_leaves_noise_uncut():
    random = np.random.default_rng(0)
    assert len(mdl_cuts(random.random(500), random.integers(0, 2, 500))) == 0


@pytest.mark.parametrize(
    ("numbers", "bins", "expected"),
    [
        (range(100), 4, [24.5, 49.5, 74.5]),
        ([0] * 90 + [1] * 10, 4, [0.5]),
        ([0.1, 0.2, np.nan], 10**12, [0.15]),
        ([5, 5], 3, []),
        ([1, 2], 1, []),
        ([], 3, []),
    ],
)
def test_quantiles(numbers, bins, expected):
    assert quantile_cuts(numbers, bins).tolist() == expected


@pytest.mark.parametrize(
    "pair", [(1, np.nextafter(1, 2)), (-np.inf, np.inf), (-np.inf, 0), (1e308, 1.7e308)]
)
def test_a_cut_parts_any_two_numbers(pair):
    assert bin_numbers(pair, quantile_cuts(pair, 2)).tolist() == [0, 1]


@pytest.fixture
def frame():
    marks = [10, 20, 30, 40, 70, 80, 90, 100, None]
    return pl.DataFrame({"mark": marks, "room": ["a"] * 9, "passed": [0] * 4 + [1] * 4 + [0]})


def test_a_discretized_table_keeps_its_rows(frame):
    table = DecisionTable(frame, "passed", weights=[1, 0, 2, 1, 1, 1, 1, 1, 1])
    assert table.cuts() == {"mark": (55,)}
    cut = table.discretize()
    assert cut.values == (("(-inf, 55)", "[55, inf)"), ("a",))
    assert cut.codes[:, 0].tolist() == [0, 1, -1] and cut.weights.tolist() == [4, 4, 1]
    assert cut.lower_approximation(0).tolist() == [0, 2, 3, 8]
    assert (cut.decision, cut.classes, len(cut)) == ("passed", (0, 1), 9)


@pytest.mark.parametrize("method", ["lem2", "dla", "wzy"])
def test_rules_on_intervals_apply_to_raw_numbers(frame, method):
    table = DecisionTable(frame, "passed").discretize({"mark": [80, 30, 50]})
    rules = table.rules(method)
    assert any(condition.attribute == "mark" for condition in rules.packed.conditions)
    for index in range(len(rules)):
        assert rules.rows(index, frame).tolist() == rules.rows(index).tolist()


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ({"cuts": {"room": [1]}}, "“a” is not a number"),
        ({"cuts": {"mark": ["x"]}}, "list of numbers"),
        ({"cuts": {"nope": [1]}}, "no column"),
        ({"cuts": "equal"}, "mdl, quantile"),
        ({"cuts": "quantile", "bins": 0}, "bins"),
        ({"cuts": "mdl"}, "needs a decision"),
    ],
)
def test_bad_cuts(frame, arguments, said):
    with pytest.raises(ReductaError, match=said):
        DecisionTable(frame).discretize(**arguments)
