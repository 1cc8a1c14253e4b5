"""A plan for reading a gradebook, applied to one part of its rows."""

from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from reducta.files.grid import Grid, without_empty_rows
from reducta.messages import Message
from reducta.school.gradebook import Gradebook
from reducta.school.reading.gradebooks import read_column
from reducta.school.reading.plan import Plan
from reducta.school.reading.readers import CategoryReader
from reducta.school.reading.roster import read_students
from reducta.school.reading.sheet import ClassSheet


@dataclass(frozen=True, eq=False)
class Recipe:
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
        words = {outcome.at} if outcome and not outcome.marks else set()
        return words | {reader.at for reader in readers if isinstance(reader, CategoryReader)}

    def reads_as(self, other: "Recipe") -> bool:
        def steps(recipe: Recipe) -> tuple[object, ...]:
            plan, roster = recipe.plan, recipe.plan.roster
            people = roster.id is None, [each.at for each in roster.fields]
            return plan.readers, plan.outcome, people, recipe.dropped.to_list()

        return steps(self) == steps(other)

    def students(self, grid: Grid) -> Grid:
        """The rows of a part that are students."""
        if len(self.dropped):
            grid = grid.filter(~grid.rows.is_in(self.dropped.implode()))
        return without_empty_rows(grid)

    def identities(self, grid: Grid) -> pl.Series:
        """What must differ from student to student. It is empty where only row numbers do."""
        roster = self.plan.roster
        if roster.id:
            return grid.columns[roster.id.at]
        return roster.read(grid)[0] if roster.names else pl.Series()

    def read(self, grid: Grid) -> Gradebook:
        """Ids that are whole numbers stay so, as text for millions takes longer than the rest."""
        cells, roster = self._cells(grid), self.plan.roster
        ids = self.identities(grid)
        if ids.dtype.is_integer() and not ids.has_nulls():
            names = replace(roster, id=None).read(grid)[1] if roster.names else None
        else:
            ids, names = roster.read(grid)
        if self.renamed:
            ids = grid.rows.replace_strict(self.renamed, default=None).fill_null(ids)
        outcome, count = self.plan.outcome, len(self.plan.readers)
        return Gradebook(
            source=grid.source,
            ids=ids,
            names=names,
            columns=tuple(reader.column for reader in self.plan.readers),
            cells=tuple(column.to_numpy() for column in cells[:count]),
            outcome=outcome.outcome if outcome else None,
            failed=cells[count].to_numpy().astype(np.int8) if outcome else None,
            skipped=self.plan.skipped,
            notes=self.plan.notes,
            headers=self.sheet.names,
        )

    def outline(self) -> Gradebook:
        """The gradebook without its students."""
        grid = self.sheet.grid
        nobody = grid.filter(pl.repeat(False, grid.height, eager=True))
        notes = self.notes or read_students(nobody, self.plan.roster, []).notes
        return replace(self.read(nobody), notes=(*self.plan.notes, *notes))

    def with_each_once(self, twins: Grid) -> "Recipe":
        """Settle the rows that share an id, as in any gradebook."""
        twins = self.students(twins)
        found = read_students(twins, self.plan.roster, self._cells(twins))
        if found.keep is not None:
            dropped = pl.concat([self.dropped, twins.rows.filter(~found.keep)])
            return replace(self, dropped=dropped, notes=found.notes)
        renamed = {} if self.plan.roster.id else dict(zip(twins.rows, found.ids, strict=True))
        return replace(self, renamed=renamed, notes=found.notes)

    def _cells(self, grid: Grid) -> list[pl.Series]:
        """Each column that is read, and last any outcome."""
        fields = tuple(replace(each, cells=grid.columns[each.at]) for each in self.sheet.fields)
        sheet, plan = replace(self.sheet, grid=grid, fields=fields), self.plan
        return [read_column(sheet, reader) for reader in (*plan.readers, plan.outcome) if reader]
