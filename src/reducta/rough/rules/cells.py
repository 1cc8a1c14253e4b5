"""The columns that some rules need, found by name in a frame, an array or a table."""

import re
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from math import inf, nextafter
from numbers import Integral, Number
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reducta import frames
from reducta.errors import ReductaError
from reducta.messages import Message
from reducta.rough.data.checks import abridged
from reducta.rough.data.coding import MISSING, Codes, Values, code_array
from reducta.rough.data.columns import encode
from reducta.rough.data.relation import Flags
from reducta.rough.data.rows import DistinctRows
from reducta.rough.rules.rule import as_number

Rows = slice | NDArray[np.intp]

_TRUTHS = {"true": 1.0, "false": 0.0}
_INTERVAL = re.compile(r"([\[(])([^,]+), ?([^,]+)([\])])")
_MIDNIGHT = re.compile(r"[ T]00:00:00(\.0+)?$")


class Numbers:
    """A column of numbers, with NaN for a missing one. It needs no coding."""

    def __init__(self, cells: NDArray[Any]) -> None:
        self.cells = cells

    def numbers(self, rows: Rows) -> NDArray[Any]:
        return self.cells[rows]

    def missing(self, rows: Rows) -> Flags:
        cells = self.cells[rows]
        return cells != cells  # type: ignore[no-any-return]

    def equal(self, rows: Rows, value: Any) -> Flags:
        cells = self.cells[rows]
        if isinstance(value, Number | np.bool_):
            return cells == value  # type: ignore[no-any-return]
        return _described(cells, value)

    def coded(self) -> "Labels":
        codes, values = code_array(self.cells[None])
        return Labels(codes[0], values[0])


class Labels:
    """A coded column of any values."""

    def __init__(self, codes: Codes, values: Values) -> None:
        self.codes, self.values = codes, values

    def numbers(self, rows: Rows) -> NDArray[np.float64]:
        return self._numbers.take(self.codes[rows])

    def missing(self, rows: Rows) -> Flags:
        return self.codes[rows] == MISSING  # type: ignore[no-any-return]

    def equal(self, rows: Rows, value: Any) -> Flags:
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

    def coded(self) -> "Labels":
        return self

    def positions(self, values: Sequence[Any]) -> NDArray[np.intp]:
        """Each cell's place among other values: their number if it is none, and -1 if missing."""
        places = {_text(value): at for at, value in enumerate(values)}
        places |= {value: at for at, value in enumerate(values)}
        found = [places.get(own, places.get(_text(own), len(values))) for own in self.values]
        return np.array([*found, MISSING], np.intp).take(self.codes)

    # In these arrays, the last entry is for the code of a missing value.

    @cached_property
    def _numbers(self) -> NDArray[np.float64]:
        if isinstance(self.values, np.ndarray) and self.values.dtype.kind in "biuf":
            return np.append(self.values, np.nan)
        return np.array([*map(_least_number, self.values), np.nan])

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


class Matrix(Mapping[Hashable, Column]):
    """Some columns of a 2-D array of numbers, which a kernel can read in place."""

    def __init__(self, cells: NDArray[Any], places: dict[Hashable, int]) -> None:
        self.cells, self.places = cells, places

    def __getitem__(self, name: Hashable) -> Column:
        return Numbers(self.cells[:, self.places[name]])

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self.places)

    def __len__(self) -> int:
        return len(self.places)


def table_columns(table: DistinctRows, wanted: Iterable[Hashable]) -> dict[Hashable, Column]:
    """Some attributes of a table's distinct rows."""
    places = _locate(wanted, table.attributes, table.attributes, True)
    return {name: Labels(table.codes[:, at], table.values[at]) for name, at in places.items()}


def read_columns(
    data: Any, wanted: Iterable[Hashable], attributes: Sequence[Hashable]
) -> tuple[int, Mapping[Hashable, Column]]:
    """The number of rows, and the wanted columns. Unnamed columns stand as the `attributes` do."""
    if type(data) is np.ndarray and data.ndim == 2 and data.dtype.kind in "biuf":
        places = _locate(wanted, attributes, range(data.shape[1]), False)
        return len(data), Matrix(data, places)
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


def interval_ends(value: Any) -> tuple[float, bool, float, bool] | None:
    """Each end of an interval like "[1, 5)", and whether it belongs. An infinite one does."""
    interval = _INTERVAL.fullmatch(str(value))
    if not interval:
        return None
    low, high = as_number(interval[2]), as_number(interval[3])
    ends = low, interval[1] == "[" or low == -inf, high, interval[4] == "]" or high == inf
    return ends if low <= high else None


def _described(numbers: NDArray[Any], value: Any) -> Flags:
    """The numbers that a value spells: one number, true or false, or an interval."""
    if not (ends := interval_ends(value)):
        return numbers == _number_or_truth(value)  # type: ignore[no-any-return]
    low, high = np.float64(ends[0]), np.float64(ends[2])
    above: Flags = numbers >= low if ends[1] else numbers > low
    return above & (numbers <= high if ends[3] else numbers < high)


def _least_number(value: Any) -> float:
    """What a threshold is held against: a number, or the least one in an interval."""
    number = as_number(value)
    if number == number:
        return number
    if ends := interval_ends(value):
        return ends[0] if ends[1] else nextafter(ends[0], inf)
    if isinstance(value, str) and any(map(str.isdecimal, value)):  # "45 kg" is not missing
        raise ReductaError(Message("rules.no_plain_number", value=value))
    return number


def _text(value: Any) -> str:
    """A value as a file would hold it, which for a time at midnight is the date alone."""
    return _MIDNIGHT.sub("", str(value))


def _number_or_truth(value: Any) -> float:
    return _TRUTHS.get(str(value).lower(), as_number(value))
