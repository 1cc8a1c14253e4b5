"""Entering classmates' marks moves nobody's risk."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from classes import make_class

import reducta
from reducta.school.forecast import make_forecast
from reducta.school.reading import read_gradebook
from reducta.settings import Options

STUDENTS = 60


@pytest.fixture(scope="module")
def model():
    return reducta.learn(make_class(0, students=300))


def entered(frame, rows, gap):
    """The sheet with only some students' Quiz5 entered."""
    marked = pl.int_range(pl.len()).is_in(rows.tolist())
    return frame.with_columns(pl.when(marked).then("Quiz5").otherwise(pl.lit(gap)))


def check_each_step(model, seed, gap, shuffled, counts, **settings):
    """A student has one risk until their own paper is marked, and one from then on."""
    frame = make_class(seed, students=STUDENTS).drop("Final")
    frame = frame.with_columns(pl.col("Quiz5").replace("", "35"), pl.col("Quiz4").replace("", "45"))
    order = np.random.default_rng(seed).permutation(STUDENTS) if shuffled else np.arange(STUDENTS)
    before, after = (model.predict(it)["risk"].to_numpy() for it in (frame.drop("Quiz5"), frame))
    for count in counts:
        risk = model.predict(entered(frame, order[:count], gap), **settings)["risk"].to_numpy()
        assert (risk == np.where(np.isin(range(STUDENTS), order[:count]), after, before)).all()


@pytest.mark.parametrize("gap", ["", "0", "Needs Grading"])
@pytest.mark.parametrize("seed", range(1, 4))
def test_marking_down_the_sheet(model, seed, gap):
    check_each_step(model, seed, gap, False, (1, 2, 7, 30, 50, STUDENTS - 3))


@pytest.mark.parametrize(("gap", "most"), [("", 48), ("0", 49), ("Needs Grading", 59)])
@pytest.mark.parametrize("seed", range(1, 4))
def test_marking_in_any_order(model, seed, gap, most):
    check_each_step(model, seed, gap, True, (1, 3, 20, most))


@pytest.mark.parametrize("seed", range(1, 4))
def test_to_the_last_paper_once_the_teacher_says_so(model, seed):
    check_each_step(model, seed, "", True, (1, 30, 50, 57, 59), blanks="unmarked")


@pytest.mark.parametrize("gap", ["", "0"])
@pytest.mark.parametrize("seed", range(1, 4))
def test_missed_work_counts_once_marking_down_the_sheet_has_passed_it(model, seed, gap):
    frame = make_class(seed, students=STUDENTS).drop("Final")
    row, given = pl.int_range(pl.len()), pl.col("Quiz5").replace("", "35")
    frame = frame.with_columns(Quiz5=pl.when(row == 4).then(pl.lit("")).otherwise(given))
    after = model.predict(frame)["risk"]
    for count in (10, 25, 40, 55):
        forecast = model.forecast(entered(frame, np.arange(count), gap))
        assert forecast.marks["Quiz5"][4] == -np.inf
        assert forecast.students["risk"][:count].equals(after[:count])


def test_a_few_blanks_too_many_are_missed_once_the_next_assessment_is_marked():
    def sheet(seed):
        return make_class(seed, students=200).with_columns(pl.all().replace("", "40"))

    some = pl.when(pl.int_range(pl.len()) % 14 == 5).then(pl.lit("")).otherwise("Quiz4")
    model, frame = reducta.learn(sheet(0)), sheet(1).drop("Final").with_columns(Quiz4=some)
    assert model.forecast(frame.drop("Quiz5")).marks["Quiz4"].is_nan().sum() == 14
    assert (model.forecast(frame).marks["Quiz4"] == -np.inf).sum() == 14


def test_the_teacher_may_say_that_the_work_was_missed(model):
    frame = entered(make_class(1, students=STUDENTS).drop("Final"), np.arange(20), "")
    forecast = model.forecast(frame, blanks="missed")
    assert (forecast.marks["Quiz5"][20:] == -np.inf).all()
    assert forecast.students["risk"].sum() > model.predict(frame)["risk"].sum()


def test_zeros_that_are_usual_are_marks():
    def hard(seed):
        frame = make_class(seed)
        low = pl.col("Quiz5").cast(int, strict=False) < 65
        return frame.with_columns(pl.when(low).then(pl.lit("0")).otherwise("Quiz5").alias("Quiz5"))

    marks = reducta.learn(hard(0)).forecast(hard(1)).marks["Quiz5"]
    assert (marks == 0).sum() == (hard(1)["Quiz5"] == "0").sum() > 50


def test_students_who_have_stopped_may_be_listed_together(model):
    frame = make_class(1).drop("Final")
    rows = [(f"gone{count}", *["50"] * count, *[""] * (5 - count)) for count in (4, 3, 2, 1)]
    gone = pl.DataFrame(rows, frame.schema, orient="row")
    marks = model.forecast(pl.concat([frame, gone])).marks.tail(4)
    assert (marks.to_numpy() == -np.inf).sum(axis=1).tolist() == [1, 2, 3, 4]


@pytest.mark.parametrize("seed", range(1, 4))
def test_rows_that_are_no_students_move_nobodys_risk(model, seed):
    frame = entered(make_class(seed, students=STUDENTS), np.arange(STUDENTS - 3), "")
    others = make_class(9, students=12).with_columns(Quiz4=pl.lit(""), Quiz5=pl.lit("50"))
    book = read_gradebook(pl.concat([frame, others]), Options())
    book = replace(book, apart=pl.Series([None] * STUDENTS + ["left", "staff"] * 6))
    limits = {"level": None, "top": None, "blanks": None}
    forecast = make_forecast(model.stages, model.course.outcome, book, {}, True, **limits)
    columns = ["id", "rank", "risk", "at_risk"]
    assert forecast.students[columns][:STUDENTS].equals(model.predict(frame)[columns])
    last = forecast.students.row(-1, named=True)
    assert last["risk"] is None and "staff" in str(forecast.advice[last["advice"]].reason)


