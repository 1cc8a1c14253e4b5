"""The columns that some rules need, found by name in a frame, an array or a table."""

import re
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from numbers import Integral, Number
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reducta import frames
from reducta.errors import ReductaError
from reducta.messages import Message
from reducta.rough.data.coding import MISSING, Codes, Values
from reducta.rough.data.columns import encode
from reducta.rough.data.relation import Flags
from reducta.rough.data.rows import DistinctRows, abridged

_TRUTHS = {"true": 1.0, "false": 0.0}
_INTERVAL = re.compile(r"([\[(])([^,]+), ?([^,]+)([\])])")
_MIDNIGHT = re.compile(r"[ T]00:00:00(\.0+)?$")


class Numbers:
    """A column of numbers, with NaN for a missing one. It needs no coding."""

    def __init__(self, cells: NDArray[Any]) -> None:
        self.cells = cells

    def numbers(self, rows: slice) -> NDArray[Any]:
        return self.cells[rows]

    def missing(self, rows: slice) -> Flags:
        cells = self.cells[rows]
        return cells != cells  # type: ignore[no-any-return]

    def equal(self, rows: slice, value: Any) -> Flags:
        cells = self.cells[rows]
        if isinstance(value, Number | np.bool_):
            return cells == value  # type: ignore[no-any-return]
        return _described(cells, value)


class Labels:
    """A coded column of any values."""

    def __init__(self, codes: Codes, values: Values) -> None:
        self.codes, self.values = codes, values

    def numbers(self, rows: slice) -> NDArray[np.float64]:
        return self._numbers.take(self.codes[rows])

    def missing(self, rows: slice) -> Flags:
        return self.codes[rows] == MISSING  # type: ignore[no-any-return]

    def equal(self, rows: slice, value: Any) -> Flags:
        """The value itself or, where the column lacks it, the same written in another type.

        One file's "2" is another's 2, and JSON has no dates. Two texts are equal only as typed.
        """
        if (code := self._codes.get(value)) is not None:
            return self.codes[rows] == code  # type: ignore[no-any-return]
        if isinstance(value, Number | np.bool_):
            alike = self._spelled == value
        else:
            alike = _described(self._spelled, value)
            alike[self._as_text.get(_text(value), [])] = True
            if isinstance(value, str) and not _INTERVAL.fullmatch(value):
                alike &= ~self._typed_as_text
        return alike.take(self.codes[rows])  # type: ignore[no-any-return]

    # In these arrays, the last entry is for the code of a missing value.

    @cached_property
    def _numbers(self) -> NDArray[np.float64]:
        return np.array([*map(_number, self.values), np.nan])

    @cached_property
    def _spelled(self) -> NDArray[np.float64]:
        return np.array([*map(_number_or_truth, self.values), np.nan])

    @cached_property
    def _typed_as_text(self) -> Flags:
        return np.array([*(isinstance(value, str) for value in self.values), False])

    @cached_property
    def _codes(self) -> dict[Any, int]:
        return {value: code for code, value in enumerate(self.values)}

    @cached_property
    def _as_text(self) -> dict[str, list[int]]:
        return {_text(value): [code] for code, value in enumerate(self.values)}


Column = Numbers | Labels


def table_columns(table: DistinctRows, wanted: Iterable[Hashable]) -> dict[Hashable, Column]:
    """Some attributes of a table's distinct rows."""
    places = _locate(wanted, table.attributes, table.attributes, True)
    return {name: Labels(table.codes[:, at], table.values[at]) for name, at in places.items()}


def read_columns(
    data: Any, wanted: Iterable[Hashable], attributes: Sequence[Hashable]
) -> tuple[int, dict[Hashable, Column]]:
    """The number of rows, and the wanted columns. Unnamed columns stand as the `attributes` do."""
    if type(data) is np.ndarray and data.ndim == 2 and data.dtype.kind in "biuf":
        places = _locate(wanted, attributes, range(data.shape[1]), False)
        return len(data), {name: Numbers(data[:, at]) for name, at in places.items()}
    if library := frames.library_of(data):
        frame = data if library == "pandas" else frames.to_polars(data)
        return len(frame), _frame_columns(frame, wanted, attributes)
    names, (codes, values) = encode(data)
    places = _locate(wanted, attributes, names, not isinstance(names, range))
    return codes.shape[1], {name: Labels(codes[at], values[at]) for name, at in places.items()}


def _frame_columns(
    frame: Any, wanted: Iterable[Hashable], attributes: Sequence[Hashable]
) -> dict[Hashable, Column]:
    names, polars = list(frame.columns), not hasattr(frame, "iloc")
    frames.require_unique(names)
    named = names != list(range(len(names)))
    columns: dict[Hashable, Column] = {}
    others = {}
    for name, at in _locate(wanted, attributes, names, named).items():
        series = frame[names[at]]
        dtype = series.dtype
        plain = isinstance(dtype, np.dtype) and dtype.kind in "biuf"
        if plain or (
            polars and (dtype.is_float() or dtype.is_integer()) and "128" not in str(dtype)
        ):
            columns[name] = Numbers(series.to_numpy())
        else:
            others[name] = names[at]
    if others:
        _, coded = encode(frame[list(others.values())])
        columns |= zip(others, map(Labels, coded.codes, coded.values), strict=True)
    return columns


def _locate(
    wanted: Iterable[Hashable],
    attributes: Sequence[Hashable],
    names: Sequence[Hashable],
    named: bool,
) -> dict[Hashable, int]:
    """Where each wanted attribute is: by name, or by position if either side has no names."""
    indexed = all(isinstance(name, Integral) for name in attributes[:1])
    textual = not any(isinstance(name, Integral) for name in names[:1])
    if len(names) == len(attributes) and (not named or (indexed and textual)):
        names = attributes
    elif not named and attributes and not (indexed and len(names) == len(attributes) + 1):
        # With one column more, it is the table's own array, the decision's column included.
        raise ReductaError(Message("rules.other_width", count=len(attributes), width=len(names)))
    places = dict(zip(names, range(len(names)), strict=True))
    if absent := [str(name) for name in wanted if name not in places]:
        raise ReductaError(Message("rules.absent_columns", names=abridged(absent)))
    return {name: places[name] for name in wanted}


def _described(numbers: NDArray[Any], value: Any) -> Flags:
    """The numbers that a value spells: one number, true or false, or an interval like "[1, 5)"."""
    interval = _INTERVAL.fullmatch(str(value))
    if not interval:
        return numbers == _number_or_truth(value)  # type: ignore[no-any-return]
    low, high = np.float64(_number(interval[2])), np.float64(_number(interval[3]))
    above = numbers >= low if interval[1] == "[" or np.isinf(low) else numbers > low
    below = numbers <= high if interval[4] == "]" or np.isinf(high) else numbers < high
    return above & below


def _text(value: Any) -> str:
    """A value as a file would hold it, which for a time at midnight is the date alone."""
    return _MIDNIGHT.sub("", str(value))


def _number_or_truth(value: Any) -> float:
    return _TRUTHS.get(str(value).lower(), _number(value))


def _number(value: Any) -> float:
    """A number typed as text still counts. Other text equals no number and passes no threshold."""
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return np.nan
