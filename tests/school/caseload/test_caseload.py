"""One list across courses, recounted from the files."""

import csv
import io
import json
import shutil
import zipfile
from collections import Counter
from datetime import date, timedelta
from pathlib import Path

import polars as pl
import pytest
from commands import refused, run

import reducta
from reducta.files.source import Upload
from reducta.views.anonymous import anonymized
from reducta.views.export import ENDINGS, export

CASES = Path(__file__).parents[2] / "cases" / "gradebooks"
LONG, NOW, WIDE = (CASES / f"counsellor-{it}.csv" for it in ("long", "long-now", "wide"))
BY = "课程名称"


def rows_of(path):
    with path.open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def students(*arguments):
    return {it["id"]: it for it in json.loads(run(*arguments, "--json"))["students"]}


def recount(path, failing):
    courses, credits = Counter(), Counter()
    for row in rows_of(path):
        courses[row["学号"]] += failing(row)
        credits[row["学号"]] += failing(row) * int(row["学分"])
    return {id: (courses[id], credits[id]) for id in courses}


OWED = recount(LONG, lambda row: int(row["总评成绩"]) < 60)


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    reducta.learn_by(LONG, BY).save(folder)
    return folder


def test_a_long_transcript():
    found = students("watch", LONG, "--by", BY)
    assert {id: (it["failed_courses"], it["failed_credits"]) for id, it in found.items()} == OWED
    assert all(it["at_risk"] == (OWED[id][0] > 0) for id, it in found.items())
    assert all(len(it["courses"]) == 8 for it in found.values())
    credits = [it["failed_credits"] for it in found.values()]
    assert credits == sorted(credits, reverse=True)
    assert reducta.watch(LONG, by=BY)["id"].to_list() == list(OWED)


@pytest.mark.parametrize("by", ["course", BY, "班级"])
def test_a_wide_transcript(by):
    failed = {
        row["学号"]: sum(int(mark) < 60 for mark in list(row.values())[3:]) for row in rows_of(WIDE)
    }
    found = students("watch", WIDE, "--by", by)
    assert {id: it["failed_courses"] for id, it in found.items()} == failed
    assert {it["failed_credits"] for it in found.values()} == {None}


def test_a_term_in_progress_by_plain_signs():
    found = students("watch", NOW, "--by", BY)
    counted = {id: (it["at_risk_courses"], it["at_risk_credits"]) for id, it in found.items()}
    assert counted == recount(NOW, lambda row: int(row["平时成绩"]) < 60)
    assert not any(it["failed_courses"] for it in found.values())


def test_each_risk_is_the_one_that_the_courses_own_model_gives(models):
    found = students("predict", models, NOW, "--by", BY)
    for (course,), rows in pl.read_csv(NOW).partition_by(BY, as_dict=True).items():
        alone = reducta.load(models / f"{course}.json").predict(rows)
        for id, risk, at_risk in alone["id", "risk", "at_risk"].rows():
            [entry] = [it for it in found[id]["courses"] if it["course"] == course]
            assert (entry["risk"], entry["at_risk"]) == (pytest.approx(risk), at_risk)


def test_a_course_without_a_model_or_with_a_damaged_one_hides_nothing(models, tmp_path):
    folder = shutil.copytree(models, tmp_path / "models")
    (folder / "大学物理.json").unlink()
    (folder / "线性代数.json").write_text("{}")
    found = reducta.caseload(NOW, folder, by=BY)
    assert list(found.errors) == ["线性代数"]
    assert "大学物理 has no model" in " ".join(map(str, found.cautions))
    plain = found.courses.filter(pl.col("course").is_in(["大学物理", "线性代数"]))
    assert plain["at_risk"].any()
    assert (plain["at_risk"] == (plain["average"] < 60)).all()
    assert found.courses["risk"].count() == 6 * 200


def test_a_course_with_odd_cells_or_its_own_scale_disturbs_no_other():
    now, mark, course = pl.read_csv(NOW), pl.col("平时成绩"), pl.col(BY)
    halved = pl.when(course == "体育").then(mark * 0.3).otherwise(mark).cast(pl.String)
    odd = (course == "大学英语") & (pl.col("学号") == 2033000)
    messy = now.with_columns(平时成绩=pl.when(odd).then(pl.lit("zq")).otherwise(halved))
    found = reducta.caseload(messy)
    assert list(found.errors) == ["大学英语"]
    others = pl.col("course") != "大学英语"
    expected = reducta.caseload(now).courses.filter(others)["at_risk"]
    assert found.courses.filter(others)["at_risk"].equals(expected)


def test_a_table_of_submissions():
    long = pl.read_csv(LONG).filter(pl.col("学号") < 2033030).drop("总评成绩")
    rows = long.unpivot(
        ["平时成绩", "期末成绩"],
        index=["学号", BY, "学分"],
        variable_name="考核名称",
        value_name="得分",
    )
    found = reducta.caseload(rows, by=BY).to_frame()
    assert (
        found["failed_credits"].to_list() == reducta.watch(long, by=BY)["failed_credits"].to_list()
    )
    assert found["failed_credits"].sum() == long.filter(pl.col("期末成绩") < 60)["学分"].sum()


def test_the_colleges_own_levels():
    levels = "--warning", "红色=15学分或5门", "--warning", "Yellow=more than 7 credits"
    for id, it in students("watch", LONG, "--by", BY, *levels).items():
        courses, credits = OWED[id]
        level = "红色" if credits >= 15 or courses >= 5 else "Yellow" if credits > 7 else None
        assert (it["warning"], it["at_risk"]) == (level, bool(level))
    assert "unit" in refused("watch", LONG, "--by", BY, "--warning", "Red=10")
    assert "no" in refused("watch", WIDE, "--by", BY, "--warning", "Red=10 credits")
    assert "--by" in refused("watch", WIDE, "--warning", "Red=2 courses")


