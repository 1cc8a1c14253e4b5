"""Which classes a course takes as new, as corrected, or not at all."""

from itertools import combinations
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from classes import make_class
from commands import refused, run_json
from sklearn.metrics import roc_auc_score

import reducta
from reducta import ReductaError
from reducta.school.counting import sketch
from reducta.school.counting.bins import NO_CODE
from reducta.school.terms import Term, may_be_copy

CASES = Path(__file__).parents[1] / "cases" / "gradebooks"
FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture(scope="module")
def last_term():
    return reducta.learn(CASES / "last-term.csv")


def sizes(model):
    return [term.student_count for term in model.terms]


def corrected(frame, rows=1, column="Quiz2"):
    mark = pl.when(pl.int_range(pl.len()) < rows).then(pl.lit("7")).otherwise(column)
    return frame.with_columns(mark.alias(column))


def numbered(frame):
    return frame.with_columns(Student=pl.int_range(1, pl.len() + 1))


def test_a_corrected_class_replaces_itself(last_term):
    model = last_term.update(CASES / "last-term-corrected.csv")
    assert sizes(model) == [120]
    assert list(model.rules) == list(reducta.learn(CASES / "last-term-corrected.csv").rules)
    assert "replaced class 1" in str(model.findings.changes[0])


def test_a_class_that_rules_would_refuse_is_refused(last_term):
    with pytest.raises(ReductaError):
        reducta.learn(CASES / "update-final-zeros.csv")
    with pytest.raises(ReductaError):
        last_term.update(CASES / "update-final-zeros.csv")
    with pytest.raises(ReductaError, match="nobody failed"):
        reducta.learn(make_class(0)).update(make_class(1).with_columns(Final=80))


def test_unmarked_work_is_unknown(last_term):
    model = last_term.update(CASES / "update-half-marked.csv")
    patterns = model.terms[1].patterns
    unknown = patterns.counts @ (patterns.codes[:, : len(patterns.columns)] == NO_CODE)
    assert unknown.max() >= 40 and max(patterns.missed) < 15
    with pytest.raises(ReductaError, match="already learned"):
        model.update(CASES / "update-half-marked.csv")


def test_a_new_assessment_is_added_and_leaves_with_its_class(last_term):
    model = last_term.update(CASES / "update-new-column.csv")
    assert len(model.findings.columns) == len(last_term.findings.columns) + 1
    assert list(model.remove(2).rules) == list(last_term.rules)
    assert model.remove(2).to_bytes() == last_term.to_bytes()


@pytest.mark.parametrize("new", ["Quiz1", "Quiz3", "Quiz5"])
def test_a_new_assessment_is_as_if_the_earlier_class_were_excused(new):
    first, second = make_class(0), make_class(1)
    model = reducta.learn(first.drop(new)).update(second)
    whole = reducta.learn(pl.concat([first.with_columns(pl.lit("EX").alias(new)), second]))
    assert [column.name for column in model.findings.columns] == first.columns[1:-1]
    assert list(model.rules) == list(whole.rules)


@pytest.mark.parametrize("setting", [{"ignore": "Quiz5"}, {"until": "Quiz4"}])
def test_an_assessment_that_was_left_out_stays_out(setting):
    model = reducta.learn(make_class(0), method="dla", **setting)
    assert len(model.update(make_class(1)).update(make_class(2)).findings.columns) == 4


@pytest.mark.parametrize("method", ["validated", "dla"])
@pytest.mark.parametrize("ids", [numbered, pl.DataFrame.clone])
@pytest.mark.parametrize(
    "change",
    [
        lambda it: corrected(it).reverse(),
        lambda it: corrected(it, 5, "Final"),
        lambda it: it[4:],
        lambda it: pl.concat([make_class(9, students=3), it]),
    ],
)
def test_a_changed_copy_replaces_the_class(method, ids, change):
    first, other = make_class(0, quizzes=5), make_class(1, students=50)
    model = reducta.learn(ids(first), method=method).update(ids(other))
    assert sizes(model.update(ids(change(first)))) == [len(change(first)), 50]


def named(frame, seed=0):
    letters = np.random.default_rng(seed).choice(list("abcdefghik"), (len(frame), 8))
    return frame.with_columns(Name=pl.Series([f"Al {''.join(it).title()}" for it in letters]))


@pytest.mark.parametrize("method", ["validated", "dla"])
@pytest.mark.parametrize(
    "change",
    [
        lambda it: corrected(it).with_columns(Student=pl.int_range(900, 960)),
        lambda it: corrected(it).drop("Student"),
        lambda it: it.with_columns((pl.col("^Quiz.$").cast(int, strict=False) + 3).clip(0, 100)),
    ],
)
def test_other_ids_or_a_curve_make_no_new_class(method, change, tmp_path):
    first = named(make_class(0, students=60))
    reducta.learn(first, method=method).save(tmp_path / "a.json")
    assert sizes(reducta.load(tmp_path / "a.json").update(change(first))) == [60]


