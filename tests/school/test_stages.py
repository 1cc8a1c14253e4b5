"""The part of a model that predicts, and is safe to share."""

import json
from dataclasses import replace
from pathlib import Path

import polars as pl
import pytest
from classes import make_class

import reducta
from reducta.files.source import Upload
from reducta.school.gradebook import Column
from reducta.school.reading import read_gradebook
from reducta.school.stages import plan_stages
from reducta.settings import Options

FIXTURES = Path(__file__).parent.parent / "fixtures"
METHODS = ["validated", "dla", "wzy"]


def alone(data):
    return reducta.load(Upload("course.json", data))


@pytest.mark.parametrize("method", METHODS)
def test_the_file_predicts_as_the_whole_model_does(method):
    model = reducta.learn(make_class(0, excused=0.03), method=method)
    shared, later = alone(model.to_bytes()), make_class(1, excused=0.05)
    assert shared.stages.fitted is None
    for unmarked in ([], ["Quiz4", "Quiz5"], ["Quiz1"], ["Quiz2", "Quiz5"]):
        sheet = later.drop(unmarked)
        assert shared.predict(sheet).equals(model.predict(sheet))
        assert shared.forecast(sheet).quality == model.forecast(sheet).quality
    assert shared.findings.validation == model.findings.validation


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("quizzes", [6, 14])
def test_the_file_does_not_grow_and_has_no_rule_about_a_few(method, quizzes):
    small, large = (
        reducta.learn(make_class(0, students, quizzes), method=method).to_bytes()
        for students in (200, 4000)
    )
    assert len(large) < 2 * len(small)
    stages = json.loads(small)["stages"] + json.loads(large)["stages"]
    assert min(rule["covered"] for stage in stages for rule in stage["rules"]) >= 5


def test_a_rare_label_stays_out_of_the_file():
    modes = pl.Series("Mode", ["Zebedee's own", *["online", "campus"] * 99, "online"])
    model = reducta.learn(make_class(0).insert_column(1, modes), use="Mode")
    assert "Zebedee's own" in model.findings.columns[0].labels
    assert b"Zebedee" not in model.to_bytes()


@pytest.mark.parametrize("method", METHODS)
def test_version_2_opens_whole(method, examples):
    model = reducta.load(FIXTURES / f"model-v2-{method}.json")
    assert (model.findings.student_count, model.findings.failing_count) == (145, 16)
    fresh = reducta.learn(examples / "webct.csv", method=method)
    assert model.key_assessments == fresh.key_assessments
    for quizzes in (4, 6):
        later = make_class(0, quizzes=quizzes)
        assert model.predict(later).equals(fresh.predict(later))


def test_stages_are_fitted_only_when_needed():
    model = reducta.learn(make_class(0))
    model.predict(make_class(1, quizzes=3))
    # The stage before says who is on the list only for a blank in the last quiz.
    assert set(model.stages.stages) == {(0, 1), (0, 1, 2)}


def test_a_long_term_has_few_stages_and_each_early_one():
    plan = plan_stages([Column(f"Quiz {number}") for number in range(280)])
    assert len(plan) < 40
    assert [len(places) for places in plan[:16]] == list(range(1, 17)) and len(plan[-1]) == 280


def test_series_that_run_side_by_side_have_their_stages():
    names = ["Lab 1", "Lab 2", "Lab 3", "Quiz 1", "Quiz 2", "Quiz 3"]
    first, later = (make_class(seed, quizzes=6) for seed in (0, 1))
    first.columns = later.columns = ["Student", *names, "Final"]
    due = "Lab 3", "Quiz 3"
    expected = reducta.learn(first.drop(due)).predict(later.drop(due))
    assert reducta.learn(first).predict(later.drop(due)).equals(expected)


def test_an_unknown_mark_is_like_the_students_others():
    model, later = reducta.learn(make_class(0)), make_class(1).drop("Final")
    rows = [("a", "40", "40", "40", "EX", "40"), ("b", *["40"] * 5)]
    frame = model.predict(pl.concat([later, pl.DataFrame(rows, later.schema, orient="row")]))
    excused, marked = frame.tail(2).to_dicts()
    assert excused["risk"] == marked["risk"]
    assert "Quiz4" in marked["reason"] and "Quiz4" not in excused["reason"]


def test_weights_weigh_the_average():
    frame, weights = make_class(0), [1, 1, 1, 1, 6]
    book = read_gradebook(frame, Options())
    columns = (replace(it, weight=weight) for it, weight in zip(book.columns, weights, strict=True))
    model = alone(reducta.learn(replace(book, columns=tuple(columns))).to_bytes())
    marks = frame.drop("Student", "Final").cast(int, strict=False).fill_null(0).to_numpy()
    average = marks @ weights / 10
    assert model.forecast(frame).students["average"].to_list() == pytest.approx(average)
    cuts = {r.conditions[0].value: r.covered for r in model.rules if "average" in str(r)}
    assert cuts and cuts == {cut: (average < cut).sum() for cut in cuts}
