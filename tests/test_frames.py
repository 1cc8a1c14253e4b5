import subprocess
import sys
from datetime import datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from reducta import ReductaError
from reducta.frames import is_frame, to_polars

COLUMNS = {"id": ["007", None], "mark": [1.5, None]}


@pytest.mark.parametrize(
    "make", [pd.DataFrame, pl.DataFrame, pl.LazyFrame, pa.table, pa.record_batch]
)
def test_every_library_gives_the_same_frame(make):
    assert is_frame(make(COLUMNS))
    assert to_polars(make(COLUMNS)).to_dict(as_series=False) == COLUMNS


@pytest.mark.parametrize("other", [COLUMNS, "a.csv", np.eye(2), pd.Series([1]), None])
def test_other_things_are_no_frames(other):
    assert not is_frame(other)


def test_what_only_pandas_can_hold():
    frame = pd.DataFrame(
        {
            0: [85, "absent", np.nan],
            ("a", "b"): pd.Categorical(["x", None, "y"]),
            "whole": pd.array([1, None, 3]),
            "numbers": pd.Series([1, 2.5, None], dtype=object),
            "long": [10**40, 1, None],
            "day": pd.to_datetime(["2024-01-02", None, None]),
        }
    )
    assert to_polars(frame).to_dict(as_series=False) == {
        "0": ["85", "absent", None],
        "('a', 'b')": ["x", None, "y"],
        "whole": [1, None, 3],
        "numbers": [1, 2.5, None],
        "long": [str(10**40), "1", None],
        "day": [datetime(2024, 1, 2), None, None],
    }


def test_twin_columns_are_refused():
    with pytest.raises(ReductaError, match="“1”"):
        to_polars(pd.DataFrame([[0, 0]], columns=[1, "1"]))


def test_pandas_needs_no_pyarrow():
    script = """
import sys
sys.modules["pyarrow"] = None
import pandas as pd
from reducta import DecisionTable
from reducta.frames import to_polars
frame = pd.DataFrame({0: ["a", None], 1: pd.Categorical(["x", "y"]), 2: pd.array([None, 1])})
assert to_polars(frame).rows() == [("a", "x", None), (None, "y", 1)]
assert DecisionTable(frame, 1).values == (("a",), (1,))
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