def test_different_classes_with_one_mark_each_are_no_copies():
    classes = (make_class(seed, students=100, quizzes=1, prefix=f"c{seed}") for seed in range(12))
    terms = [reducta.learn(it, method="dla").course.terms[0] for it in classes]
    assert not any(may_be_copy(*pair) for pair in combinations(terms, 2))


def test_a_class_of_three_is_known_by_its_names():
    few = named(make_class(1, students=3, quizzes=2))
    model = reducta.learn(make_class(0, quizzes=2)).update(few)
    assert sizes(model.update(corrected(few))) == [200, 3]
    again = named(make_class(2, students=3, quizzes=2))  # the same students sit it again
    assert sizes(model.update(again)) == [200, 3, 3]


@pytest.mark.parametrize(("old", "new"), [("validated", "dla"), ("dla", "validated")])
def test_a_version_1_model_may_be_learned_again_by_another_method(old, new, examples, tmp_path):
    path = tmp_path / "a.json"
    path.write_bytes((FIXTURES / f"model-v1-{old}.json").read_bytes())
    with pytest.raises(ReductaError, match="would be lost"):
        reducta.learn(make_class(0, students=145, quizzes=6), method=new).save(path)
    reducta.learn(examples / "webct.csv", method=new).save(path)
    assert reducta.load(path).findings.method == new


def test_sections_merged_replace_both_and_a_part_is_asked_about():
    first, second = make_class(0, students=60), make_class(1, students=40)
    model = reducta.learn(first, method="dla").update(second)
    assert sizes(model.update(pl.concat([first, second]))) == [100]
    with pytest.raises(ReductaError, match="`replace` to 1"):
        model.update(first[:25])
    assert sizes(model.update(first[:25], replace=1)) == [25, 40]
    assert sizes(model.update(corrected(first), replace=0)) == [60, 40, 60]


@pytest.mark.parametrize("ticks", [False, True])
def test_other_students_under_the_same_numbers_are_added(ticks):
    def term(seed):
        frame = make_class(seed, students=40).cast(int, strict=False).fill_null(0)
        if ticks:  # nearly all pass, and the sheet is in order of merit
            frame = frame.with_columns((pl.col("^Quiz.$") >= 55) * 100)
        return numbered(frame.sort(pl.sum_horizontal("^Quiz.$")))

    model = reducta.learn(term(0), method="dla")
    for seed in range(1, 15):
        model = model.update(term(seed))
    assert sizes(model) == [40] * 15


def test_a_large_class_is_known_by_a_sample(monkeypatch):
    monkeypatch.setattr(sketch, "SIZE", 60)
    first = make_class(0, students=1500)
    model = reducta.learn(first, method="dla")
    assert len(model.terms[0].sketch.keys) == 60
    assert sizes(model.update(corrected(first, 30)[20:].reverse())) == [1480]


def test_ids_have_one_key_as_numbers_and_as_text():
    keys = [sketch.Sketch.of(pl.Series(ids), {}).keys for ids in ([7, 120], ["120", "007"])]
    assert np.array_equal(*keys)


@pytest.mark.parametrize("method", ["validated", "dla"])
def test_a_class_in_a_version_1_model_is_replaced_too(method, examples):
    model = reducta.load(FIXTURES / f"model-v1-{method}.json")
    marks = pl.read_csv(examples / "webct.csv", infer_schema=False)
    assert sizes(model.update(corrected(marks)[:-2])) == [143]
    assert sizes(model.update(make_class(0, students=145, quizzes=6))) == [145, 145]


def test_and_so_is_one_of_its_several_classes():
    """The fixture has make_class(0, students=60) and make_class(1, students=40)."""
    model = reducta.load(FIXTURES / "model-v1-two-classes.json")
    first, second = make_class(0, students=60), corrected(make_class(1, students=40), 3)
    assert sizes(model.update(second)) == [60, 40]
    assert list(model.update(second).rules) == list(reducta.learn(pl.concat([first, second])).rules)
    assert sizes(model.update(make_class(2, students=40))) == [100, 40]


def as_version_1(first, second):
    model = reducta.learn(first, method="dla").update(second)
    digests = tuple(term.digests[0] for term in model.terms)
    merged = Term("old.json", model.fitted.patterns, digests)
    return reducta.Model.of(model.course.holding([merged], model.fitted))


def test_a_class_that_a_version_1_models_passes_and_fails_likely_hold_is_asked_about():
    first, second = (make_class(seed, students=40, quizzes=4) for seed in range(2))
    model = as_version_1(first, second)
    with pytest.raises(ReductaError, match="very like"):
        model.update(corrected(second))
    assert sizes(model.update(corrected(second), replace=1)) == [40, 40]
    assert sizes(model.update(corrected(second), replace=0)) == [80, 40]


