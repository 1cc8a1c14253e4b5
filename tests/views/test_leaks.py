"""Unique names are planted wherever a workbook can hold one, and none may come out."""

import io
import json
import re
import zipfile
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import xlsxwriter
from commands import attempt, refused, run, write_rows
from serving import Tab, running

import reducta
from reducta.messages import Message
from reducta.school.findings import Forecast
from reducta.school.model_file import checksum
from reducta.school.sharing import digest
from reducta.views.anonymous import anonymized
from reducta.views.export import ENDINGS, export

CASES = Path(__file__).parents[1] / "cases" / "gradebooks"
QUIZZES = [f"Quiz {number}" for number in range(1, 5)]


def text_of(data):
    if data.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(data)) as book:
            data = b"".join(book.read(name) for name in book.namelist())
    # A report's policy has digests, which may spell anything.
    return re.sub(r"sha256-[\w+/=]+", "", data.decode())


def assert_clean(*texts):
    assert not re.findall(r".{0,50}zq.{0,30}", "\n".join(texts), re.IGNORECASE)


def shared(folder, *arguments, ending=".json", code=0):
    """Run with --anonymize, and search all that comes out."""
    out = folder / f"out{ending}"
    result = attempt(*arguments, "--anonymize", "--out", out, "--force")
    assert result.code == code, result.err
    assert_clean(result.out, result.err, text_of(out.read_bytes()) if not code else "")
    return result


def planted(folder, seed, finished=True, odd=None):
    """A workbook and its log. Those of one tutor, and those who study online, fail more."""
    random, size = np.random.default_rng(seed), 90
    names = [f"Zqgiven{seed}x{at} Zqfamily{at}" for at in range(size)]
    ids = [f"zqid{seed}{at:03}" for at in range(size)]
    skill, tutor, online = random.normal(size=size), *random.integers(2, size=(2, size))
    final = (88 + 7 * skill - 19 * tutor - 19 * online).clip(0, 100).round().tolist()
    final[3], final[4] = "absent (Zqill)", "excused (Zqleave)"
    columns = {
        "Student ID": ids,
        "Name": [f"{names[0]} (withdrawn)", *names[1:]],
        "Email": [f"zqmail{at}@example.org" for at in range(size)],
        "Section": [f"zqsection{at % 2}" for at in range(size)],
        "Tutor": [f"zqtutor{each}" for each in tutor],
        "Mode": ["zqrare", "zqrare", *(["campus", "online"][each] for each in online[2:])],
        "Sits with": [f"{names[at % 3]}; Zqfriend" for at in range(size)],
        "Notes on Zqheader": [f"Zqnote {at} was ill" for at in range(size)],
        **{
            name: (70 + 9 * skill + random.normal(0, 7, size)).clip(0, 100).round().tolist()
            for name in QUIZZES
        },
        "Retake for Zqretake": [None] * size,
        **({"Final": final} if finished else {}),
    }
    columns["Quiz 2"][5], columns["Quiz 3"][6] = "absent (Zqsick)", odd or "excused (Zqaway)"
    path = folder / f"Zqfile{seed}.xlsx"
    with xlsxwriter.Workbook(path) as book:
        book.set_properties({"title": "Zqproperty", "author": "Zqauthor"})
        sheet = book.add_worksheet("Zqsheet")
        sheet.write(0, 0, "Class of Zqtitle")
        for place, (header, cells) in enumerate(columns.items()):
            chapter = {0: "Chapter", 8: f"Ask {names[9]}", 9: "Fractions"}.get(place)
            sheet.write_column(2, place, [header, chapter, *cells])
        sheet.write(2, len(columns) + 1, "Zqbeside gets extra time")
        sheet.write(size + 6, 0, "Marked by Zqfooter")
        sheet.write_comment(5, 9, "Zqcomment")
        sheet.data_validation(4, 5, 9, 5, {"validate": "list", "source": ["Zqchoice"]})
        book.add_worksheet("Zqother").write(0, 0, "Zqelsewhere")
    seen = np.nonzero(random.random((size, 21)) < 0.5 + 0.15 * skill[:, None])
    events = [
        (names[row], f"2026-09-{day + 1:02}", "Zqpage") for row, day in zip(*seen, strict=True)
    ]
    events += [("Zqstranger Zqunmatched", "2026-09-02", "Zqpage")]
    log = write_rows(folder / f"Zqlog{seed}.csv", [("User full name", "Time", "Event"), *events])
    return path, "--join", log


