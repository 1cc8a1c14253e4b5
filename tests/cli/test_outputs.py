import shutil
from pathlib import Path

import pytest
from commands import refused, run


@pytest.fixture
def marks(examples, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("inner").mkdir()
    path = Path(shutil.copy(examples / "webct.csv", "marks.csv"))
    Path("soft.csv").symlink_to(path)
    Path("hard.csv").hardlink_to(path)
    return path


@pytest.mark.parametrize("spelling", ["marks.csv", "inner/../marks.csv", "soft.csv", "hard.csv"])
@pytest.mark.parametrize(
    "command",
    ["rules {} --out", "rules {} --save", "groups {} --out", "convert {}", "concepts {} --out"],
)
def test_an_input_is_never_overwritten(marks, command, spelling):
    before = marks.read_bytes()
    assert "would be lost" in refused(*command.format(marks).split(), spelling)
    assert marks.read_bytes() == before


@pytest.mark.parametrize("command", ["predict", "update"])
def test_nor_is_the_model(marks, command):
    assert "would be lost" in refused(command, "course.json", marks, "--out", "./course.json")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--out report.pdf", ".html, .xlsx, .csv, .json"),
        ("--out absent/report.html", "no such folder"),
        ("--save inner", "a folder"),
        ("--save both.json --out both.json", "its own name"),
    ],
)
def test_outputs_are_checked_before_the_input_is_read(marks, options, words):
    assert words in refused("rules", "absent.csv", *options.split())


@pytest.mark.parametrize("ending", [".html", ".xlsx", ".csv", ".json"])
def test_rules_are_written_in_each_format(marks, ending):
    run("rules", marks, "--method", "dla", "--explain", "--out", f"rules{ending}")
    content = Path(f"rules{ending}").read_bytes()
    assert content.startswith(b"PK") if ending == ".xlsx" else b"Of 26 students" in content


def test_a_report_has_the_tree_unasked(marks):
    assert "0 of 119" not in run("rules", marks, "--method", "dla", "--out", "report.html")
    assert "0 of 119" in Path("report.html").read_text(encoding="utf-8")


def test_examples_are_copied_without_overwriting(examples, tmp_path):
    (tmp_path / "webct.csv").write_text("mine")
    run("examples", tmp_path)
    assert (tmp_path / "webct.csv").read_text() == "mine"
    copy, original = (folder / "exports" / "canvas.csv" for folder in (tmp_path, examples))
    assert copy.read_bytes() == original.read_bytes()
    assert "Cannot write" in refused("examples", tmp_path / "webct.csv")
