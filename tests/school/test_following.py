"""A class followed through the term, by the command line and from Python."""

import io
import shutil
import zipfile
from datetime import date
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import polars as pl
import pytest
from classes import make_class
from commands import attempt, read_rows, read_sheets, refused, run, run_json
from terms import dated, term

import reducta
from reducta import KeptCourse, ReductaError
from reducta.views.export import export
from reducta.views.split import split_zip

COURSE = "maths.reducta"
DAYS = ["2026-10-05", "2026-10-12", "2026-10-19"]


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def sheet(week, low=(), size=40):
    """Quizzes up to a week. `low` has a student's number and a quiz for each failed one."""
    numbers = range(size)
    return pl.DataFrame(
        {
            "Student ID": [f"S{n:03}" for n in numbers],
            "Name": [f"Pupil{n:03} Lee" for n in numbers],
            "Email": [f"p{n:03}@example.org" for n in numbers],
            "Section": [f"Set {'AB'[n % 2]}" for n in numbers],
            "Tutor": [("Ms Wu", "../Mr Ito", None)[n % 3] for n in numbers],
            **{
                f"Quiz {q}": [
                    (45 if n == 1 else 5) if (n, q) in low else 65 + n * 7 % 31 for n in numbers
                ]
                for q in range(1, week + 1)
            },
        }
    )


LOW = [(1, 1), (2, 1), (2, 2), (3, 2), (3, 3), (2, 3)]


def keep(week, frame=None, **settings):
    frame = sheet(week, LOW) if frame is None else frame
    return reducta.watch_list(frame, course=COURSE, as_of=DAYS[week - 1], **settings)


def listed(forecast):
    return set(forecast.students.filter("at_risk")["id"])


def changed(forecast):
    rows = forecast.students.filter(pl.col("change").is_in(["new", "cleared"]))
    return dict(rows["id", "change"].iter_rows())


def finished(failing=(2, 3, 9), size=40):
    final = pl.Series([30 if n in failing else 80 for n in range(size)])
    return sheet(3, LOW, size).with_columns(Final=final)


def test_changes_follow_ids_through_reordering_joiners_and_leavers():
    assert changed(keep(1)) == {"S001": "new", "S002": "new"}
    assert changed(keep(2, sheet(2, LOW).reverse())) == {"S003": "new"}
    later = sheet(3, [*LOW, (40, 2), (40, 3)], 41).filter(pl.col("Student ID") != "S002")
    third = keep(3, later.with_columns(pl.col("Student ID").str.to_lowercase()))
    assert changed(third) == {"s001": "cleared", "s040": "new"}
    assert third.followed.gone["id"].to_list() == ["S002"]
    assert KeptCourse(COURSE).history("S001").weeks["at_risk"].to_list() == [True, True, False]


def test_a_date_replaces_and_an_earlier_one_entered_later_gives_the_right_changes():
    keep(1), keep(3)
    assert changed(KeptCourse(COURSE).forecast()) == {"S001": "cleared", "S003": "new"}
    assert changed(keep(2)) == changed(keep(2)) == {"S003": "new"}
    assert changed(KeptCourse(COURSE).forecast()) == {"S001": "cleared"}
    assert [str(each.as_of) for each in KeptCourse(COURSE).summary()] == DAYS


def test_risks_that_move_are_rising_and_falling(examples):
    model, marks = reducta.learn(examples / "webct.csv"), pl.read_csv(examples / "webct.csv")
    model.save("maths.json")
    first = model.predict(marks, until="Quiz3", course="maths.json", as_of=DAYS[0])
    second = model.predict(marks, course="maths.json", as_of=DAYS[1])
    both = second.with_columns(rise=second["risk"] - first["risk"], was=first["at_risk"])
    steady = both.filter(pl.col("at_risk") == pl.col("was"))
    for change, rule in {
        "rising": pl.col("rise") >= 0.1,
        "falling": pl.col("rise") <= -0.1,
    }.items():
        assert steady.filter(change=change)["id"].to_list() == steady.filter(rule)["id"].to_list()
        assert change in steady["change"]
    model.save("maths.json")
    assert len(KeptCourse(COURSE).summary()) == 2


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_a_list_reopens_as_it_was_given(lang):
    book, log = term(1, size=40)
    for day in DAYS[:2]:
        given = reducta.watch_list(book, join=[dated(log)], as_of=day, course=COURSE)
    again = KeptCourse(COURSE).forecast()
    assert again.to_frame(lang).equals(given.to_frame(lang))
    assert export(again, ".csv", lang) == export(given, ".csv", lang)
    assert again.followed.weeks["active"].max() == 7
    assert b'"weeks":["0,' in export(again, ".html", lang)


