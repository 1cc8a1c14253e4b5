"""What a spreadsheet program makes of our workbooks."""

import csv
import shutil
import subprocess

import polars as pl
import pytest
from serving import AWKWARD

import reducta
from reducta.views.export import export
from reducta.views.spreadsheet import PERCENT, Field, Sheet, xlsx_bytes
from reducta.views.words import percent

# Comma, quote, UTF-8, each cell as it is shown, and every sheet to a file of its own.
AS_SHOWN = "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,false,true,true,false,false,-1"


def test_cells_are_shown_as_on_the_screen(examples, tmp_path):
    if not shutil.which("soffice"):
        pytest.skip("no soffice on PATH")
    term = pl.read_csv(examples / "this-term.csv", infer_schema=False)
    ids, names = [f"{row:018}" for row in range(term.height)], [*AWKWARD, "@王芳"]
    names += [f"Name {row}" for row in range(len(names), term.height)]
    term = term.with_columns(Student=pl.Series(ids), Name=pl.Series(names))
    model = reducta.learn(examples / "webct.csv")
    forecast = model.forecast(term)
    results = {"list": forecast, "rules": model.findings}
    results["groups"] = reducta.group(examples / "observations-zh.csv")
    for name, findings in results.items():
        (tmp_path / f"{name}.xlsx").write_bytes(export(findings, ".xlsx"))
    shares = pl.DataFrame(
        {"ends": [0, 0.5, 1], "low": [0.004, 0.5, 1], "high": [0, 0.5, 0.996]}, strict=False
    )
    fields = [Field(column.name, column, PERCENT) for column in shares]
    sheet = Sheet(reducta.Message("export.members"), fields)
    (tmp_path / "shares.xlsx").write_bytes(xlsx_bytes([sheet], "en"))

    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    books = [f"{name}.xlsx" for name in (*results, "shares")]
    command = ["soffice", profile, "--headless", "--convert-to", AS_SHOWN, *books]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=120)

    def shown(pattern):
        return "".join(path.read_text("utf-8") for path in tmp_path.glob(pattern))

    rows = csv.DictReader(shown("list-Students.csv").splitlines(keepends=True))
    assert {(row["Id"], row["Name"], row["Risk"]) for row in rows} == {
        (id, name, percent(risk))
        for id, name, risk in forecast.students["id", "name", "risk"].rows()
    }
    assert "Of 12 students who failed both Quiz3 and Quiz6" in shown("rules-*.csv")
    assert "学习困难" in shown("groups-*.csv")
    assert shown("shares*.csv").split()[1:] == [",".join(map(percent, it)) for it in shares.rows()]