def test_a_joined_log_goes_to_its_own_courses():
    now = pl.read_csv(NOW).filter(pl.col("学号") < 2033020, pl.col(BY).is_in(["体育", "大学英语"]))
    days = pl.DataFrame({"时间": [date(2026, 9, 1) + timedelta(it) for it in range(0, 30, 2)]})
    log = (
        now["学号", BY]
        .filter((pl.col("学号") != 2033003) | (pl.col(BY) != "体育"))
        .join(days, how="cross")
    )
    apart = [
        Upload(f"logs_{course}_1005.csv", rows.drop(BY).write_csv().encode())
        for (course,), rows in log.group_by(BY)
    ]
    for files in ([log], apart):
        found = reducta.watch(now, by=BY, join=files).filter("at_risk")["id", "reason"]
        assert found.rows() == [("2033003", "at risk in 体育 (never seen in the log)")]
    assert "every course" in str(reducta.caseload(now, by=BY, join=[log.drop(BY)]).cautions[0])


def test_it_is_kept_from_week_to_week_with_its_levels_and_notes(tmp_path):
    kept, later = tmp_path / "caseload.reducta", tmp_path / "later.csv"
    resat, worse = "2033000,学生0,1班,高等数学,5,,,60\n", "2033003,学生3,4班,化学,2,,,10\n"
    later.write_text(
        LONG.read_text("utf-8") + resat + worse + "2033001,学生1,2班,化学,2,,,10\n", "utf-8"
    )
    run(
        "watch",
        LONG,
        "--by",
        BY,
        "--course",
        kept,
        "--as-of",
        "2026-09-01",
        "--warning",
        "A=1 course",
    )
    run("note", kept, "2033001", "--status", "dismissed")
    run("note", kept, "2033002", "--status", "dismissed")
    found = students("watch", later, "--course", kept, "--as-of", "2026-09-08")
    assert [found[id]["change"] for id in ("2033000", "2033003")] == ["cleared", "new"]
    assert [found[id]["at_risk"] for id in ("2033001", "2033002")] == [True, False]
    assert found["2033003"]["warning"] == "A"
    assert Counter(it["change"] for it in found.values())["same"] >= 196
    assert "化学" in run("list", kept, "--all")


def text_of(data):
    if not data.startswith(b"PK"):
        return data.decode()
    with zipfile.ZipFile(io.BytesIO(data)) as book:
        return "".join(book.read(name).decode() for name in book.namelist())


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("lang", ["en", "zh"])
def test_every_file_has_the_students_and_an_anonymous_one_has_none(ending, lang):
    thesis = {"学号": 2033000, "姓名": "学生0", BY: "Thesis of Quill", "总评成绩": "40"}
    odd = {"学号": 2033001, "姓名": "学生1", BY: "化学", "总评成绩": "ask Quill"}
    table = pl.read_csv(LONG, schema_overrides={"总评成绩": pl.String}).head(160)
    table = pl.concat([table, pl.DataFrame([thesis, odd])], how="diagonal")
    found = reducta.caseload(table.with_columns(姓名="Zed" + pl.col("姓名")))
    secrets = "20330", "Zed", "Quill", "1班"
    assert all(it in text_of(export(found, ending, lang)) for it in secrets)
    shared = text_of(export(anonymized(found, lang), ending, lang))
    assert "高等数学" in shared
    assert [it for it in secrets if it in shared] == []


def test_an_anonymous_copy_does_not_tell_the_order_of_the_file():
    table = pl.read_csv(NOW)
    first, second = (
        export(anonymized(reducta.caseload(it)), ".json") for it in (table, table.reverse())
    )
    assert first == second


def test_a_file_can_be_written_again_and_split_by_class(tmp_path):
    for ending in ENDINGS * 2:
        run("watch", WIDE, "--by", BY, "--out", tmp_path / f"list{ending}")
    run("watch", LONG, "--by", BY, "--split", "section", "--out", tmp_path / "part.json")
    part = json.loads((tmp_path / "part-2班.json").read_text("utf-8"))["students"]
    assert {it["section"] for it in part} == {"2班"}
    assert all(
        sum(c["status"] == "failed" for c in it["courses"]) == OWED[it["id"]][0] for it in part
    )


def test_the_grid():
    marks = {"ID": ["A1", "A1", "A2"], "Course": ["Art", "Law", "Law"], "Grade": ["F", "B", "I"]}
    grid = reducta.caseload(pl.DataFrame(marks)).grid()
    assert grid.rows() == [("A1", "failed", "passed"), ("A2", None, "deferred")]


def test_nobody_rises_because_others_passed_their_resits(tmp_path):
    marks = [(f"S{at}", it, 20 + 3 * at) for at in range(10) for it in ("Maths", "Art")]
    resits = [(f"S{at}", it, 70) for at in range(5) for it in ("Maths", "Art")]
    for day, rows in [("2026-02-01", marks), ("2026-03-01", marks + resits)]:
        transcript = pl.DataFrame(rows, ["Student ID", "Course", "Grade"], orient="row")
        found = reducta.watch(
            transcript, by="Course", pass_mark=60, course=tmp_path / "a.course", as_of=day
        )
    assert found["change"].to_list() == ["cleared"] * 5 + ["same"] * 5