def test_answers_are_remembered_but_not_those_of_one_week():
    keep(1, out_of={"Quiz 1": 200}, until="Quiz 1", top=1)
    second = keep(2, out_of={"Quiz 2": 150})
    assert [column.maximum for column in second.columns] == [200, 150]
    third = reducta.watch_list(sheet(3, LOW), course=COURSE)
    assert [column.maximum for column in third.columns][:2] == [200, 150]
    assert (len(third.columns), third.top, third.followed.as_of) == (3, None, date.today())


def test_a_dismissed_student_returns_only_on_a_new_sign():
    keep(1)
    course = KeptCourse(COURSE)
    course.note("S001", "dismissed"), course.note("S002", "dismissed", "Was ill")
    assert listed(course.forecast()) == listed(keep(1)) == set()
    second = keep(2)
    assert changed(second) == {"S002": "new", "S003": "new"}
    assert second.students["status"][1:3].to_list() == ["dismissed", None]
    course.note("S001", "contacted")
    assert "S001" in listed(course.forecast())


@pytest.mark.parametrize(
    "other",
    [
        pl.col("Student ID").str.replace("S", "T"),
        pl.col("Name").reverse(),
        pl.col("^Quiz.*$").shuffle(1),
    ],
)
def test_a_sheet_of_another_class_is_noticed_before_it_is_kept(other):
    keep(1)
    before = Path(COURSE).read_bytes()
    with pytest.raises(ReductaError, match="another class") as error:
        keep(2, sheet(2, LOW).with_columns(other))
    assert (error.value.setting, Path(COURSE).read_bytes()) == ("roster", before)
    assert keep(2, sheet(2, LOW).with_columns(other), roster="new").followed.since is None
    assert len(KeptCourse(COURSE).review(finished()).lists) == 1


@pytest.mark.parametrize("model", ["given.json", "maths.json"])
def test_a_term_that_a_colleagues_model_followed_fails_at_its_pass_mark(model, examples):
    marks = pl.read_csv(examples / "webct.csv")
    Path(model).write_bytes(reducta.learn(marks, pass_mark=70).to_bytes())
    marks.write_csv("a.csv")
    run("predict", model, "a.csv", "--until", "Quiz3", "--course", COURSE)
    if model == "maths.json":
        assert "--force" in refused("review", COURSE, "a.csv", "--add")
    run("review", COURSE, "a.csv", "--add", *["--force"] * (model == "maths.json"))
    assert reducta.load(COURSE).terms[0].failing_count == (marks["Final"] < 70).sum()


def test_rows_without_ids_cannot_be_followed():
    marks = sheet(2, LOW).select("^Quiz.*$")
    for frame in marks, marks.with_row_index("No", 1):
        with pytest.raises(ReductaError, match="only by their rows"):
            keep(2, frame)
    assert not Path(COURSE).exists()
    twins = marks.with_columns(Name=sheet(1)["Name"].scatter([1, 2], "Li Na"))
    assert "cannot be followed" in keep(2, twins).cautions[-1].text()


def everything():
    return b"".join(path.read_bytes() for path in Path().iterdir())


def test_what_is_deleted_is_gone_from_the_bytes():
    course = KeptCourse(COURSE)
    for week in 1, 2, 2, 3:
        keep(week, sheet(week, LOW, 41 if week == 1 else 40))
        course.note("S002", "contacted", "Grandmother died"), course.note("S040", text="Moved away")
    course.add_term(finished())
    course.add_term(finished((2, 3, 9, 10)))
    secrets = [b"S002", b"s002", b"Pupil002", b"p002@", b"Grandmother"]
    assert all(each in everything() for each in secrets)
    run("forget", COURSE, "--student", "S002")
    assert [each for each in secrets if each in everything()] == []
    model = reducta.load(COURSE)
    assert [len(it.terms[0].sketch.keys) for it in (model, model.undo())] == [39, 39]
    assert course.forecast().students.height == 39
    run("forget", COURSE, "--list", DAYS[0])
    assert b"Pupil040" not in everything() and b"Moved away" not in everything()
    Path("link").hardlink_to(COURSE)
    run("forget", COURSE, "--everything")
    assert not Path(COURSE).exists() and b"Pupil" not in everything()