@pytest.mark.parametrize(
    ("seed", "options"),
    [
        (1, []),
        (
            2,
            [
                "--use",
                "Tutor",
                "--use",
                "Mode",
                "--use",
                "Sits with",
                "--ignore",
                "Notes on Zqheader",
            ],
        ),
        (3, ["--method", "dla", "--lang", "zh"]),
    ],
)
def test_no_planted_name_is_in_any_anonymous_output_or_model(tmp_path, seed, options):
    model, now = tmp_path / "model.json", planted(tmp_path, seed + 10, finished=False)
    past, later = planted(tmp_path, seed), planted(tmp_path, seed + 20)
    if "dla" in options:
        past, later = past[:1], later[:1]
    shared(tmp_path, "rules", *past, *options, "--explain", "--save", model, ending=".html")
    assert_clean(model.read_text(encoding="utf-8"))
    shared(tmp_path, "update", model, *later, "--json", ending=".xlsx")
    assert_clean(model.read_text(encoding="utf-8"))
    shared(tmp_path, "predict", model, *now, "--explain", "--all", ending=".html")
    shared(tmp_path, "watch", *now, "--json", ending=".csv")
    assert "zqid" in run("predict", model, *now)

    known = reducta.load(model)
    lists = known.forecast(now[0], join=[now[2]]), reducta.watch_list(now[0], join=[now[2]])
    for findings in (known.findings, *lists):  # as the page makes its downloads
        assert_clean(*(text_of(export(anonymized(findings), ending)) for ending in ENDINGS))


def test_no_planted_name_is_in_the_groups_or_the_summary_of_courses(tmp_path, examples):
    path = planted(tmp_path, 4)[0]
    for ending in (".svg", ".html", ".xlsx"):
        shared(
            tmp_path, "groups", path, "--use", "Mode", "--use", "Tutor", "--explain", ending=ending
        )
    sheet = pl.read_csv(examples / "webct.csv")
    tutors = ["Zqlone", *(f"Zqtutor{at % 2}" for at in range(1, sheet.height))]
    sheet.with_columns(Tutor=pl.Series(tutors)).write_csv(path := tmp_path / "Zqcourses.csv")
    result = shared(tmp_path, "rules", path, "--by", "Tutor", "--json", ending=".xlsx")
    assert [it["course"] for it in json.loads(result.out)["courses"]] == ["Course 1", "Course 2"]


def test_an_error_hides_the_cell_and_says_how_to_see_it(tmp_path):
    path = planted(tmp_path, 5, odd="see Zqodd")[0]
    assert "Zqodd" in refused("rules", path)
    error = shared(tmp_path, "rules", path, code=2).err
    assert "is not a mark" in error and "leave out --anonymize" in error


def test_a_model_alone_knows_a_tutor_by_a_digest_and_a_common_label_by_name(tmp_path):
    model = reducta.learn(planted(tmp_path, 2)[0], use=["Tutor", "Mode"])
    (path := tmp_path / "alone.json").write_bytes(model.to_bytes())
    assert b"online" in model.to_bytes() and b"Fractions" in model.to_bytes()
    now = planted(tmp_path, 6, finished=False)[0]
    expected = model.predict(now)
    assert expected["reason"].str.contains("zqtutor1").any()
    assert reducta.load(path).predict(now).equals(expected)


