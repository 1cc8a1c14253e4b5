"""Lists from marks and activity, with a past term and without."""

from datetime import timedelta

import numpy as np
import polars as pl
import pytest
from terms import START, dated, moodle_log, term

import reducta
from reducta.files.source import Upload
from reducta.rough.scorecard.quality import auc
from reducta.views.export import export

LAST, LAST_LOG = term(1, size=300)
NOW, LOG = term(2)
FAILED = (NOW["Final"] < 60).to_numpy().astype(float)
CLASS, MARKED = NOW.select("Student ID", "Name"), NOW.drop("Quiz 3", "Final")


@pytest.fixture(scope="module")
def model():
    return reducta.learn(LAST, join=[LAST_LOG])


@pytest.fixture(params=["watch", "predict"])
def rank(request, model):
    return reducta.watch_list if request.param == "watch" else model.forecast


def flagged(forecast):
    return set(forecast.students.filter("at_risk")["id"])


def test_a_class_list_and_a_log_rank_the_class_in_its_second_week(rank):
    students = rank(CLASS, join=[LOG], as_of=14).to_frame()
    assert students["id"].equals(CLASS["Student ID"])
    assert auc(FAILED, -students["rank"].to_numpy()) > 0.8


@pytest.mark.parametrize("seed", range(3))
def test_events_after_the_day_asked_for_change_nothing(rank, seed):
    random = np.random.default_rng(seed)
    day = int(random.integers(5, 60))
    later = term(2, days=200, busyness=1 + seed)[1].filter(pl.col("day") > day)
    before = LOG.filter(pl.col("day") <= day)
    lists = [
        export(rank(MARKED, join=[dated(log)], as_of=START + timedelta(day)), ".json")
        for log in (before, LOG, pl.concat([later, before]))
    ]
    assert lists[0] == lists[1] == lists[2]


def test_submissions_after_the_day_asked_for_change_nothing(rank):
    long = MARKED.unpivot(index=CLASS.columns, variable_name="Assessment", value_name="Score")
    long = long.with_columns(
        Date=pl.col("Assessment").replace({"Quiz 1": "2026-09-20", "Quiz 2": "2026-10-20"})
    )
    first = rank(long, as_of="2026-10-01")
    assert [column.name for column in first.columns] == ["Quiz 1"]
    assert first.to_frame().equals(rank(MARKED.drop("Quiz 2")).to_frame())


def test_more_activity_or_a_better_mark_never_raises_a_risk_or_a_rank(rank):
    random = np.random.default_rng(0)
    for day in (7, 30, 56):
        before = rank(MARKED, join=[LOG], as_of=day).students
        for row in random.choice(len(NOW), 5).tolist():
            book, log = MARKED.clone(), LOG
            if row % 2:
                book[row, "Quiz 1"] = min(100, book[row, "Quiz 1"] + random.integers(1, 40))
            else:
                days = random.integers(0, day + 1, random.integers(1, 12))
                more = {"Student ID": book[row, "Student ID"], "day": days, "clicks": 2}
                log = pl.concat([LOG, pl.DataFrame(more)], how="vertical_relaxed")
            after = rank(book, join=[log], as_of=day).students
            assert (after[row, "risk"] or 0) <= (before[row, "risk"] or 0)
            assert after[row, "rank"] >= before[row, "rank"]


def test_a_holiday_counts_against_no_one():
    before = reducta.watch_list(MARKED, join=[LOG], as_of=27)
    keen = LOG.filter(pl.col("day").is_between(28, 41), pl.col("Student ID") == NOW[0, 0])
    paused = LOG.with_columns(day=pl.col("day") + 14 * (pl.col("day") > 27))
    for day in (30, 41):
        during = reducta.watch_list(MARKED, join=[pl.concat([paused, keen])], as_of=day)
        assert flagged(during) == flagged(before)
    after, without = (
        reducta.watch_list(MARKED, join=[log], as_of=day) for log, day in ((paused, 48), (LOG, 34))
    )
    assert after.students["rank"].equals(without.students["rank"])
    assert any("quiet from day 28 to day 41" in str(note) for note in after.notes)


