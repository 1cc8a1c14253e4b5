"""One table of many courses as a table for each."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import polars as pl

from reducta.errors import LimitError
from reducta.files.cells import as_text, tidy
from reducta.files.grid import Grid
from reducta.files.scan import Piece, Scan, natural
from reducta.messages import Message
from reducta.school.gradebook import Options
from reducta.school.reading.activity.records import Records
from reducta.school.reading.further import open_further
from reducta.school.reading.join import people_of
from reducta.school.reading.open import Table, first_rows, in_memory, open_table
from reducta.school.reading.owners import named_in, other_courses
from reducta.school.reading.people import identifying
from reducta.school.reading.plan import Request
from reducta.school.reading.sheet import ClassSheet, class_sheet

MAX_COURSES = 100_000
BUNDLE_CELLS = 50_000_000  # of the courses that one pass over a file brings into memory

Key = tuple[str | None, ...]

_ROW, _COURSE = "\0row", "\0course"  # no header holds a null character


@dataclass(frozen=True, eq=False)
class Courses:
    """A table's courses, in the order of their names. A key is a course's cells, as text."""

    table: Table
    sheet: ClassSheet  # of the table, or of its first rows
    places: Sequence[int]  # of the columns that name the course
    heights: dict[Key, int]
    nameless: int  # the rows that name no course

    @property
    def columns(self) -> list[str]:
        return [self.sheet.names[at] for at in self.places]

    def tables(self) -> Iterator[Table]:
        """Each course's rows, made only when they are asked for."""
        table = self.table
        if isinstance(table, Grid):
            return self._of_grid(table)
        names = [table.schema.names()[at] for at in self.places]
        if all(name in piece.keys for piece in table.pieces for name in names):
            return self._of_folders(table)
        return self._of_scan(table)

    def requests(self, request: Request, *, owned: bool = False) -> Iterator[Request]:
        """The request for each course, with its part of each further file, which is read once.

        With `owned`, a joined file that is plainly of one course is kept from the others.
        """
        options = request.options
        files = [open_further(it, options, self.columns) for it in options.join]
        joined = [self._parts(it, options if owned else None) for it in files]
        request = request.choosing(ignore=(*options.ignore, *self.columns))
        if options.outcomes is not None:
            grid = in_memory(open_table(options.outcomes, Options(encoding=options.encoding)))
            outcomes, nobody = self._parts(grid), grid.filter(grid.rows < 0)
            whole_class = all(map(class_sheet(grid).matches, self.columns))
            request = replace(request, whole_class=whole_class)
        for key in self.heights:
            own = request.choosing(join=[part for of in joined if (part := of(key))])
            if options.outcomes is not None:
                own = own.choosing(outcomes=outcomes(key) or nobody)
            yield replace(own, among_courses=True)

    def _parts(
        self, file: Records | Grid, options: Options | None = None
    ) -> Callable[[Key], Records | Table | None]:
        """A further file's rows for a course, by those of the columns of courses that it has."""
        has = file.people.columns.count if isinstance(file, Records) else class_sheet(file).matches
        shared = [name for name in self.columns if has(name)]
        parts: Mapping[Key, Records | Table] = {(): file}
        if options and not shared:
            return dict.fromkeys(self._owners(file, options), file).get
        if shared and isinstance(file, Records):
            parts = file.split(shared)
        elif shared and isinstance(file, Grid):
            theirs = find_courses(file, shared)
            parts = dict(zip(theirs.heights, theirs.tables(), strict=True))
        return lambda key: parts.get(tuple(key[self.columns.index(name)] for name in shared))

    def _owners(self, file: Records | Grid, options: Options) -> list[Key]:
        """The course that a file is named after, or else those whose students it may cover."""
        keys = list(self.heights)
        if name := named_in(file.source, list(map(course_name, keys))):
            return [key for key in keys if course_name(key) == name]
        sheet, table = self.sheet, self.table
        who = sheet.matches_any(identifying(sheet.fields, *sheet.roster(options.id).fields).columns)
        places = list(dict.fromkeys([*self.places, *(field.at for field in who)]))
        if isinstance(table, Grid):
            rows = pl.DataFrame({str(at): sheet.grid.columns[at] for at in places}).unique()
        else:
            rows = table.collect(table.frame.select(pl.nth(places)).unique())
        cells = dict(zip(places, rows.get_columns(), strict=True))
        enrolled = pl.DataFrame({field.name: as_text(tidy(cells[field.at])) for field in who})
        people = (
            file.people
            if isinstance(file, Records)
            else people_of(class_sheet(file), sheet, options)
        )
        others = other_courses(people, enrolled, self._numbers([cells[at] for at in self.places]))
        return [key for at, key in enumerate(keys) if at not in others]

    def _of_grid(self, grid: Grid) -> Iterator[Table]:
        """A row such as "Points Possible" goes with every course."""
        numbers = self._numbers([grid.columns[at] for at in self.places])
        students = grid.rows.is_in(self.sheet.grid.rows.implode())
        shared = (numbers.is_null() & ~students).arg_true()
        rows = numbers.to_frame().with_row_index(_ROW).partition_by(_COURSE, as_dict=True)
        for at, key in enumerate(self.heights):
            places = pl.concat([shared, rows[at,][_ROW]]).sort()
            columns = tuple(column.gather(places) for column in grid.columns)
            yield replace(grid, source=self._name(key), columns=columns, rows=grid.rows[places])

    def _of_folders(self, scan: Scan) -> Iterator[Table]:
        pieces: dict[Key, list[Piece]] = {}
        for piece in scan.pieces:
            first = scan.collect(piece.frame.select(pl.nth(self.places)).head(1))
            for key in _texts(first.get_columns()).rows():
                pieces.setdefault(key, []).append(piece)
        for key in self.heights:
            yield Scan(self._name(key), tuple(pieces[key]), scan.on_disk)

    def _of_scan(self, scan: Scan) -> Iterator[Table]:
        """A pass for each course would take too long, so small courses share one."""
        course = pl.struct(pl.nth(self.places)).map_batches(
            lambda cells: self._numbers(cells.struct.unnest().get_columns()),
            pl.get_index_type(),
            is_elementwise=True,
        )
        keys = list(self.heights)
        for bundle in self._bundles(len(scan.schema)):
            wanted = course.is_between(bundle[0], bundle[-1])
            height = self.heights[keys[bundle[0]]]
            if height * len(scan.schema) > BUNDLE_CELLS:
                yield Scan(self._name(keys[bundle[0]]), (Piece(scan.frame.filter(wanted), height),))
                continue
            query = scan.frame.with_columns(course.alias(_COURSE)).with_row_index(_ROW, 1)
            rows = scan.collect(query.filter(pl.col(_COURSE).is_between(bundle[0], bundle[-1])))
            parts = rows.partition_by(_COURSE, as_dict=True, include_key=False)
            for at in bundle:
                part = parts.pop((at,))
                grid = scan.grid(part.drop(_ROW), part[_ROW].cast(pl.Int64))
                yield replace(grid, source=self._name(keys[at]))

    def _bundles(self, width: int) -> Iterator[list[int]]:
        bundle: list[int] = []
        cells = 0
        for at, height in enumerate(self.heights.values()):
            if bundle and cells + height * width > BUNDLE_CELLS:
                yield bundle
                bundle, cells = [], 0
            bundle.append(at)
            cells += height * width
        yield from filter(None, [bundle])

    def _numbers(self, columns: Sequence[pl.Series]) -> pl.Series:
        """Each row's course, as its place among them."""
        rows = _texts(columns)
        known = pl.DataFrame(list(self.heights), rows.schema, orient="row").with_row_index(_COURSE)
        return rows.join(known, rows.columns, "left", maintain_order="left")[_COURSE]

    def _name(self, key: Key) -> str:
        return f"{self.sheet.grid.source} [{course_name(key)}]"


