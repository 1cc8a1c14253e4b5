import pickle
from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from reducta import DecisionTable, ReductaError

COLUMNS = {
    "sky": ["sun", "rain", None, "sun", "sun"],
    "heat": [10, 9, -2, 10, 10],
    "wind": [0.5, None, 0.25, 0.5, 0.5],
    "day": ["b", "?", "", "b", "b"],
    "go": [True, False, True, True, False],
}


def column_of(table, position=0):
    values = [*table.values[position], None]
    return [values[code] for code in table.codes[table.row_map, position]]


@pytest.mark.parametrize(
    "make",
    [
        dict,
        pl.DataFrame,
        pl.LazyFrame,
        pa.table,
        pd.DataFrame,
        lambda columns: pd.DataFrame(columns, dtype=object),
        lambda columns: pd.DataFrame(columns).astype("category"),
        lambda columns: pd.DataFrame(columns).convert_dtypes(),
        lambda columns: pd.DataFrame(columns).convert_dtypes(dtype_backend="pyarrow"),
        lambda columns: pd.DataFrame(columns).to_records(index=False),
        lambda columns: pl.DataFrame(columns).cast({pl.String: pl.Categorical}),
    ],
)
def test_every_source_gives_the_same_table(make):
    table = DecisionTable(make(COLUMNS), decision="go")
    assert table.attributes == ("sky", "heat", "wind", "day")
    assert table.values == (("rain", "sun"), (-2, 9, 10), (0.25, 0.5), ("b",))
    assert table.codes.tolist() == [[1, 2, 1, 0], [0, 1, -1, -1], [-1, 0, 0, -1], [1, 2, 1, 0]]
    assert (table.classes, table.decisions.tolist()) == ((False, True), [1, 0, 1, 0])
    assert (table.weights.tolist(), table.row_map.tolist()) == ([2, 1, 1, 1], [0, 1, 2, 0, 3])


@pytest.mark.parametrize(
    "dtype", ["i1", "u2", ">i4", "u8", "f2", "f4", "f8", "O", "U3", "S3", "T", "?"]
)
@pytest.mark.parametrize("order", ["C", "F"])
def test_arrays_of_any_type(dtype, order):
    cells = np.random.default_rng(0).integers(0, 120, (300, 3)).astype(dtype, order=order)
    table = DecisionTable(cells)
    for position, column in enumerate(cells.T.tolist()):
        assert column_of(table, position) == column
        assert list(table.values[position]) == sorted(set(column))


@pytest.mark.parametrize("shape", [(70_000, 5), (40, 9000)])
@pytest.mark.parametrize("make", [np.asarray, pl.DataFrame, pd.DataFrame])
def test_many_values(shape, make):
    cells = np.random.default_rng(0).integers(-(2**63), 2**63 - 1, shape)
    cells[:, 1] %= 200
    table = DecisionTable(make(cells))
    for position in (0, 1, shape[1] - 1):
        assert column_of(table, position) == cells[:, position].tolist()


@pytest.mark.parametrize(
    ("column", "values"),
    [
        (["b", 2, 1.5, pd.NA, "2", float("nan"), pd.NaT, np.int8(2)], (1.5, 2, "2", "b")),
        ([-0.0, 0.0, np.inf], (0, np.inf)),
        (np.array([0.0, -0.0, np.nan, -np.nan]), (0,)),
        (np.array([np.nan, np.nan]), ()),
        (np.array([2**64 - 1, 2**64 - 2], np.uint64), (2**64 - 2, 2**64 - 1)),
        (np.ma.array([1, 2], mask=[True, False]), (2,)),
        (pd.Series(pd.Categorical(["hi", "lo"], ["lo", "mid", "hi"], ordered=True)), ("lo", "hi")),
        (pl.Series(["hi", "lo", None], dtype=pl.Enum(["lo", "mid", "hi"])), ("lo", "hi")),
        (pl.Series([2**60 + 1, 2**60, None]), (2**60, 2**60 + 1)),
        (
            pl.Series([date(2024, 2, 1), None, date(2023, 1, 1)]),
            (date(2023, 1, 1), date(2024, 2, 1)),
        ),
        (pl.Series([Decimal("10.5"), Decimal("9.5")]), (9.5, 10.5)),
        (pl.Series([None, None]), ()),
        (pl.Series([None, None], dtype=pl.String), ()),
        (pl.Series([None, None], dtype=pl.Int8), ()),
        (pd.Series([None, None], dtype="str"), ()),
        (pd.Series(pd.to_datetime(["2024-01-02", None])), (pd.Timestamp("2024-01-02"),)),
    ],
)
def test_values_are_sorted_and_leave_out_the_missing(column, values):
    table = DecisionTable({"a": column})
    assert table.values == (values,)
    assert set(column_of(table)) - {None} == set(values)