def test_one_keen_student_ends_no_holiday_of_a_small_class():
    book = CLASS.head(12)
    visits = [(book[(3 * day + k) % 12, 0], day) for day in range(40) for k in range(3)]
    log = pl.DataFrame(visits, ["Student ID", "day"], orient="row")
    log = log.filter(~pl.col("day").is_between(20, 29) | (pl.col("Student ID") == book[0, 0]))
    working = reducta.watch_list(book, join=[log]).activity.working_days(39)
    assert working.tolist() == [*range(20), *range(30, 40)]


@pytest.mark.parametrize(("day", "enrolled"), [(17, 300), (18, 290), (20, 290)])
def test_a_day_in_mid_week_is_compared_with_the_same_day(day, enrolled):
    left = pl.Series("Withdrawal date", [18] * 10 + [None] * 290)
    model = reducta.learn(LAST.with_columns(left), join=[LAST_LOG])
    notes = " ".join(map(str, model.forecast(CLASS, join=[LOG], as_of=day).notes))
    assert f"{enrolled} earlier students who were still enrolled on day {day} " in notes


def test_a_log_that_ends_long_before_the_register_is_pointed_out():
    register = CLASS.with_columns(pl.lit("P").alias(day) for day in ("14 Sep 2026", "2 Nov 2026"))
    found = reducta.watch_list(register, join=[dated(LOG.filter(pl.col("day") <= 20))])
    assert "hardly anyone after 2026-10-04" in str(found.cautions[-1])


def test_blanks_for_one_in_twelve_on_a_day_of_term_are_work_not_handed_in(model):
    book = MARKED.drop("Quiz 2").with_columns(
        pl.when(pl.int_range(pl.len()) % 12 != 5).then("Quiz 1")
    )
    found = model.predict(book, join=[LOG], as_of=28)
    assert found.equals(model.predict(book, join=[LOG], as_of=28, blanks="missed"))


def test_risks_carry_over_to_a_busier_and_a_slacker_term(model):
    usual = model.predict(CLASS, join=[LOG], as_of=28)
    busier = model.predict(CLASS, join=[LOG.with_columns(pl.col("clicks") * 7)], as_of=28)
    slacker = model.predict(CLASS, join=[term(2, busyness=0.5)[1]], as_of=28)
    assert busier.drop("reason").equals(usual.drop("reason"))
    assert slacker["risk"].mean() == pytest.approx(usual["risk"].mean(), abs=0.04)


