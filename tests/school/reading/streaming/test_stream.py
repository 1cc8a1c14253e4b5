"""A streamed table gives exactly what it gives in memory."""

import numpy as np
import polars as pl
import pytest
from platforms import streaming, typed_class
from polars.testing import assert_frame_equal

import reducta
from reducta.files.scan import Scan
from reducta.hashing import merge_rows

SIZE = 7000
ROW = pl.int_range(pl.len())
CLASS = typed_class(1, SIZE)
RESULT = pl.when(pl.col("Final") < 60).then(pl.lit("Fail")).otherwise(pl.lit("Pass"))


def at(row, column, value):
    return pl.when(row == ROW).then(pl.lit(value)).otherwise(column).alias(column)


def with_maxima(frame):
    top = pl.DataFrame(
        [["Points Possible", *[100.0] * 4, 200.0, 100.0]], frame.schema, orient="row"
    )
    return pl.concat([top, frame.with_columns(pl.col("Quiz5") * 2)])


TABLES = {
    "plain": CLASS,
    "bytes": CLASS.with_columns(pl.exclude("Student").cast(pl.UInt8)),
    "large whole marks": CLASS.with_columns(pl.exclude("Student").cast(pl.Int32) * 5),
    "short floats": CLASS.with_columns((pl.exclude("Student") - 0.1).clip(0).cast(pl.Float32)),
    "sorted by outcome": CLASS.sort("Final"),
    "sorted by a mark": CLASS.sort("Quiz1", nulls_last=False),
    "marked only at the end": CLASS.with_columns(Quiz2=pl.when(ROW > 3000).then("Quiz2")),
    "marked only at the start": CLASS.with_columns(Quiz2=pl.when(ROW < 500).then("Quiz2")),
    "text": CLASS.cast(pl.String).with_columns(at(5000, "Quiz1", "EX"), at(9, "Final", "缓考")),
    "whole-number ids": CLASS.with_columns(Student=ROW * 7 + 5).rename({"Student": "id"}),
    "no ids": CLASS.drop("Student"),
    "a rare outcome": CLASS.with_columns(Final=RESULT).with_columns(at(4321, "Final", "Withdrawn")),
    "a rare label": CLASS.with_columns(Track=pl.lit("a") + (ROW % 3).cast(str)).with_columns(
        at(6001, "Track", "late")
    ),
    "unknown outcomes": CLASS.with_columns(Final=pl.when(ROW % 900 > 0).then("Final")),
    "repeated rows": pl.concat([CLASS, CLASS[10:13]]),
    "namesakes": CLASS.rename({"Student": "Name"}).with_columns(at(6000, "Name", "s1-3")),
    "a row of maxima": with_maxima(CLASS),
    "an empty row": pl.concat([CLASS[:3000], CLASS.clear(1), CLASS[3000:]]),
    "a running number": CLASS.with_columns(Place=ROW + 1),
}


def told(messages):
    return [str(each).replace("LazyFrame", "DataFrame") for each in messages]


@pytest.mark.parametrize("name", TABLES)
@pytest.mark.parametrize("method", ["validated", "dla"])
def test_learning(name, method):
    held = reducta.learn(TABLES[name], method=method, pass_mark="60%")
    with streaming():
        streamed = reducta.learn(TABLES[name].lazy(), method=method, pass_mark="60%")
    assert streamed.to_bytes() == held.to_bytes()
    ours, theirs = streamed.fitted.patterns, held.fitted.patterns
    assert all(
        map(np.array_equal, merge_rows(ours.codes, ours.counts), (theirs.codes, theirs.counts))
    )
    assert told(streamed.reading.notes) == told(held.reading.notes)
    assert streamed.reading.skipped == held.reading.skipped
    assert streamed.reading.left_out == held.reading.left_out


@pytest.fixture(scope="module", params=["validated", "wzy"])
def model(request):
    return reducta.learn(typed_class(2, 300), method=request.param)


@pytest.mark.parametrize(
    "name",
    ["marked only at the end", "bytes", "text", "whole-number ids", "repeated rows", "namesakes"],
)
def test_predicting(model, name):
    term = TABLES[name].drop("Final").with_columns(Quiz5=None)
    with streaming():
        streamed = model.predict(term.lazy())
    assert_frame_equal(streamed, model.predict(term))


def test_updating_with_an_assessment_that_was_never_set(model):
    table = CLASS.with_columns(Quiz3=pl.lit(None, pl.Float64))
    with streaming():
        streamed = model.update(table.lazy())
    assert streamed.to_bytes() == model.update(table).to_bytes()
    with pytest.raises(reducta.ReductaError, match="already"):
        streamed.update(table.reverse())


def test_a_guessed_maximum_is_that_of_the_whole_sorted_file():
    table = CLASS.with_columns(pl.col("Quiz1") / 5).sort("Quiz1")
    with streaming():
        model = reducta.learn(table.lazy(), method="dla", pass_mark="60%")
    assert model.findings.columns[0].maximum == 20


@pytest.mark.parametrize(
    ("table", "place"),
    [
        (CLASS.with_columns(at(6543, "Quiz2", -999.0)), "row 6544, column “Quiz2”"),
        (CLASS.with_columns(at(6543, "Student", "s1-17")), "rows 18 and 6544"),
        (CLASS.with_columns(Final=90.0), "Final"),
    ],
)
def test_a_fault_is_told_as_in_memory(table, place):
    with pytest.raises(reducta.ReductaError, match=place) as held:
        reducta.learn(table)
    with streaming(), pytest.raises(reducta.ReductaError) as streamed:
        reducta.learn(table.lazy())
    assert told([streamed.value]) == told([held.value])


def test_an_ordinary_file_is_read_once(monkeypatch):
    passes, batches = [], Scan.batches
    monkeypatch.setattr(Scan, "batches", lambda scan: passes.append(1) or batches(scan))
    with streaming():
        reducta.learn(TABLES["plain"].lazy(), method="dla")
    assert len(passes) == 1


@pytest.mark.parametrize("label", ["Subtotal", "小计", "Class average"])
def test_a_subtotal_in_the_middle_is_no_student(label):
    total = CLASS[:1].with_columns(Student=pl.lit(label))
    table = pl.concat([CLASS[:2001], total, CLASS[2001:4500], total, CLASS[4500:]])
    model = reducta.learn(CLASS, method="dla")
    with streaming():
        assert reducta.learn(table.lazy(), method="dla").to_bytes() == model.to_bytes()
        assert model.predict(table.lazy())["id"].equals(CLASS["Student"])