def test_contacts_are_carried_but_move_nobody_and_stay_out_of_an_anonymous_copy():
    frame = sheet(2, LOW).with_columns(**{"Parent email": pl.lit("mum@example.org")})
    frame.select("Parent email", pl.exclude("Parent email")).write_csv("a.csv")
    first = run_json("watch", "a.csv", "--course", COURSE)["students"][0]
    assert (first["email"], first["section"], first["change"]) == (
        "p002@example.org",
        "Set A",
        "new",
    )
    assert reducta.watch(frame).equals(reducta.watch(frame.drop("Email", "Section", "Tutor")))
    run("note", COURSE, "S002", "--text", "Grandmother")
    for kind in "json", "csv", "html":
        for command in ["watch", "a.csv", "--course", COURSE], ["list", COURSE]:
            said = attempt(*command, "--anonymize", "--out", f"b.{kind}")
            text = said.out + said.err + Path(f"b.{kind}").read_text("utf-8")
            assert said.code == 0 and "Quiz 2" in text
            assert [
                it for it in ("example.org", "Set A", "Wu", "Pupil", "Grand") if it in text
            ] == []


def test_a_split_download_has_safe_names_and_only_its_own_students():
    keep(1), keep(2)
    KeptCourse(COURSE).note("S003", text="Private")
    run("list", COURSE, "--split", "section", "--out", "list.csv")
    assert {row[1] for row in read_rows(Path("list-Set B.csv"))[1:]} == {
        f"S{n:03}" for n in range(1, 40, 2)
    }
    archive = zipfile.ZipFile(
        io.BytesIO(split_zip(KeptCourse(COURSE).forecast(), "tutor", ".html", "en"))
    )
    ito, wu, nobody = archive.namelist()
    assert ito.startswith("Mr Ito~") and (wu, nobody) == ("Ms Wu.html", "Unassigned.html")
    assert [b"Private" in archive.read(it) or b"S003" in archive.read(it) for it in (ito, wu)] == [
        False,
        True,
    ]


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_names_and_notes_stay_text_and_a_draft_gives_no_risk(lang):
    name, note = "=A1&bcc=x@example.org\r\nCc: <b>", "=HYPERLINK(1) </script><b>"
    frame = sheet(2, LOW)
    frame[2, "Name"], frame[3, "Email"] = name, "a@example.org?cc=b@example.org"
    frame.write_csv("a.csv")
    students = run_json("watch", "a.csv", "--course", COURSE, "--lang", lang)["students"]
    links = {it["id"]: urlsplit(it["mailto"]) for it in students if it["at_risk"]}
    assert (links["S002"].path, links["S003"].path) == ("p002@example.org", "")
    assert all(parse_qs(link.query).keys() == {"subject", "body"} for link in links.values())
    [body] = parse_qs(links["S002"].query)["body"]
    assert "Quiz 2" in body and "=A1&bcc" in body and "%" not in body
    assert all(it["draft"] is None for it in students if not it["at_risk"])
    run("note", COURSE, "S002", "--text", note)
    for kind in "xlsx", "html":
        run("list", COURSE, "--out", f"b.{kind}", "--lang", lang)
    row = read_sheets(Path("b.xlsx"))[0][1]
    assert row[-2].endswith(note) and row[-1] == body.replace("\r\n", "\n")
    assert "</script><b>" not in Path("b.html").read_text("utf-8")


def test_the_review_counts_each_list_and_then_adds_the_term():
    for week in 1, 2, 3:
        keep(week)
    run("note", COURSE, "S001", "--status", "contacted")
    finished().reverse().write_csv("final.csv")
    found = run_json("review", COURSE, "final.csv", "--ended", "2026-11-02", "--add")
    keys = "as_of", "caught", "missed", "false_alarms", "weeks_ahead"
    assert [[each[key] for key in keys] for each in found["lists"]] == [
        [DAYS[0], 1, 2, 1, 4],
        [DAYS[1], 2, 1, 1, 3],
        [DAYS[2], 2, 1, 0, 2],
    ]
    assert (found["term"]["weeks_ahead"], found["term"]["contacted"]["false_alarms"]) == (3.5, 1)
    assert reducta.load("maths.json").findings.failing_count == 3
    for kind in "html", "xlsx", "csv", "json":
        for lang in "zh", "en":
            said = run("review", COURSE, "final.csv", "--out", f"review.{kind}", "--lang", lang)
    assert "cannot tell what the contact did" in said and "Pupil009" in said
    assert "Pupil" not in run("review", COURSE, "final.csv", "--anonymize", "--by", "Section")
    term(2)[0].write_csv("other.csv")
    assert "another class" in refused("review", COURSE, "other.csv")