@pytest.mark.parametrize(("students", "quizzes"), [(40, 3), (40, 6), (400, 3), (400, 6)])
def test_a_version_1_model_takes_a_new_class_unasked(students, quizzes):
    first, second, new = (make_class(seed, students=students, quizzes=quizzes) for seed in range(3))
    assert sizes(as_version_1(first, second).update(new)) == [2 * students, students]


def test_adding_a_class_does_not_learn_afresh(monkeypatch, tmp_path):
    reducta.learn(make_class(0).drop("Quiz5"), method="dla").save(tmp_path / "a.json")
    model = reducta.load(tmp_path / "a.json")
    monkeypatch.setattr(type(model.fitted), "induce", None)
    assert sizes(model.update(make_class(1))) == [200, 200]


def test_answers_are_remembered_until_they_do_not_fit(tmp_path):
    def term(seed):
        return make_class(seed).with_columns(Seat=pl.int_range(500, 700).cast(str) + "a")

    renamed = {"Quiz4": "Zed", "Final": "Y"}
    model = reducta.learn(term(0), method="dla", id="Seat")
    model.update(term(1).rename(renamed), match={"Quiz4": "Zed"}, outcome="Y").save(tmp_path / "a")
    model = reducta.load(tmp_path / "a")
    assert model.predict(term(2).rename(renamed).drop("Y"))["id"][0] == "500a"
    assert model.predict(term(2), id="Student")["id"][0] == "s2-0"
    assert model.predict(make_class(2))["id"][0] == "s2-0"
    assert sizes(model.update(term(2).rename(renamed)).update(make_class(3))) == [200] * 4


def test_an_outcome_in_words_may_follow_one_in_marks():
    second = make_class(1)
    failed = pl.col("Final").cast(int) < 60
    words = second.with_columns(Final=failed.replace_strict({True: "Resit", False: "Pass"}))
    model = reducta.learn(make_class(0), method="dla").update(words, fail="Resit")
    assert model.terms[1].failing_count == second.filter(failed).height


def test_a_column_that_stood_after_the_outcome_is_not_new_later():
    first, second = (make_class(seed).with_columns(Project="Quiz1") for seed in range(2))
    first, second = (it.with_columns(pl.col("Project").reverse()) for it in (first, second))
    assert len(reducta.learn(first).update(second).findings.columns) == 5


def test_several_terms_are_learned_at_once_and_tested_on_the_latest(tmp_path):
    terms = [
        make_class(0).drop("Quiz1"),
        make_class(1).rename({"Quiz2": "Lab"}),
        make_class(2).insert_column(1, make_class(3)["Quiz1"].alias("Essay")),
    ]
    paths = [tmp_path / f"{number}.csv" for number in range(3)]
    for frame, path in zip(terms, paths, strict=True):
        frame.write_csv(path)
    found = run_json("rules", *paths, "--ignore", "Essay", "--save", tmp_path / "a.json")
    assert sorted(found["assessments"]) == ["Lab", *(f"Quiz{it}" for it in range(1, 6))]
    assert sizes(reducta.load(tmp_path / "a.json")) == [200] * 3
    risk = reducta.learn(terms[:2]).predict(terms[2].drop("Essay"))["rank"]
    auc = roc_auc_score(terms[2]["Final"].cast(int) < 60, -risk)
    assert found["validation"]["latest"]["auc"] == pytest.approx(auc, abs=0.02)
    assert "would be lost" in refused("rules", *paths, "--out", paths[1])


def test_renamed_assessments_of_several_terms_are_paired(tmp_path):
    terms = [make_class(0), make_class(1).rename({"Quiz2": "Q 2", "Quiz3": "Lab"}), make_class(2)]
    paths = [tmp_path / f"{number}.csv" for number in range(3)]
    for frame, path in zip(terms, paths, strict=True):
        frame.write_csv(path)
    found = run_json("rules", *paths)
    assert len(found["assessments"]) == 6 and "Quiz3=Lab" in str(found["notes"])
    whole = run_json("rules", *paths, "--match", "Quiz3=Lab")
    assert whole["assessments"] == terms[0].columns[1:-1]
    assert "no column “Lob”" in refused("rules", *paths, "--match", "Quiz3=Lob")
    assert "only one" in refused("rules", paths[0], "--match", "Quiz3=Lab")


def test_each_of_several_terms_has_its_own_joined_files():
    terms = [make_class(seed, students=60) for seed in range(2)]
    books, labs = [it.drop("Quiz5") for it in terms], [it["Student", "Quiz5"] for it in terms]
    assert list(reducta.learn(books, join=labs).rules) == list(reducta.learn(terms).rules)
    with pytest.raises(ReductaError, match="same number of files"):
        reducta.learn(books, join=labs[:1])


def test_a_latest_term_that_the_earlier_ones_do_not_foretell_is_a_caution():
    latest = make_class(1, students=100).with_columns(pl.col("Final").reverse())
    findings = reducta.learn([make_class(0, students=600), latest]).findings
    assert "may have changed" in str(findings.cautions[0])
