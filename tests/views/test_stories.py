import re
from dataclasses import replace

import polars as pl
import pytest
from commands import read_sheets

import reducta
from reducta.messages import Message
from reducta.school.gradebook import Skipped
from reducta.views import sheets, spreadsheet
from reducta.views.anonymous import anonymized
from reducta.views.document import Chart, LineDiagram, Paragraph, Ranking, Tree
from reducta.views.export import export
from reducta.views.stories import forecast_story, groups_story, rules_story


@pytest.fixture(scope="module")
def model(examples):
    return reducta.learn(examples / "webct.csv")


def blocks(document, kind):
    return [each for part in document.sections for each in part.blocks if isinstance(each, kind)]


def test_cautions_come_first_and_theory_last(model):
    story = rules_story(replace(model.findings, cautions=(Message("common.compiling"),)))
    assert [block.tone for block in story.sections[0].blocks[:2]] == ["caution", "answer"]
    assert story.sections[-1].folded
    assert [chart.kind for chart in blocks(story, Chart)] == [
        "key_assessments",
        "rules",
        "timeline",
    ]


def test_the_worked_example_is_the_risk_of_a_student_with_no_marks(examples):
    model = reducta.learn(examples / "webct.csv", until="Quiz3")
    text = " ".join(str(block.text) for block in blocks(rules_story(model.findings), Paragraph))
    risk = re.search(r"here (\d+)%", text)[1]
    term = pl.DataFrame({"Student": ["a", "b"], **{f"Quiz{n}": [0, 100] for n in (1, 2, 3)}})
    assert round(100 * model.predict(term)["risk"][0]) == int(risk)


def test_pictures_are_in_their_stories(model, examples):
    exact = reducta.learn(examples / "webct.csv", method="dla")
    assert blocks(rules_story(exact.findings, exact.explain()), Tree)[0].root.covered == 145
    assert len(blocks(forecast_story(model.forecast(examples / "webct.csv")), Ranking)) == 1
    before, after = blocks(groups_story(reducta.group(examples / "observations.csv")), LineDiagram)
    assert (before.reduced, after.reduced) == (False, True)
    assert len(before.lattice) == len(after.lattice) == 17


def test_anonymized_hides_students_in_notes_and_among_those_left_out(model):
    note = Message(
        "common.both", first=Message("any.key", students=["Ann"]), second="Quiz1", students=145
    )
    left_out = (Skipped("007", Message("any.key", student="Bob")),)
    hidden = anonymized(replace(model.findings, notes=(note,), left_out=left_out))
    shown = repr((hidden.notes, hidden.left_out))
    assert "Quiz1" in shown and "145" in shown and "Student 1" in shown
    assert not re.search("Ann|Bob|007", shown)


def test_a_group_too_large_for_a_cell_goes_on_in_the_next_row(tmp_path, monkeypatch):
    monkeypatch.setattr(sheets, "MAX_CELL", 50)
    ids = [f"S{at:03}" for at in range(40)]
    findings = reducta.group(pl.DataFrame({"Student": ids, "shy": [1] * 30 + [0] * 10}))
    path = tmp_path / "groups.xlsx"
    path.write_bytes(export(findings, ".xlsx"))
    rows = read_sheets(path)[0]
    cells = [row[3] for row in rows if row[1] == "shy"]
    assert ", ".join(cells).split(", ") == ids[:30] and max(map(len, cells)) <= 50


def test_a_list_too_long_for_excel_is_refused(model, examples, monkeypatch):
    monkeypatch.setattr(spreadsheet, "MAX_ROWS", 100)
    with pytest.raises(reducta.LimitError, match=r"\.csv"):
        export(model.forecast(examples / "webct.csv"), ".xlsx")