def test_the_review_sets_the_risks_beside_the_outcomes(examples):
    shutil.copy(examples / "webct.csv", "a.csv")
    run("rules", "a.csv", "--save", "model.json")
    given = run_json("predict", "model.json", "a.csv", "--until", "Quiz5", "--course", "lists.db")
    [found] = run_json("review", "lists.db", "a.csv")["lists"]
    assert sum(it["expected"] for it in found["risks"]) == pytest.approx(
        given["expected_count"], abs=0.05
    )
    assert sum(it["failed"] for it in found["risks"]) == found["caught"] + found["missed"] == 16
    assert "Expected to fail" in run("review", "lists.db", "a.csv", "--add")


@pytest.mark.parametrize(
    ("sizes", "shown"),
    [([20, 20], 2), ([25, 12, 3], 1), ([37, 3], 0), ([28, 6, 6], 1), ([15, 15, 10], 3)],
)
def test_no_small_group_is_shown_or_follows_by_subtraction(sizes, shown):
    keep(3)
    groups = pl.Series([f"group {at}" for at, size in enumerate(sizes) for _ in range(size)])
    review = KeptCourse(COURSE).review(finished().with_columns(Sex=groups), by="Sex")
    assert len(review.groups) == shown and not 0 < review.hidden < 10
    assert (b"group 2" in export(review, ".json")) == (shown == 3)


def test_mistakes_are_named_and_change_nothing():
    assert "maths.reducta" in refused("note", COURSE, "S001", "--text", "a")
    keep(1)
    sheet(1).write_csv("a.csv")
    before = everything()
    assert "S999" in refused("note", COURSE, "S999", "--status", "contacted")
    assert "S999" in refused("forget", COURSE, "--student", "S999")
    assert DAYS[0] in refused("forget", COURSE, "--list", DAYS[1])
    assert "one of" in refused("forget", COURSE)
    assert "2,000" in refused("note", COURSE, "S001", "--text", "a" * 2001)
    assert "--start" in refused("watch", "a.csv", "--course", COURSE, "--as-of", "28")
    refused("watch", "a.csv", "--course", "a.csv"), refused("forget", "a.csv", "--everything")
    assert everything() == before


def test_an_answer_about_a_column_that_is_gone_leaves_the_others_standing():
    keep(2, out_of={"Quiz 1": 200, "Quiz 2": 150}, ignore="Tutor")
    third = keep(3, sheet(3, LOW).drop("Quiz 1", "Tutor"))
    assert (third.columns[0].name, third.columns[0].maximum) == ("Quiz 2", 150)


def test_deleting_spares_another_student_with_that_id_and_the_notes_on_those_who_stay():
    course = KeptCourse(COURSE)
    keep(1, sheet(1).with_columns(Name="Earlier" + pl.col("Student ID")))
    keep(2, roster="new"), keep(3)
    course.note("S003", "dismissed")
    course.forget_student("S002")
    course.forget_list(DAYS[2])
    assert b"EarlierS002" in everything() and b"Pupil002" not in everything()
    assert listed(course.forecast()) == {"S001"}


def test_a_further_absence_in_the_gradebook_is_a_new_sign():
    def absent(times):
        return sheet(1).with_columns(Absences=pl.Series([times] + [0, 1, 2] * 13))

    assert listed(keep(1, absent(9))) == {"S000"}
    KeptCourse(COURSE).note("S000", "dismissed")
    assert (listed(keep(2, absent(9))), listed(keep(3, absent(10)))) == (set(), {"S000"})


def test_a_review_needs_only_ids_and_outcomes_even_if_everyone_passed():
    keep(3)
    results = finished(()).select("Student ID", Result=pl.lit("Pass"))
    assert KeptCourse(COURSE).review(results).tally == reducta.Tally(0, 0, 2, 38)
    assert KeptCourse(COURSE).review(finished()["Student ID", "Final"]).tally.caught == 2


def test_a_list_goes_with_its_last_student():
    keep(1, sheet(1, size=1))
    KeptCourse(COURSE).forget_student("S000")
    assert KeptCourse(COURSE).summary() == []


def test_a_review_that_cannot_tell_whether_it_has_the_class_says_where_to_answer(tmp_path):
    reducta.learn(make_class(0, students=40)).save(tmp_path / "a.json")
    with pytest.raises(reducta.ReductaError, match="add this class as a past term"):
        reducta.KeptCourse(tmp_path / "a.reducta").add_term(make_class(0, students=40, prefix="x"))