@pytest.fixture(params=["predict", "watch"])
def rank(request, model):
    return model.predict if request.param == "predict" else reducta.watch


@pytest.mark.parametrize("limit", [{}, {"top": 8}])
@pytest.mark.parametrize("seed", range(1, 4))
def test_a_student_who_is_listed_for_one_blank_is_told_so(rank, seed, limit):
    frame = make_class(seed, students=STUDENTS).drop("Final")
    found, otherwise = rank(frame, **limit), rank(frame, blanks="unmarked", **limit)
    told = found["reason"].str.ends_with("not listed if Quiz5 is still to be marked")
    assert told.equals(found["at_risk"] & ~otherwise["at_risk"] & (frame["Quiz5"] == ""))
    assert not rank(frame, blanks="missed")["reason"].str.contains("to be marked").any()


@pytest.mark.parametrize("gap", ["", "0"])
def test_a_kept_course_asks_about_the_last_papers_of_what_was_being_marked(rank, gap, tmp_path):
    frame = make_class(1, students=STUDENTS).drop("Final")
    frame = frame.with_columns(pl.col("Quiz5").replace("", "35"))
    weakest = frame["Quiz4"].cast(int, strict=False).fill_null(99).arg_sort().to_numpy()
    half, nearly = (entered(frame, weakest[count:], gap) for count in (30, 2))
    kept = {"course": tmp_path / "a.reducta"}
    before = rank(half, as_of="2026-10-05", **kept)
    with pytest.raises(reducta.ReductaError, match="still being marked on 2026-10-05") as error:
        rank(nearly, as_of="2026-10-12", **kept)
    assert error.value.setting == "blanks"
    after = rank(nearly, as_of="2026-10-12", blanks="unmarked", **kept)
    assert after["risk"][weakest[:2]].equals(before["risk"][weakest[:2]])
    assert not after["reason"].str.contains("no mark for Quiz5").any()
    missed = rank(nearly, as_of="2026-10-19", blanks="missed", **kept)
    assert rank(nearly, as_of="2026-10-26", **kept)["at_risk"].equals(missed["at_risk"])


@pytest.mark.parametrize("header", ["Quiz5 - Submission Time", "Quiz5 提交时间", None])
def test_work_with_a_time_of_submission_is_unmarked_to_the_last_paper(rank, header):
    frame = make_class(2, students=STUDENTS).drop("Final")
    missed = frame["Quiz5"] == ""
    waiting = int((~missed).arg_true()[20])
    expected, time = frame.clone(), pl.lit("2026-10-05 09:30")
    expected[waiting, "Quiz5"] = "Needs Grading"
    if header:
        sheet = frame.with_columns(pl.when(~missed).then(time).alias(header))
        sheet[waiting, "Quiz5"] = ""
    else:
        rows = expected.unpivot(index="Student", variable_name="Assessment", value_name="Mark")
        sheet = rows.filter(pl.col("Mark") != "").with_columns(
            pl.col("Mark").cast(int, strict=False), time.alias("Submitted at")
        )
    assert missed.any() and rank(sheet).sort("id")["reason"].equals(
        rank(expected).sort("id")["reason"]
    )


@pytest.mark.parametrize("never", ["0", "0000-00-00 00:00:00", "1970-01-01 08:00", "2026-10-05"])
def test_a_deadline_or_a_placeholder_is_no_time_of_submission(rank, never):
    frame = make_class(2, students=STUDENTS).drop("Final")
    dates = pl.when(pl.col("Quiz5") == "").then(pl.lit(never)).otherwise(pl.lit("2026-10-05"))
    sheet = frame.with_columns(dates.alias("Quiz5 submission date"))
    assert rank(sheet)["reason"].equals(rank(frame)["reason"])


@pytest.mark.parametrize("by", [pl.col("Quiz2"), pl.sum_horizontal("^Quiz.$")])
@pytest.mark.parametrize("descending", [False, True])
def test_sorting_by_marks_gathers_missed_work_and_moves_no_risk(model, by, descending):
    frame = make_class(4, students=STUDENTS)["Student", "Quiz1", "Quiz2"]
    frame = frame.with_columns(pl.col("^Quiz.$").cast(int, strict=False))
    frame = frame.with_columns(pl.when(pl.int_range(pl.len()) % 20 != 7).then("Quiz2"))
    found = model.predict(frame.sort(by, descending=descending)).sort("id")
    assert found["risk"].equals(model.predict(frame).sort("id")["risk"])
    assert found["reason"].str.contains("no mark for Quiz2").sum() >= 3


def test_a_streamed_class_is_added_without_its_few_unmarked_papers(monkeypatch):
    from reducta.school.reading import open as opening

    model, frame = reducta.learn(make_class(0), method="dla"), make_class(1, students=2_000)
    frame = entered(frame, np.r_[:900, 912:2_000], "")
    whole = model.update(frame)
    monkeypatch.setattr(opening, "STREAM_CELLS", 0)
    streamed = model.update(frame.lazy())
    assert streamed.stages.gaps == whole.stages.gaps
    assert whole.stages.gaps.known[-1] < 2_200 - 10
