import polars as pl
import pytest
from commands import read_rows, refused, run, run_json
from platforms import streaming, typed_class

import reducta
from reducta.files.scan import open_scan
from reducta.files.source import Upload
from reducta.views import ranking


@pytest.mark.parametrize("typed", [False, True])
@pytest.mark.parametrize("name", ["webct.csv", "exports/canvas.csv", "exports/moodle.csv"])
def test_a_parquet_file_gives_what_its_csv_gives(examples, tmp_path, name, typed):
    path = tmp_path / "marks [a].pq"
    pl.read_csv(examples / name, infer_schema_length=None, infer_schema=typed).write_parquet(path)
    found, expected = (
        run_json("rules", each, "--method", "dla") for each in (path, examples / name)
    )
    assert (found["rules"], found["columns"]) == (expected["rules"], expected["columns"])


def test_a_folder_of_partitions_with_different_columns(tmp_path):
    for folder, column in [("course=007", "a"), ("course=x%2Fy", "b"), ("_temporary", "c")]:
        (tmp_path / folder).mkdir()
        pl.DataFrame({column: [1, 2]}).write_parquet(tmp_path / folder / "part-0")
    (tmp_path / "README.txt").write_text("Marks")
    assert open_scan(tmp_path).frame.collect().to_dict(as_series=False) == {
        "a": [1, 2, None, None],
        "course": ["007", "007", "x/y", "x/y"],
        "b": [None, None, 1, 2],
    }


def test_an_upload(tmp_path):
    typed_class(0).write_parquet(tmp_path / "a")
    upload = Upload("a.parquet", (tmp_path / "a").read_bytes())
    assert reducta.learn(upload).to_bytes() == reducta.learn(typed_class(0)).to_bytes()


def test_bad_sources(tmp_path):
    assert "without Parquet files" in refused("rules", tmp_path)
    path = tmp_path / "marks.parquet"
    typed_class(0).clear().write_parquet(path)
    assert "marks.parquet" in refused("rules", path)
    path.write_bytes(path.read_bytes()[:100])
    assert "cannot be read" in refused("rules", path)
    assert "list.csv" in refused("rules", tmp_path, "--out", tmp_path / "list.csv")
    with pytest.raises(reducta.ReductaError, match="cannot be read"):
        reducta.learn(typed_class(0).lazy().select("absent"))


def test_predict_streams_through_to_its_files(tmp_path, monkeypatch):
    model, term = tmp_path / "model.json", tmp_path / "term.parquet"
    reducta.learn(typed_class(0)).save(model)
    typed_class(1, 4500).drop("Final").write_parquet(term)
    held = run_json("predict", model, term, "--out", tmp_path / "held.csv")
    monkeypatch.setattr(ranking, "_BATCH", 1000)
    with streaming():
        assert run_json("predict", model, term, "--out", tmp_path / "streamed.csv") == held
        run("predict", model, term, "--out", tmp_path / "report.html", "--anonymize")
    assert read_rows(tmp_path / "streamed.csv") == read_rows(tmp_path / "held.csv")
    assert [student["rank"] for student in held["students"]] == list(range(1, 4501))