def test_every_count_can_be_redone_from_the_files():
    left = pl.Series([(None, 10, None, 40, None)[row % 5] for row in range(len(LAST))])
    model = reducta.learn(LAST.with_columns(left.alias("Withdrawal date")), join=[LAST_LOG])
    forecast = model.forecast(MARKED, join=[LOG], as_of=28)
    counts = (
        LAST_LOG.filter(pl.col("day") <= 28)
        .group_by("Student ID")
        .agg(
            **{
                "active days": pl.len(),
                "recent active days": (pl.col("day") > 14).sum(),
                "clicks": pl.col("clicks").sum(),
                "last": pl.col("day").max(),
            }
        )
    )
    known = LAST.filter(left.fill_null(99) > 28).join(counts, "Student ID", "left")
    amounts = pl.col("active days", "recent active days", "clicks").fill_null(0)
    known = known.with_columns(
        (amounts * 100 // amounts.quantile(0.5, "lower")).name.suffix(" (% of median)"),
        (28 - pl.col("last").fill_null(-1)).alias("days since last seen"),
        pl.mean_horizontal("Quiz 1", "Quiz 2").alias("average so far"),
    )
    assert 0 < len(forecast.rules) <= 8
    for rule in (finding.rule for finding in forecast.rules):
        met = known.filter(
            pl.col(it.attribute) < it.value if it.op == "<" else pl.col(it.attribute) >= it.value
            for it in rule.conditions
        )
        assert (rule.covered, rule.correct) == (len(met), (met["Final"] < 60).sum())


@pytest.mark.parametrize(
    ("header", "days"), [("Withdrawal date", [3, 50]), ("Withdrawn", ["2026-09-17", "2026-11-03"])]
)
def test_those_who_have_left_by_the_day_are_listed_apart(rank, header, days):
    book = MARKED.with_columns(pl.Series(header, days + [None] * (len(NOW) - 2)))
    ranks = rank(book, join=[dated(LOG)], as_of=28).students["rank"]
    assert ranks.is_null().arg_true().to_list() == [0]
    assert rank(book, join=[dated(LOG)]).students["rank"].null_count() == 2


def test_a_saved_model_predicts_the_same_and_an_update_adds_each_day(model):
    saved = reducta.load(Upload("model.json", model.to_bytes()))
    for book, day in ((CLASS, 9), (MARKED, 45)):
        lists = (export(it.forecast(book, join=[LOG], as_of=day), ".json") for it in (model, saved))
        assert next(lists) == next(lists)
    updated = model.update(NOW, join=[moodle_log(NOW, LOG)]).forecast(CLASS, join=[LOG], as_of=14)
    assert any("the 420 earlier students" in str(note) for note in updated.notes)


def test_without_its_log_a_model_goes_by_the_marks_and_says_so(model):
    forecast = model.forecast(MARKED)
    assert forecast.to_frame().equals(reducta.learn(LAST).predict(MARKED))
    assert any("Add this term's log" in str(caution) for caution in forecast.cautions)


def test_watch_flags_plain_signs_only_and_at_most_a_fifth():
    fine = CLASS.with_columns(**{"Quiz 1": 80, "Quiz 2": 75, "Quiz 3": 85})
    fine[0, "Quiz 3"], fine[1, "Quiz 1"], fine[1, "Quiz 2"] = None, 20, 30
    fine[2, "Quiz 1"], fine[2, "Quiz 2"], fine[2, "Quiz 3"] = 98, 80, 61
    students = reducta.watch(fine)
    assert students["at_risk"].arg_true().to_list() == [0, 1]
    assert students["reason"].head(3).to_list() == [
        "no mark for Quiz 3; averaging 51%; not listed if Quiz 3 is still to be marked",
        "averaging 45%",
        "marks fell from 98% to 61%",
    ]
    assert students["risk"].null_count() == len(NOW)
    assert reducta.watch(MARKED, pass_mark=90)["at_risk"].sum() == len(NOW) // 5


@pytest.mark.parametrize("named", [True, False])
def test_each_course_takes_its_own_part_of_the_joined_files(model, named):
    books = [book.with_columns(Course=pl.lit(it)) for book, it in ((LAST, "A"), (NOW, "B"))]
    logs = [log.with_columns(course=pl.lit(it)) for log, it in ((LAST_LOG, "A"), (LOG, "B"))]
    join = [pl.concat(logs)] if named else [LAST_LOG, LOG]
    models = reducta.learn_by(pl.concat(books), "Course", join=join)
    assert list(models["A"].rules) == list(model.rules)
    assert list(models["B"].rules) == list(reducta.learn(NOW, join=[LOG]).rules)


def test_watch_knows_which_way_a_gradebooks_own_counts_run():
    book = CLASS.with_columns(
        Absences=pl.int_range(pl.len()) % 3, Logins=pl.int_range(pl.len()) * 4 % 9 + 20
    )
    book[5, "Absences"], book[6, "Logins"] = 9, 2
    assert reducta.watch(book).filter("at_risk")["reason"].to_list() == [
        "Absences 9, against a class median of 1",
        "Logins 2, against a class median of 24",
    ]


def test_a_reason_gives_the_students_own_counts(model):
    log = LOG.filter(pl.col("Student ID") != NOW[0, 0])
    students = model.predict(CLASS, join=[log], as_of=28)
    assert students[0, "reason"] == "never seen in the log"
    listed = students.filter("at_risk")["reason"]
    assert listed.str.contains("against a class median|seen").all()


def test_a_further_sheets_marks_are_learned_from_though_they_follow_the_outcome():
    essays = LAST.select(
        "Name", Essay=pl.col("Quiz 1").reverse(), Income=pl.col("Quiz 2").reverse()
    )
    columns = reducta.learn(LAST, join=[essays]).findings.columns
    assert [column.name for column in columns] == ["Quiz 1", "Quiz 2", "Quiz 3", "Essay"]


@pytest.mark.parametrize("busy", [[24], [22, 23], [21, 25, 28]])
def test_nor_do_a_few_visits_between_quiet_days(busy):
    book = CLASS.head(12)
    counts = [2 * (day in busy) if 20 <= day < 30 else 4 for day in range(40)]
    visits = [(book[(4 * day + k) % 12, 0], day) for day in range(40) for k in range(counts[day])]
    log = pl.DataFrame(visits, ["Student ID", "day"], orient="row")
    working = reducta.watch_list(book, join=[log]).activity.working_days(39)
    assert working.tolist() == [*range(20), *range(30, 40)]