def course_name(key: Key) -> str:
    return " / ".join(map(str, key))


def find_courses(table: Table, by: Sequence[str]) -> Courses:
    sheet = first_rows(table)
    places = list(dict.fromkeys(field.at for field in sheet.find_all(by, "by")))
    if isinstance(table, Grid):
        counts = _texts([sheet.grid.columns[at] for at in places]).group_by(pl.all()).len()
    else:
        raw = table.collect(table.frame.group_by(pl.nth(places)).len(_ROW))
        texts = _texts(raw.drop(_ROW).get_columns())
        counts = texts.with_columns(len=raw[_ROW]).group_by(texts.columns).sum()
    if counts.height > MAX_COURSES:
        names = [sheet.names[at] for at in places]
        sizes = {"count": counts.height, "limit": MAX_COURSES, "columns": names}
        raise LimitError(Message("scale.too_many_courses", file=sheet.grid.source, **sizes), "by")
    named = sorted(
        counts.drop_nulls().rows(), key=lambda row: (natural(course_name(row[:-1])), row)
    )
    heights = {row[:-1]: row[-1] for row in named}
    return Courses(table, sheet, places, heights, int(counts["len"].sum()) - sum(heights.values()))


def _texts(columns: Sequence[pl.Series]) -> pl.DataFrame:
    return pl.DataFrame({str(at): as_text(tidy(cells)) for at, cells in enumerate(columns)})
