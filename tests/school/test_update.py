from collections import defaultdict

import numpy as np
import polars as pl
import pytest
from classes import covered_by, make_class, recount

import reducta
from reducta import ReductaError
from reducta.files.source import Upload


def reopened(model):
    return reducta.load(
        Upload("c.json", model.to_bytes()), Upload("c.reducta", model.course_bytes())
    )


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


@pytest.mark.parametrize("method", ["validated", "dla"])
@pytest.mark.parametrize("size", [12, 200, 3_000])
def test_the_same_marks_under_other_ids_are_asked_about(method, size):
    model = reducta.learn(make_class(0, students=size), method=method)
    copy = make_class(0, students=size, prefix="other").reverse()
    copy[0, "Quiz2"] = "7"
    with pytest.raises(ReductaError, match="very like") as error:
        model.update(copy)
    assert (error.value.setting, error.value.choices) == ("replace", ("1", "0"))
    counts = [model.update(copy, replace=it).stages.student_count for it in (1, 0)]
    assert counts == [size, 2 * size]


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
    whole = reducta.learn(pl.concat([first, second]), pass_mark="60%")
    assert list(reducta.learn(first, pass_mark="60%").update(second).rules) == list(whole.rules)


def with_outcome(frame, failing, passing):
    failed = pl.col("Final").cast(float) < 60
    return frame.with_columns(
        Final=pl.when(failed).then(pl.lit(failing)).otherwise(pl.lit(passing))
    )


def failing_count(*frames):
    return sum((frame["Final"].cast(float) < 60).sum() for frame in frames)


@pytest.mark.parametrize("word", ["Failed", "不及格", "F"])
def test_another_word_for_failing_fails_too(word):
    first, second = make_class(1, students=60), make_class(2, students=40)
    model = reducta.learn(with_outcome(first, "Fail", "Pass"), fail="Fail")
    updated = reopened(model).update(with_outcome(second, word, "Pass"))
    assert updated.findings.failing_count == failing_count(first, second)


@pytest.mark.parametrize("codes", [("0", "1"), ("no", "yes")])
@pytest.mark.parametrize("in_words", [False, True])
def test_codes_in_place_of_marks_or_words_hold_for_their_own_class_only(codes, in_words):
    first, second, third = (make_class(seed, students=60) for seed in range(3))
    if in_words:
        model = reducta.learn(with_outcome(first, "Fail", "Pass"), fail="Fail")
    else:
        model = reducta.learn(first)
    model = reopened(model.update(with_outcome(second, *codes)))
    assert model.update(third).findings.failing_count == failing_count(first, second, third)


def test_codes_that_could_mean_either_are_asked_about():
    first, second = (make_class(seed, students=60) for seed in range(2))
    model = reducta.learn(first.rename({"Final": "Y"}), outcome="Y")
    coded = with_outcome(second, "1", "0").rename({"Final": "Y"})
    with pytest.raises(ReductaError, match="`fail`"):
        model.update(coded)
    assert model.update(coded, fail=1).findings.failing_count == failing_count(first, second)


def test_marks_in_place_of_words_take_the_models_pass_mark():
    first, second = (make_class(seed, students=60) for seed in range(2))
    model = reducta.learn(with_outcome(first, "Fail", "Pass"), pass_mark=50)
    added = reopened(model).update(second).findings.failing_count - failing_count(first)
    assert added == (second["Final"].cast(float) < 50).sum()