def test_rare_failing_words_and_names_of_sheets_stay_out_of_a_model(tmp_path, examples):
    sheet = pl.read_csv(examples / "webct.csv")
    words = ["zqexpelled", *("Dropout" if mark < 60 else "Graduate" for mark in sheet["Final"][1:])]
    path = tmp_path / "book.xlsx"
    with xlsxwriter.Workbook(path) as book:
        sheet.select("Student", "Quiz1", "Quiz2").write_excel(book, "Homework")
        second = sheet.select("Student", Quiz1="Quiz3", Quiz2="Quiz6", Result=pl.Series(words))
        second.write_excel(book, "Zqmarker")
    model = reducta.learn(path, sheet=["Homework", "Zqmarker"], fail=["Dropout", "zqexpelled"])
    assert_clean(model.to_bytes().decode(), export(anonymized(model.findings), ".json").decode())
    assert b"Dropout" in model.to_bytes() and b"Homework Quiz1" in model.to_bytes()


def test_what_is_added_to_the_findings_later_stays_out(examples):
    @dataclass(frozen=True, eq=False)
    class Later(Forecast):
        room: str = "Zqroom"

    found = reducta.learn(examples / "webct.csv").forecast(examples / "this-term.csv")
    caution = Message("common.both", first="Quiz1", second=["Zqvalue", 7])
    students = found.students.with_columns(phone=pl.lit("Zqphone"))
    copy = anonymized(replace(Later(**vars(found)), students=students, cautions=(caution,)))
    assert_clean(repr(vars(copy)), copy.students.write_csv())
    assert copy.cautions[0].text() == "Quiz1 and 7, (hidden)"


def test_the_cases(tmp_path, examples):
    model = tmp_path / "m.json"
    shared(tmp_path, "rules", CASES / "mentor-column.xlsx", "--save", model, "--explain")
    assert_clean(model.read_text(encoding="utf-8"))
    run("rules", examples / "webct.csv", "--save", model, "--force")
    result = shared(tmp_path, "predict", model, CASES / "note-beside.xlsx", ending=".html")
    shown = result.out + result.err + (tmp_path / "out.html").read_text(encoding="utf-8")
    assert not re.search("Hana|Müller|2026007|extra time|note-beside", shown)


def test_a_kept_list_shares_its_changes_and_none_of_the_notes(tmp_path):
    now, course = planted(tmp_path, 7, finished=False), tmp_path / "Zqcourse.reducta"
    run("watch", *now, "--course", course, "--as-of", "2026-09-10")
    run("note", course, "zqid7005", "--status", "contacted", "--text", "Zqspoke to the parents")
    for ending in ENDINGS:
        result = shared(tmp_path, "watch", *now, "--course", course, "--json", ending=ending)
    assert any(student["change"] for student in json.loads(result.out)["students"])
    shared(tmp_path, "list", course, ending=".html")
    finished = planted(tmp_path, 7)[0]
    result = shared(tmp_path, "review", course, finished, "--by", "Tutor", ending=".xlsx")
    assert "Group 2" in result.out


def test_no_planted_name_is_in_the_pages_anonymous_downloads(tmp_path):
    files = {"learn": planted(tmp_path, 8)[0], "predict": planted(tmp_path, 9, finished=False)[0]}
    with running() as address, Tab(address) as tab:
        for step, path in files.items():
            page = tab.upload(step, path.read_bytes(), path.name).text
            assert_clean(*re.findall('data-name="(.*?)"', page))
            for kind in ("html", "xlsx", "csv"):
                saved = tab.get(f"/download/{step}/{kind}", params={"anonymous": True})
                assert_clean(text_of(saved.raise_for_status().content))
        assert_clean(tab.get("/download/learn/model").raise_for_status().text)


def test_a_model_file_that_knows_a_label_by_its_digest_predicts_by_it(tmp_path):
    model = reducta.learn(planted(tmp_path, 2)[0], use="Mode")
    content = json.loads(model.to_bytes().replace(b'"online"', f'"{digest("online")}"'.encode()))
    del content["checksum"]
    (path := tmp_path / "alone.json").write_text(
        json.dumps(content | {"checksum": checksum(content)})
    )
    now = planted(tmp_path, 6, finished=False)[0]
    assert reducta.load(path).predict(now).equals(model.predict(now))
    assert model.predict(now)["reason"].str.contains("online").any()
