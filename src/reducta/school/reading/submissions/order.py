"""The order of the term, in a table that has no column for each assessment."""

from collections.abc import Sequence
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter

import polars as pl

from reducta.errors import ReductaError
from reducta.files.scan import natural
from reducta.messages import Message
from reducta.school.reading.activity.dates import read_days
from reducta.school.reading.fields import Field
from reducta.school.reading.vocabulary import is_a

_DATE_ORDERS = ("dmy", "mdy")


def moments(cells: pl.Series) -> pl.Series | None:
    """Numbers, or dates that start with the year, as numbers. None if a cell is neither."""
    numbers = cells.cast(pl.Float64, strict=False)
    if numbers.count() < cells.count():
        digits = cells.str.extract_groups(
            r"^(\d{4})\D+(\d\d?)\D+(\d\d?)(?:\D+(\d\d?):(\d\d)(?::(\d\d))?)?"
        )
        year, month, day, *clock = digits.struct.unnest().cast(pl.Float64)
        hours, minutes, seconds = (part.fill_null(0) for part in clock)
        if cells.str.contains(r"(?i)[ap]m|[上下]午").any():
            hours = hours % 12 + 12 * cells.str.contains(r"(?i)pm|下午").cast(pl.Int8)
        numbers = (((year * 12 + month) * 31 + day) * 24 + hours) * 3600 + minutes * 60 + seconds
    return numbers if 0 < numbers.count() == cells.count() else None


def term_order(
    firsts: pl.DataFrame,
    names: Sequence[str],
    dates: Sequence[Field],
    file: str,
    date_order: str | None,
) -> tuple[list[int], Message]:
    """The assessments by date, else as each student's rows have them, else by name.

    `firsts` has the `student`, `assessment` and `row` of each first attempt, in the file's order.
    Whether day or month comes first is asked only if neither gives the order that the rest shows.
    """

    def by_times(times: pl.Series) -> list[int]:
        timed = firsts.with_columns(time=times.gather(firsts["row"]))
        middle = dict(timed.group_by("assessment").agg(pl.col("time").median()).rows())
        late = {at: float("inf") if time is None else time for at, time in middle.items()}
        return sorted(_by_name(names), key=late.__getitem__)

    for field in dates:
        why = Message("scale.order_dates", column=field.name)
        if (times := moments(field.cells)) is not None:
            return by_times(times), why
        try:
            if (days := read_days(field.cells, file, date_order).numbers).count():
                return by_times(days), why
        except ReductaError as error:
            if not error.questions:  # they are no dates
                continue
            one, other = (by_times(read_days(field.cells, file, it).numbers) for it in _DATE_ORDERS)
            if one == other:
                return one, why
            if _without_dates(firsts, names)[0] not in (one, other):
                raise
            break
    return _without_dates(firsts, names)


def _without_dates(firsts: pl.DataFrame, names: Sequence[str]) -> tuple[list[int], Message]:
    order = _by_rows(firsts, len(names))
    listed = [names[at] for at in order]
    if listed in (sorted(listed), sorted(listed, key=str.casefold)):  # merely sorted, or no order
        return _by_name(names), Message("scale.order_names")
    return order, Message("scale.order_rows")


def _by_rows(firsts: pl.DataFrame, count: int) -> list[int]:
    """Empty if the students' rows contradict each other."""
    steps = firsts.sort("student", maintain_order=True).select(
        "assessment",
        before=pl.col("assessment").shift(),
        same=pl.col("student") == pl.col("student").shift(),
    )
    sorter = TopologicalSorter[int](dict.fromkeys(range(count), ()))
    for later, earlier, _ in steps.filter("same").unique().sort(pl.all()).rows():
        sorter.add(later, earlier)
    with suppress(CycleError):
        return list(sorter.static_order())
    return []


def _by_name(names: Sequence[str]) -> list[int]:
    def key(at: int) -> tuple[bool, list[str]]:
        return is_a(names[at], "final", "result", "final_grade"), natural(names[at])

    return sorted(range(len(names)), key=key)
