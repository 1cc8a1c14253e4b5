"""Gradebooks with more assessments than get weights of their own."""

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

import reducta
from reducta.rough.scorecard import risk_model

KEYS = ["Quiz6", "Quiz31", "Quiz54"]


def wide_class(seed, students, keys=KEYS):
    random = np.random.default_rng(seed)
    ability = random.normal(70, 5, students)
    marks = {f"Quiz{n}": random.normal(ability, 16).clip(0, 100).round() for n in range(1, 61)}
    final = random.normal(np.mean([marks[key] for key in keys], axis=0), 4).clip(0, 100).round()
    cells = {
        name: pl.Series(column).scatter(np.flatnonzero(random.random(students) < 0.04), None)
        for name, column in marks.items()
    }
    return pl.DataFrame({"Student": [f"S{n}" for n in range(students)], **cells, "Final": final})


@pytest.mark.parametrize("seed", range(3))
def test_screening_keeps_the_few_that_matter_and_ranks_as_well(seed, monkeypatch):
    past, later = wide_class(seed, 600), wide_class(seed + 10, 1500)
    screened = reducta.learn(past)
    monkeypatch.setattr(risk_model, "_MOST_FREE", 60)
    ours, theirs = (
        roc_auc_score(later["Final"] < 60, model.predict(later.drop("Final"))["risk"])
        for model in (screened, reducta.learn(past))
    )
    assert screened.key_assessments == KEYS
    assert ours > theirs - 0.01


def test_a_heavily_weighted_mark_is_not_screened_out():
    frame = wide_class(0, 600, ["Quiz31"]).rename({"Quiz31": "Midterm (60%)"})
    assert "Midterm" in reducta.learn(frame).key_assessments[0]


def test_each_point_of_a_long_timeline_can_give_the_earliest_sign():
    findings = reducta.learn(wide_class(1, 600, ["Quiz22"])).findings
    names = [name for name, _ in findings.validation.timeline]
    assert len(names) <= 20 and names[-1] == "Quiz60"
    first = next(name for name in names if int(name.removeprefix("Quiz")) >= 22)
    assert [sign.after for sign in findings.earliest] == [first]
