"""Numbers on the scale of marks that are none: left out, asked about, or marks after all."""

import io
import sys

import numpy as np
import pytest
from commands import run
from serving import Tab, running
from sheets import as_csv, names, read, reasons, refusal

import reducta
from reducta.cli import call

QUIZZES = ["Quiz 1", "Quiz 2", "Quiz 3", "Quiz 4"]
TOPICS = ["Fractions", "Optics", "Recursion", "Poetry"]
ITEMS = [f"Quiz: {topic} (Percentage)" for topic in TOPICS]


def between(headers, name, noise=0.7, gaps=0.0, at=2):
    """A class with one more column amid its marks. With a `noise` of 0.7 it is like them."""
    random = np.random.default_rng(0)
    ability = random.normal(size=150)

    def column(header, noise=0.7, gaps=0.0):
        marks = 73 + 14 * (ability + random.normal(0, noise, 150)) / np.hypot(1, noise)
        return [header, *("" if random.random() < gaps else round(min(it, 100)) for it in marks)]

    columns = [column(header, gaps=gaps) for header in headers]
    columns.insert(at, column(name, noise))
    ids = ["id", *(f"S{n}" for n in range(150))]
    return [list(row) for row in zip(ids, *columns, column("Final"), strict=True)]


@pytest.mark.parametrize(
    "name", ["Deprivation index", "Wellbeing score", "Entrance score", "高考成绩"]
)
@pytest.mark.parametrize(
    ("headers", "noise", "at"), [(QUIZZES, 0.7, 0), (QUIZZES, 1.8, 2), (TOPICS, 1.8, 2)]
)
def test_a_measure_of_background_is_left_out_if_it_stands_or_moves_apart(headers, name, noise, at):
    book = read(between(headers, name, noise, at=at))
    assert (names(book), reasons(book)[name]) == (headers, "unlike")


@pytest.mark.parametrize("at", [0, 2, 4])
@pytest.mark.parametrize("headers", [QUIZZES, TOPICS, ITEMS])
@pytest.mark.parametrize("name", ["Mental health", "Refractive index", "Income", "心理健康"])
def test_a_mark_among_its_siblings_is_not_asked_about(headers, name, at):
    assert name in names(read(between(headers, name, gaps=0.08, at=at)))


def test_a_score_among_scores_is_a_subjects():
    assert "Health score" in names(read(between([f"{it} score" for it in TOPICS], "Health score")))


@pytest.mark.parametrize(
    "rows",
    [
        between(TOPICS, "Poverty index"),
        between(TOPICS, "Wellbeing", noise=1.8),
        between(QUIZZES, "Bienestar", noise=2.2),
        between(TOPICS, "Bienestar", noise=2.2, gaps=0.08),
        between(ITEMS, "Bienestar", noise=2.2),
    ],
)
def test_a_column_that_may_be_either_is_a_question(rows):
    name = rows[0][3]
    (question,) = refusal(rows).questions
    assert (question.setting, question.proposal) == ("ignore", [name])
    assert name not in names(read(rows, ignore=name)) and name in names(read(rows, use=name))


def test_the_question_comes_with_the_others():
    rows = between(QUIZZES, "Wellbeing", noise=1.8)
    rows[5][1] = "7o"
    assert {it.setting for it in refusal(rows).questions} == {"ignore", "means"}


@pytest.mark.parametrize(
    ("typed", "used"), [("y", True), ("是", True), ("", False), ("what\nno", False)]
)
def test_a_terminal_takes_either_answer(typed, used, tmp_path, monkeypatch):
    file = tmp_path / "class.csv"
    file.write_bytes(as_csv(between(QUIZZES, "Wellbeing", noise=1.8)).data)
    monkeypatch.setattr(sys, "stdin", io.StringIO(f"{typed}\n"))
    monkeypatch.setattr(call, "_interactive", lambda: True)
    assert ('"Quiz 2", "Wellbeing"' in run("rules", file, "--method", "dla", "--json")) == used


def test_a_model_does_without_a_new_column_in_doubt():
    rows = between(QUIZZES, "Wellbeing", noise=1.8)
    plain = [[*row[:3], *row[4:]] for row in rows]
    model = reducta.learn(as_csv(plain))
    assert model.predict(as_csv(rows)).equals(model.predict(as_csv(plain)))


def test_the_answer_is_proposed_on_the_page_and_kept_with_the_course(tmp_path):
    file = tmp_path / "class.csv"
    file.write_bytes(as_csv(between(QUIZZES, "Wellbeing", noise=1.8)).data)
    with running() as address, Tab(address) as tab:
        assert "a mark for this course" in tab.upload("learn", file.read_bytes()).text
        assert "used as asked" in tab.adjust("learn", {"role:Wellbeing": "use"}).text
    course = "--course", tmp_path / "course.reducta"
    run("watch", file, *course, "--use", "Wellbeing", "--as-of", "2026-10-01")
    assert "before: --use" in run("watch", file, *course, "--as-of", "2026-10-08")
