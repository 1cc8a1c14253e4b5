from itertools import combinations, islice

import numpy as np
import pytest
from brute_lattice import concepts_of, random_table

from reducta import Context, ReductaError, read_context

both_methods = pytest.mark.parametrize("method", ["direct", "classes"])


def of_columns(height, *columns):
    return Context([[row in column for column in columns] for row in range(1, height + 1)])


def brute_reducts(table):
    count, found = len(concepts_of(table)), []
    for size in range(table.shape[1] + 1):
        for subset in combinations(range(table.shape[1]), size):
            minimal = not any(set(known) < set(subset) for known in found)
            if minimal and len(concepts_of(table[:, subset])) == count:
                found.append(subset)
    return found


@both_methods
def test_six_attributes(examples, method):
    context = read_context(examples / "six-attributes.csv")
    reduction = context.reduction(method)
    assert (len(context.lattice()), len(context.lattice().covers)) == (11, 17)
    assert reduction.core == ("c", "d", "e")
    assert reduction.interchangeable == (("a", "b"),)
    assert reduction.unnecessary == ("f",)
    assert reduction.determined_by == {"f": ("a", "b", "c", "d")}
    assert list(reduction) == [tuple("acde"), tuple("bcde")]
    assert (reduction.reduct, reduction.count) == (tuple("acde"), 2)


def test_the_three_sequences(examples):
    steps = read_context(examples / "six-attributes.csv").reduction("classes").steps
    assert ["".join(run.sequence) for run in steps.runs] == ["abdecf", "dbeafc", "debfca"]
    assert ["".join(run.reduct) for run in steps.runs] == ["bcde", "acde", "acde"]
    assert (steps.concept_count, steps.evident_core) == (11, ("c", "d", "e"))
    trials = [(one.attribute, one.class_count == 11, one.dropped) for one in steps.runs[0].trials]
    assert trials == [("a", True, True), ("b", False, False), ("f", True, True)]


@both_methods
def test_an_attribute_of_every_object_is_not_core_though_it_is_a_whole_intent(method):
    context = of_columns(3, {1, 2, 3}, {1}, {2})
    reduction = context.reduction(method)
    assert context.closure([]) == (0,)
    assert (reduction.core, reduction.determined_by) == ((1, 2), {0: ()})


def test_a_core_attribute_need_not_be_a_whole_intent():
    reduction = of_columns(3, {1, 2}, {1}).reduction("classes")
    assert (reduction.steps.evident_core, reduction.core) == ((0,), (0, 1))


def test_three_sequences_miss_reducts_that_are_listed_all_the_same():
    reduction = of_columns(3, {1}, {1}, {2}, {2}, {3}, {3}).reduction("classes")
    assert len({run.reduct for run in reduction.steps.runs}) <= 3
    assert reduction.count == len(set(reduction)) == 8


@both_methods
@pytest.mark.parametrize("height", [0, 1, 2, 4, 7, 70])
def test_against_brute_force(method, height):
    for seed in range(21):
        table = random_table(seed, height, seed % 7)
        reduction, reducts = Context(table).reduction(method), brute_reducts(table)
        assert sorted(reduction) == reducts
        assert (reduction.count, reduction.reduct) == (len(reducts), reducts[0])
        assert set(reduction.core) == set.intersection(*map(set, reducts))
        assert set(reduction.unnecessary) == set(range(seed % 7)).difference(*reducts)
        assert all(run.reduct in reducts for run in getattr(reduction.steps, "runs", ()))
        for size in range(seed % 7 + 1):
            for subset in combinations(range(seed % 7), size):
                assert reduction.is_reduct(subset) == (subset in reducts)


@both_methods
@pytest.mark.parametrize("width", [63, 64, 65, 129, 1000])
def test_wide_contexts(method, width):
    table = random_table(0, 8, width, 0.4)
    reduction = Context(table).reduction(method)
    count, reduct = len(concepts_of(table)), reduction.reduct
    assert len(concepts_of(table[:, reduct])) == count
    for rest in combinations(reduct, len(reduct) - 1):
        assert len(concepts_of(table[:, rest])) < count
    needed = [at for at in range(width) if (table[:, at] == table[:, reduct].T).all(axis=1).any()]
    assert sorted(sum(reduction.interchangeable, reduction.core)) == needed
    for attribute, others in reduction.determined_by.items():
        assert attribute not in others
        assert np.array_equal(table[:, others].all(axis=1), table[:, attribute])


def test_columns_that_differ_only_far_down():
    table = np.ones((5000, 4), bool)
    table[-1, [0, 2]] = table[-2, [1, 2]] = table[-3, 3] = False
    assert Context(table).reduction().determined_by == {2: (0, 1)}


def test_no_lattice_is_needed():
    assert Context(~np.eye(40, dtype=bool)).reduction().core == tuple(range(40))


def test_very_many_reducts_are_counted_exactly_and_listed_lazily():
    reduction = Context(np.repeat(np.eye(200, dtype=bool), 3, axis=1)).reduction()
    assert reduction.count == 3**200
    assert all(map(reduction.is_reduct, islice(reduction, 5)))


def test_an_unknown_method_is_refused():
    with pytest.raises(ReductaError, match="direct, classes"):
        Context([[1]]).reduction("quick")
