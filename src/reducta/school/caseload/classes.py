"""The students who are still taking each course, as that course's gradebook.

Deciding what a sheet's columns mean takes far longer than judging a class, so courses that have the
same columns on the same scales are read together, and the gradebook is then cut into classes.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from reducta.errors import ReductaError
from reducta.files.grid import Grid, plain_grid
from reducta.files.numbers import as_numbers, number
from reducta.messages import Message
from reducta.school.gradebook import Column, Gradebook, Options
from reducta.school.matching import as_named_in_sheet
from reducta.school.model import Model
from reducta.school.reading.by_course import course_name, find_courses
from reducta.school.reading.fields import Field
from reducta.school.reading.open import open_gradebook
from reducta.school.reading.plan import Request
from reducta.school.reading.transcript.grades import SMALL_SCALE
from reducta.school.reading.transcript.open import Transcript
from reducta.school.reading.transcript.sittings import Sittings
from reducta.school.reading.vocabulary import is_a

_FEWEST_MARKS = 10  # from which a course's marks can show a scale of their own
_OWN_SCALE = 0.5  # of the best mark in any course: a course that stays under it may have one
_SHIFTED = 0.1  # of the maximum: a mean this far from the model's needs a closer look
_HANDED_ON = ("shift", "means", "start", "as_of", "date_order", "namesakes")

Places = NDArray[np.unsignedinteger]


@dataclass(frozen=True, eq=False)
class Class:
    course: str
    sittings: Places  # of its students, in the order of its gradebook
    model: Model | None
    read: Callable[[Model | None], Gradebook]  # as that model, if any, would have it read


def open_classes(
    transcript: Transcript,
    options: Options,
    match: Mapping[str, str],
    model_of: Callable[[str], Model | None],
) -> Iterator[Class]:
    """Those of which anything is known so far."""
    pending = transcript.results.filter(pl.col("status").is_in(["open", "failed"]))["pending"]
    waiting = transcript.sittings.with_row_index("place")[pending.drop_nulls().sort()]
    for (at,), rows in waiting.partition_by("sheet", as_dict=True).items():
        sheet = _OpenRows(transcript, transcript.sheets[at], rows, options, match)
        yield from sheet.classes(model_of)


@dataclass(frozen=True, eq=False)
class _OpenRows:
    """The rows of one sheet that have no result."""

    transcript: Transcript
    sheet: Sittings
    rows: pl.DataFrame
    options: Options
    match: Mapping[str, str]

    def classes(self, model_of: Callable[[str], Model | None]) -> Iterator[Class]:
        together: dict[Hashable, list[tuple[str, Places, Model | None]]] = defaultdict(list)
        for course, places, filled, marks in self._courses():
            if not (filled or self.transcript.joined):
                continue
            model = model_of(course)
            alone = self.transcript.joined or self._stands_out(marks, model)
            columns = model and tuple(model.stages.columns)
            together[filled, columns, alone and course].append((course, places, model))
        sittings = self.rows["place"].to_numpy()
        for (filled, *_), courses in together.items():  # type: ignore[misc]
            whole = self._whole(filled, courses) if len(courses) > 1 else None
            start = 0
            for course, places, model in courses:
                part = whole and _part(whole, slice(start, start + len(places)))
                start += len(places)
                read = partial(self._class, course, places, filled, model, part)
                yield Class(course, sittings[places], model, read)

    @cached_property
    def _work(self) -> dict[Field, pl.Series]:
        """A column that tells of the course and not of the student, such as its hours, is none."""
        cells = {field: field.cells.gather(self.rows["row"]) for field in self.sheet.coursework}
        sizes = self.rows["course"].unique_counts()

        def varies(column: pl.Series) -> bool:
            pairs = pl.DataFrame([self.rows["course"], column.alias("cell")]).n_unique()
            return pairs > len(sizes) or sizes.to_numpy().max() < _FEWEST_MARKS

        return {field: it for field, it in cells.items() if it.count() and varies(it)}

    def _courses(self) -> Iterator[tuple[str, Places, tuple[Field, ...], dict[str, float]]]:
        """Each course's rows, its columns that have an entry, and the figures of their numbers."""
        fields = list(self._work)
        columns = {f"filled {f.at}": self._work[f].is_not_null() for f in fields}
        columns |= {f"mark {f.at}": as_numbers(self._work[f], f.decimal) for f in fields}
        frame = self.rows.select("course", **columns).with_row_index("place")
        marks = [pl.col(f"mark {field.at}") for field in fields]
        courses = frame.group_by("course", maintain_order=True).agg(
            "place",
            *(pl.col(f"filled {field.at}").any() for field in fields),
            *(it.max().name.prefix("best ") for it in marks),
            *(it.filter(it > 0).mean().name.prefix("mean ") for it in marks),
            *((it > 0).sum().name.prefix("count ") for it in marks),
        )
        usual = courses.select(pl.col("^best .*$").max().name.prefix("any ")).to_dicts()
        for places, row in zip(courses["place"], courses.drop("place").to_dicts(), strict=True):
            filled = tuple(field for field in fields if row[f"filled {field.at}"])
            yield row["course"], places.to_numpy(), filled, row | (usual[0] if usual else {})

    def _stands_out(self, figures: dict[str, float], model: Model | None) -> bool:
        """Whether a course's marks may be on another scale than the others', or its model's."""
        before = {it.name: it for it in self._expected(model)}
        for field in self._work:
            name, column = f"mark {field.at}", before.get(field.name)
            if figures[f"count {name}"] < _FEWEST_MARKS or (model and not column):
                continue
            best, mean = figures[f"best {name}"], figures[f"mean {name}"]
            if column and column.mean is not None:
                if best > column.maximum or abs(mean / column.maximum - column.mean) > _SHIFTED:
                    return True
            elif best <= _OWN_SCALE * figures[f"any best {name}"]:
                return True
        return False

    def _expected(self, model: Model | None) -> list[Column]:
        return as_named_in_sheet(model.stages.columns, self.match) if model else []

    def _whole(
        self, filled: Sequence[Field], courses: Sequence[tuple[str, Places, Model | None]]
    ) -> Gradebook | None:
        """None if they cannot be read together, as then the fault is to be traced to its course."""
        places = np.concatenate([each for _, each, _ in courses])
        expected = [replace(it, mean=None) for it in self._expected(courses[0][2])]
        grid = self._grid(places, filled, pl.int_range(len(places), eager=True) + 100_000)
        with suppress(ReductaError):
            return self._read(grid, self._request(grid, expected))
        return None

    def _class(
        self,
        course: str,
        places: Places,
        filled: Sequence[Field],
        its_model: Model | None,
        part: Gradebook | None,
        model: Model | None,
    ) -> Gradebook:
        if part and model is its_model:
            return part
        students = self.transcript.students[self.rows["student"].gather(places)]
        grid = self._grid(places, filled, students["id"], students["name"])
        request = self._request(grid, self._expected(model))
        if self.transcript.joined:
            owner = self.transcript.owners.get
            own = [it for it in self._joined[course] if owner(it.source, course) == course]
            request = request.choosing(join=own)
        return self._read(grid, replace(request, among_courses=True))

    @cached_property
    def _joined(self) -> Mapping[str, Sequence[Any]]:
        """Each course's part of the joined files. A wide sheet's courses get them whole."""
        by, joined = self.transcript.by, self.transcript.joined
        if not by or not all(map(self.sheet.sheet.matches, by)):
            return defaultdict(lambda: joined)
        courses = find_courses(self.sheet.sheet.grid, by)
        requests = courses.requests(Request(Options(join=joined)))
        parts = zip(map(course_name, courses.heights), requests, strict=True)
        return defaultdict(tuple, {name: request.options.join for name, request in parts})

    def _grid(
        self,
        places: Places,
        filled: Sequence[Field],
        ids: pl.Series,
        names: pl.Series | None = None,
    ) -> Grid:
        sheet, rows = self.sheet.sheet, self.rows["row"].gather(places)
        people = [("Student ID", ids), *([("Name", names)] if names is not None else [])]
        # A joined file may know the students by another id, such as their email.
        others = [f for f in sheet.fields if is_a(f.stem, "id")] if names is not None else []
        people += [(f.name, f.cells.gather(rows)) for f in others if f.name != "Student ID"]
        marks = [(field.name, self._work[field].gather(places)) for field in filled]
        grid = plain_grid(sheet.grid.source, [*people, *marks], sheet.grid.rows.gather(rows))
        maxima = [f"{field.maximum:g}" if field.maximum else "" for field in filled]
        titles = (["max points", *[""] * (len(people) - 1), *maxima],)
        return replace(grid, titles=titles if any(maxima) else ())

    def _request(self, grid: Grid, expected: Sequence[Column]) -> Request:
        """Of the settings about columns, only those about the ones that this grid has."""
        given, has = self.options, grid.header.__contains__
        options = Options(
            id="Student ID",
            pass_mark=given.pass_mark if "%" in str(given.pass_mark) else _share(given.pass_mark),
            out_of={name: it for name, it in given.out_of.items() if has(name)},
            use=list(filter(has, given.use)),
            **{name: getattr(given, name) for name in _HANDED_ON},
        )
        return Request(options, needs_outcome=False, expected=expected)

    @staticmethod
    def _read(grid: Grid, request: Request) -> Gradebook:
        book = open_gradebook(grid, request)
        assert isinstance(book, Gradebook)
        if len(book.ids) != grid.height:
            raise ReductaError(Message("caseload.not_a_class", file=grid.source))
        return book


def _share(pass_mark: float | str | None) -> str | None:
    """A course's pass mark, where it is out of 100, is that of its coursework too."""
    mark = number(str(pass_mark))
    return f"{mark:g}%" if mark and mark > SMALL_SCALE else None


def _part(book: Gradebook, rows: slice) -> Gradebook:
    apart = None if book.apart is None else book.apart[rows]
    cells = tuple(each[rows] for each in book.cells)
    return replace(book, ids=book.ids[rows], names=None, cells=cells, apart=apart)