def test_names_that_polars_takes_for_patterns():
    table = DecisionTable(pl.DataFrame({"^a$": ["x", None], "*": [1, None], "^b$": [0.5, None]}))
    assert (table.attributes, table.values) == (("^a$", "*", "^b$"), (("x",), (1,), (0.5,)))


def test_true_stays_true_and_one_stays_one():
    table = DecisionTable([[True, 1], [False, 0]])
    assert [type(values[0]) for values in table.values] == [bool, int]


def test_ways_to_give_the_decision():
    cells = np.array([[5, 0, 1], [6, 0, 2]])
    assert DecisionTable(cells, 0).attributes == (1, 2)
    assert DecisionTable(cells, np.int64(-1)).classes == (1, 2)
    for labels in (
        ["y", "x"],
        ("y", "x"),
        pd.Series(["y", "x"]),
        pl.Series(["y", "x"]),
        pa.array(["y", "x"]),
    ):
        table = DecisionTable(cells, labels)
        assert (table.attributes, table.decisions.tolist()) == ((0, 1, 2), [1, 0])
    frame = pd.DataFrame(cells, columns=[2, ("a", "b"), 0])
    assert DecisionTable(frame, 0).attributes == (2, ("a", "b"))
    assert DecisionTable(frame, ("a", "b")).classes == (0,)
    assert DecisionTable(frame, 2).dependency(("a", "b")) == 0


def test_a_row_of_no_weight_is_nowhere():
    table = DecisionTable([[0], [0], [1], [1]], ["x", "y", "y", None], weights=[0.5, 0, 2, 0])
    assert table.row_map.tolist() == [0, -1, 1, -1] and table.weights.tolist() == [0.5, 2]
    assert table.positive_region().tolist() == [0, 2]
    assert table.lower_approximation([0, 1]).tolist() == [0]


def test_from_codes_keeps_its_codes():
    names = {"attributes": ["a"], "values": [["z", "unused", "x"]], "classes": ["no", "yes"]}
    table = DecisionTable.from_codes([[2], [-1], [2]], [1, 1, 1], [1, 2, 3], **names)
    assert (table.codes.tolist(), table.weights.tolist()) == ([[2], [-1]], [4, 2])
    assert (table.values, table.classes) == ((("z", "unused", "x"),), ("no", "yes"))
    for codes, decisions in ([[3]], [0]), ([[-2]], [0]), ([[0]], [2]), ([[0]], [0, 0]), ([0], [0]):
        with pytest.raises(ReductaError):
            DecisionTable.from_codes(codes, decisions, **names)


@pytest.mark.parametrize(
    ("data", "options", "said"),
    [
        ("table.csv", {}, "read_table"),
        ([[1, 2], [3]], {}, "equally long rows"),
        ([np.zeros((2, 2)), np.zeros((2, 3))], {}, "not a table"),
        ({"a": [1, 2], "b": [1]}, {}, "“b” needs one value for each"),
        (pl.DataFrame({"a": [[1], [2]]}), {}, "holds a list"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), {}, "Two columns"),
        (COLUMNS, {"decision": "Go"}, "no column “Go”. Choose from: sky, heat"),
        (COLUMNS, {"decision": 5}, "no column “5”"),
        (COLUMNS, {"decision": [1]}, "5 rows"),
        (COLUMNS, {"decision": "sky"}, "row 3 has no decision"),
        (COLUMNS, {"weights": [1, 1, 1, 1, -1]}, "Weights"),
        (COLUMNS, {"missing": "drop"}, "value, any"),
    ],
)
def test_bad_input(data, options, said):
    with pytest.raises(ReductaError, match=said):
        DecisionTable(data, **options)


def test_showing_and_pickling():
    table = pickle.loads(pickle.dumps(DecisionTable({"<b>": ["<i>", None], "d": [0, 1]}, "d")))
    assert repr(table) == "<DecisionTable: 2 rows (2 distinct), 1 attribute, 2 classes>"
    assert "<td>&lt;i&gt;</td><td>0</td><td>1</td>" in table._repr_html_()
    assert "<b>" not in table._repr_html_() and table.reduct() == ["<b>"]


def test_texts_that_share_a_hash_stay_apart(monkeypatch):
    monkeypatch.setattr(
        pl.Series, "hash", lambda cells: pl.Series([7] * len(cells), dtype=pl.UInt64)
    )
    table = DecisionTable(pl.DataFrame({"a": ["x", "y", None], "b": ["z", "z", "x"]}))
    assert table.values == (("x", "y"), ("x", "z"))
    assert table.codes.tolist() == [[0, 1], [1, 1], [-1, 0]]


def test_equal_texts_need_not_be_one_object():
    words = [f"word {number % 300}" for number in range(900)]
    table = DecisionTable(np.array(words, object)[:, None])
    assert table.values == (tuple(sorted(set(words))),) and set(table.weights) == {3}
