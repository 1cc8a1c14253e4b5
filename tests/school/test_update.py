from collections import defaultdict

import numpy as np
import polars as pl
import pytest
from classes import covered_by, make_class, recount

import reducta
from reducta import ReductaError
from reducta.files.source import Upload


def reopened(model):
    return reducta.load(Upload("model.json", model.to_bytes()))


def batches(seed, **options):
    sizes = np.random.default_rng(seed).choice([1, 3, 12, 40], 4)
    later = [make_class(100 * seed + 1 + n, students=s, **options) for n, s in enumerate(sizes)]
    return make_class(100 * seed, students=60, **options), later


@pytest.mark.parametrize("seed", range(6))
def test_the_default_equals_learning_from_all_rows_at_once(seed):
    first, later = batches(seed, decimals=seed % 3, excused=0.03)
    model = reducta.learn(first)
    for batch in later:
        model = reopened(model).update(batch)
    whole = reducta.learn(pl.concat([first, *later]))
    assert list(model.rules) == list(whole.rules)
    assert model.findings.validation == whole.findings.validation
    assert model.predict(first).equals(whole.predict(first))


@pytest.mark.parametrize("method", ["dla", "wzy"])
@pytest.mark.parametrize("seed", range(8))
def test_the_papers_update_keeps_its_guarantees(method, seed):
    seen, later = batches(seed, quizzes=6)
    model = reducta.learn(seen, method=method)
    for batch in later:
        model, seen = reopened(model).update(batch), pl.concat([seen, batch])
        assert all((rule.covered, rule.correct) == recount(rule, seen) for rule in model.rules)
        passes = (seen.drop("Student").cast(int, strict=False).fill_null(0) >= 60).rows()
        outcomes = defaultdict(set)
        for row in passes:
            outcomes[row[:-1]].add(row[-1])
        certain = [rule for rule in model.rules if rule.certain and rule.decision == "fail"]
        covered = sum((covered_by(rule, seen) for rule in certain), np.zeros(len(seen)))
        assert all(covered[n] for n, row in enumerate(passes) if outcomes[row[:-1]] == {False})


def test_an_update_reports_what_became_of_each_rule(examples):
    model = reducta.learn(examples / "webct.csv", method="dla")
    names = ["Student", *(f"Quiz{number}" for number in range(1, 7)), "Final"]
    rows = [("n1", 90, 90, 30, 90, 90, 30, 90), ("n2", 30, 90, 30, 90, 30, 90, 20)]
    findings = model.update(pl.DataFrame(rows, names, orient="row")).findings
    changes = {(each.rule.covered, each.rule.correct): each.change for each in findings.rules}
    assert changes[7, 7] == changes[27, 16] == "held"
    assert changes[13, 12] == "changed"
    assert "appeared" in changes.values()


@pytest.mark.parametrize("method", ["validated", "dla"])
def test_the_same_batch_twice_is_refused_in_any_order(method):
    first, second = make_class(0), make_class(1)
    model = reopened(reducta.learn(first, method=method).update(second))
    for batch in (first, second, second.reverse()):
        with pytest.raises(ReductaError, match="already learned"):
            model.update(batch)


def test_other_students_with_the_same_marks_are_welcome():
    model = reducta.learn(make_class(0)).update(make_class(0, prefix="other"))
    assert model.findings.student_count == 400


def test_an_assessment_that_a_class_was_not_set_is_unknown():
    first, second = make_class(0), make_class(1)
    whole = reducta.learn(pl.concat([first, second.with_columns(Quiz2=pl.lit("EX"))]))
    assert list(reducta.learn(first).update(second.drop("Quiz2")).rules) == list(whole.rules)


def test_a_category_may_gain_labels():
    def with_modes(seed, modes):
        column = np.random.default_rng(seed).choice(modes, 200)
        failing = pl.when(pl.col("Mode") == "online").then(pl.lit("30")).otherwise("Final")
        frame = make_class(seed).insert_column(1, pl.Series("Mode", column))
        return frame.with_columns(Final=failing)

    first, second = with_modes(0, ["online", "part time"]), with_modes(1, ["campus", "online"])
    whole = reducta.learn(pl.concat([first, second]))
    assert list(reducta.learn(first).update(second).rules) == list(whole.rules)
