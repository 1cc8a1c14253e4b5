"""Data frames of other libraries, recognised without importing those libraries."""

import sys
from collections.abc import Hashable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

from reducta.errors import ReductaError
from reducta.messages import Message

if TYPE_CHECKING:
    import polars as pl

_FRAME_TYPES = {
    "polars": ("DataFrame", "LazyFrame"),
    "pandas": ("DataFrame",),
    "pyarrow": ("Table", "RecordBatch"),
}


def library_of(data: object) -> str | None:
    """The name of the library whose frame this is, or None if it is no frame."""
    for library, names in _FRAME_TYPES.items():
        module = sys.modules.get(library)
        if any(isinstance(data, getattr(module, name, ())) for name in names):
            return library
    return None


def is_frame(data: object) -> bool:
    """Whether this is a pandas, Polars (eager or lazy) or Arrow table."""
    return library_of(data) is not None


def to_polars(frame: Any) -> "pl.DataFrame":
    """The same table in Polars.

    Column labels become text, and so do the cells of a pandas column that mixes kinds of value.
    A pandas index is left behind.
    """
    import polars as pl

    if isinstance(frame, pl.DataFrame | pl.LazyFrame):
        return frame.collect() if isinstance(frame, pl.LazyFrame) else frame
    if library_of(frame) == "pyarrow":
        require_unique(frame.column_names)
        return pl.DataFrame(frame)
    require_unique([str(label) for label in frame.columns])
    return pl.DataFrame({str(label): _from_pandas(column) for label, column in frame.items()})


def list_column(lists: Iterable[tuple[Hashable, ...]], item: type) -> "pl.Series":
    """Polars is slow to take in a list, so each distinct one is given to it once.

    >>> list_column([("a",), (), ("a",)], str).to_list()
    [['a'], [], ['a']]
    """
    import polars as pl

    places: dict[tuple[Hashable, ...], int] = {}
    rows = [places.setdefault(each, len(places)) for each in lists]
    return pl.Series(list(places), dtype=pl.List(item)).gather(rows)


def require_unique(names: Sequence[Hashable]) -> None:
    """Refuse two columns of one name."""
    if len(set(names)) < len(names):
        last = {name: position for position, name in enumerate(names)}
        twin = next(name for position, name in enumerate(names) if last[name] != position)
        raise ReductaError(Message("table.twin_columns", name=str(twin)))


def _from_pandas(column: Any) -> "pl.Series":
    """One column. Polars' own conversion needs pyarrow for all but NumPy's numbers."""
    import numpy as np
    import polars as pl

    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
        return pl.Series(column.to_numpy(), nan_to_null=True)
    cells = column.astype(object).to_numpy(na_value=None).tolist()
    kinds = set(map(type, cells)) - {type(None)}
    if kinds == {str}:
        return pl.Series(cells, dtype=pl.String)
    if len(kinds) == 1 or kinds == {int, float}:
        series = pl.Series(cells, strict=False)
        if series.dtype != pl.Object and series.null_count() == column.isna().sum():
            return series
    return pl.Series([None if cell is None else str(cell) for cell in cells], dtype=pl.String)
