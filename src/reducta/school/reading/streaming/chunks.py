"""A plan for reading a gradebook, applied to one part of its rows."""

from dataclasses import dataclass, field, replace

import polars as pl

from reducta.files.cells import tidy
from reducta.files.grid import Grid, all_but, without_empty_rows
from reducta.messages import Message
from reducta.school.gradebook import Gradebook
from reducta.school.reading.plan import Plan
from reducta.school.reading.readers import CategoryReader
from reducta.school.reading.roster import Students, read_students
from reducta.school.reading.rows import other_rows
from reducta.school.reading.sheet import ClassSheet


@dataclass(frozen=True, eq=False)
class ChunkReader:
    """All that a worker needs to turn rows into students."""

    sheet: ClassSheet  # stands in for the table
    plan: Plan
    dropped: pl.Series  # the numbers of the rows that are no students, or repeat one
    renamed: dict[int, str] = field(default_factory=dict)  # the ids of namesakes, by row
    notes: tuple[Message, ...] | None = None  # on the students, if some stand twice

    @property
    def worded(self) -> set[int]:
        """The columns whose reading depends on which values they hold."""
        readers, outcome = self.plan.readers, self.plan.outcome
        texts = outcome and self.sheet.fields[outcome.at].cells.dtype == pl.String
        words = {outcome.at} if outcome and (texts or not outcome.marks) else set()
        return words | {reader.at for reader in readers if isinstance(reader, CategoryReader)}

    def reads_as(self, other: "ChunkReader") -> bool:
        return self._steps == other._steps

    @property
    def _steps(self) -> tuple[object, ...]:
        people = self.plan.roster.id is None, [each.at for each in self.plan.roster.fields]
        plan = self.plan
        cells = plan.readers, plan.outcome, plan.recoding, plan.standing
        return cells, people, self.dropped.to_list()

    def students(self, numbers: pl.Series, rows: pl.DataFrame) -> Grid:
        """The rows that are students. Only the cells that say who they are get tidied."""
        people = [each.at for each in self.plan.roster.fields]
        columns = tuple(tidy(cells) if at in people else cells for at, cells in enumerate(rows))
        grid = replace(self.sheet.grid, columns=columns, rows=numbers)
        if len(self.dropped):
            grid = grid.filter(~numbers.is_in(self.dropped.implode()))
        grid = without_empty_rows(grid, [grid.columns[at] for at in people])
        fields = [replace(it, cells=grid.columns[it.at], drawn=None) for it in self.sheet.fields]
        others = other_rows(grid, fields, whole=False) if people else {}
        return grid.filter(all_but(grid.height, list(others))) if others else grid

    def identities(self, grid: Grid) -> pl.Series:
        """What must differ from student to student. It is empty where only row numbers do."""
        roster = self.plan.roster
        if roster.id:
            return grid.columns[roster.id.at]
        return roster.read(grid)[0] if roster.names else pl.Series()

    def read(self, grid: Grid) -> Gradebook:
        students = Students(*self._people(grid), notes=())
        return self.plan.gradebook(self.sheet, grid, students, self.plan.cells(self.sheet, grid))

    def outline(self) -> Gradebook:
        """The gradebook without its students."""
        grid = self.sheet.grid
        nobody = grid.filter(pl.repeat(False, grid.height, eager=True))
        notes = self.notes or read_students(nobody, self.plan.roster, []).notes
        return replace(self.read(nobody), notes=(*self.plan.notes, *notes))

    def with_each_once(self, twins: Grid) -> "ChunkReader":
        """Settle the students who share an id, as in any gradebook."""
        found = read_students(twins, self.plan.roster, self.plan.cells(self.sheet, twins))
        if found.keep is not None:
            dropped = pl.concat([self.dropped, twins.rows.filter(~found.keep)])
            return replace(self, dropped=dropped, notes=found.notes)
        renamed = {} if self.plan.roster.id else dict(zip(twins.rows, found.ids, strict=True))
        return replace(self, renamed=renamed, notes=found.notes)

    def _people(self, grid: Grid) -> tuple[pl.Series, pl.Series | None]:
        """Ids that are whole numbers stay so, as text for millions takes longer than the rest."""
        roster = self.plan.roster
        ids = self.identities(grid) if roster.fields else grid.rows
        if ids.dtype.is_integer() and not ids.has_nulls():
            return ids, replace(roster, id=None).read(grid)[1] if roster.names else None
        ids, names = roster.read(grid)
        if self.renamed:
            ids = grid.rows.replace_strict(self.renamed, default=None).fill_null(ids)
        return ids, names
