"""Cross tables as packed rows, from whatever holds them."""

from collections.abc import Hashable
from numbers import Real
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reducta import bits, frames
from reducta.bits import Words
from reducta.errors import LimitError, ReductaError
from reducta.fca.names import Names
from reducta.messages import Message

if TYPE_CHECKING:
    import polars as pl

MAX_CELLS = 2**34  # 2 GB of packed rows
_WORDS_AT_ONCE = 2**16  # stays in the processor's cache


class Incidence(NamedTuple):
    """Packed rows, with the names that their source had."""

    rows: Words
    width: int
    objects: Names | None = None
    attributes: Names | None = None


def incidence_of(table: Any) -> Incidence:
    """Pack an array, nested lists, a SciPy sparse matrix or a data frame."""
    if hasattr(table, "tocoo"):
        return _of_sparse(table)
    if frames.is_frame(table):
        return _of_frame(table)
    cells = matrix_of(table)
    if odd := _first_odd(cells):
        raise _not_boolean(cells[odd], *odd)
    return Incidence(bits.pack(cells.astype(np.bool_, copy=False)), cells.shape[1])


def matrix_of(table: Any, dtype: type | None = None) -> NDArray[Any]:
    """An array or nested lists as an array with two axes."""
    try:
        cells = np.asarray(table, dtype)
    except ValueError as error:  # Rows of different lengths.
        raise ReductaError(Message("context.not_a_table")) from error
    if cells.shape == (0,):
        cells = cells.reshape(0, 0)
    if cells.ndim != 2:
        raise ReductaError(Message("context.not_a_table"))
    return cells


def require_share(setting: str, value: object) -> None:
    """Refuse anything but a number from 0 to 1."""
    if not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise ReductaError(Message("context.not_a_share", setting=setting, value=value), setting)


def require_size(height: int, width: int) -> None:
    """Refuse a context before room is made for it."""
    if bits.word_count(height) * bits.word_count(width) * 64 * 64 > MAX_CELLS:
        message = Message("context.too_large", objects=height, attributes=width, limit=MAX_CELLS)
        raise LimitError(message)


def pack_crosses(
    objects: NDArray[np.integer], attributes: NDArray[np.integer], height: int, width: int
) -> Words:
    """The rows that have a cross at each (object, attribute) pair, and nowhere else."""
    require_size(height, width)
    rows = np.zeros((height, bits.word_count(width)), np.uint64)
    places = objects.astype(np.intp) * rows.shape[1] + (attributes >> 6).astype(np.intp)
    np.bitwise_or.at(rows.ravel(), places, np.uint64(1) << (attributes & 63).astype(np.uint64))
    return rows


def transpose(rows: Words, width: int) -> Words:
    """The packed columns of packed rows.

    >>> transpose(np.array([[1], [3]], np.uint64), 2).tolist()
    [[3], [2]]
    """
    words = rows.shape[1]
    columns = np.empty((width, bits.word_count(len(rows))), np.uint64)
    step = max(8, _WORDS_AT_ONCE // (64 * words))
    for start in range(0, columns.shape[1], step):
        count = min(step, columns.shape[1] - start)
        padded = np.zeros((64 * count, words), np.uint64)
        part = rows[64 * start : 64 * (start + count)]
        padded[: len(part)] = part
        squares = padded.reshape(count, 64, words).transpose(1, 2, 0).copy()
        _flip_squares(squares)
        columns[:, start : start + count] = squares.swapaxes(0, 1).reshape(-1, count)[:width]
    return columns


def _flip_squares(squares: Words) -> None:
    """Transpose each 64 × 64 square of bits along axis 0, by swapping ever smaller corners."""
    for size in (32, 16, 8, 4, 2, 1):
        halves = squares.reshape(32 // size, 2, -1)
        upper, lower = halves[:, 0], halves[:, 1]
        change = ((upper >> size) ^ lower) & np.uint64((2**64 - 1) // (2**size + 1))
        lower ^= change
        upper ^= change << size


def _of_sparse(matrix: Any) -> Incidence:
    if matrix.ndim != 2:
        raise ReductaError(Message("context.not_a_table"))
    entries = matrix.tocoo()
    if odd := _first_odd(entries.data):
        raise _not_boolean(entries.data[odd], entries.row[odd], entries.col[odd])
    crossed = entries.data != 0
    rows = pack_crosses(entries.row[crossed], entries.col[crossed], *matrix.shape)
    return Incidence(rows, matrix.shape[1])


def _of_frame(source: Any) -> Incidence:
    frame = frames.to_polars(source)
    series = columns_of(frame)
    height = len(source) if frames.library_of(source) == "pandas" else frame.height
    objects, attributes = labels_of(source, frame.columns)
    worded = height and len(series) > 1 and series[0].dtype.to_python() is str
    if worded and series[0].is_unique().all():
        objects, attributes = series.pop(0).to_list(), attributes[1:]
    columns = np.empty((len(series), bits.word_count(height)), np.uint64)
    for position, column in enumerate(series):
        cells = column.to_numpy()
        if odd := _first_odd(cells):
            raise _not_boolean(column[odd[0]], odd[0], attributes[position])
        columns[position] = bits.pack(cells.astype(np.bool_, copy=False))
    return Incidence(transpose(columns, height), len(series), objects, attributes)


def columns_of(frame: "pl.DataFrame") -> list["pl.Series"]:
    """The columns without their names, as Polars takes a name such as "^a$" for a pattern."""
    return [column.alias("") for column in frame.get_columns()]


def labels_of(frame: Any, headers: Names) -> tuple[Names | None, Names]:
    """The names of a frame's rows and columns. Only pandas names rows, or columns by number."""
    if frames.library_of(frame) != "pandas":
        return None, headers
    numbered = np.array_equal(frame.index, np.arange(len(frame)))
    return None if numbered else frame.index.tolist(), frame.columns.tolist()


def _first_odd(cells: NDArray[Any]) -> tuple[int, ...] | None:
    """Where the first value lies that is none of True, False, 1 and 0."""
    if cells.dtype == np.bool_ or not cells.size:
        return None
    if cells.dtype.kind in "iuf":
        odd = (cells != 0) & (cells != 1)
    else:
        odd = ~np.vectorize(_is_boolean)(cells)
    return tuple(map(int, np.unravel_index(odd.argmax(), odd.shape))) if odd.any() else None


def _is_boolean(value: object) -> bool:
    return isinstance(value, int | float | np.bool_ | np.number) and value in (0, 1)


def _not_boolean(value: object, row: int, column: Hashable) -> ReductaError:
    return ReductaError(Message("context.not_boolean", value=str(value), row=row, column=column))
