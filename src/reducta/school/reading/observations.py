"""Read a sheet of the traits that were observed in each student, or that each reported."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from reducta.errors import ReductaError
from reducta.files.cells import MAX_TEXT_CELLS, require_shape
from reducta.files.grid import distinct_names
from reducta.files.source import Source
from reducta.messages import Message
from reducta.school.gradebook import Options, Outcome, Skipped
from reducta.school.reading.fields import Field
from reducta.school.reading.open import in_memory, open_table
from reducta.school.reading.roster import Roster, Students, read_students
from reducta.school.reading.sheet import ClassSheet
from reducta.school.reading.survey.columns import ColumnReader
from reducta.school.reading.survey.cutting import cut_scales, order_questions
from reducta.school.reading.survey.layout import log_roster, observation_sheet, spelled_alike
from reducta.school.reading.survey.lists import Names
from reducta.school.reading.survey.outcome import read_outcome, with_outcome
from reducta.school.reading.survey.scales import Scale
from reducta.school.reading.survey.traits import Held, Trait


@dataclass(frozen=True, eq=False)
class Observations:
    """Which student has which trait."""

    source: str  # the file's name, for messages
    ids: tuple[str, ...]  # as typed; names or row numbers where the sheet has no ids
    names: tuple[str, ...] | None
    origins: tuple[Trait, ...]
    matrix: NDArray[np.bool_]  # a row per student, a column per trait
    scales: tuple[Scale, ...]
    outcome: Outcome | None
    failed: NDArray[np.int8] | None  # 1, 0, or -1 where the outcome is unknown
    skipped: tuple[Skipped, ...]  # columns
    notes: tuple[Message, ...]  # what was chosen unasked
    cautions: tuple[Message, ...]  # cells that were not understood, and may hide a difficulty
    headers: tuple[str, ...]  # every column's name, used or not, for a form to offer

    @property
    def traits(self) -> tuple[str, ...]:
        """The names of the matrix's columns."""
        return tuple(trait.name for trait in self.origins)


def read_observations(source: Source, options: Options, threshold: float = 0.5) -> Observations:
    """Read ticks, degrees, answers on a scale and lists of traits.

    Parameters
    ----------
    source
        A file or a data frame: a row per student, or a dated log with a row per entry.
    options
        Those of `groups` apply.
    threshold
        A degree between 0 and 1 is a tick from here up.

    Returns
    -------
    Observations
        The students, the traits and who has which, with notes on what was chosen unasked.

    Examples
    --------
    >>> sheet = pl.DataFrame({"Name": ["Ada", "Bo"], "Shy": ["yes", "no"], "Fear": ["no", "mild"]})
    >>> seen = read_observations(sheet, Options())
    >>> seen.traits, seen.matrix.tolist()
    (('Shy', 'Fear: mild'), [[True, False], [False, True]])
    """
    sheet = observation_sheet(in_memory(open_table(source, options)), options)
    sheet, target = with_outcome(sheet, options)
    roster = sheet.roster(options.id)
    skipped = _set_aside(sheet, roster, target, options)
    fields = [field for field in sheet.fields if field not in skipped and field is not target]
    people = (column for column in roster.read(sheet.grid) if column is not None)
    names = Names(name for column in people for name in column.to_list())
    reader = ColumnReader(sheet, fields, names, options, threshold)
    readings, scales = cut_scales({field: reader.read(field) for field in fields}, reader, options)
    skipped |= {field: why for field, why in readings.items() if isinstance(why, Message)}
    traits = {field: held for field, held in readings.items() if not isinstance(held, Message)}
    logged, doubts = log_roster(sheet, roster, options.layout)
    if questions := [*doubts, *reader.questions(), *order_questions(reader, usable=len(traits))]:
        raise ReductaError.asking(questions)
    origins, columns = _merged(sheet, traits)
    outcome, failed, said = read_outcome(sheet, target, options)
    series = [*columns, *([] if failed is None else [failed])]
    students, cells = _students(sheet, roster, logged, series)
    return Observations(
        source=sheet.grid.source,
        ids=tuple(students.ids.to_list()),
        names=None if students.names is None else tuple(students.names.to_list()),
        origins=origins,
        matrix=np.array(cells[: len(columns)]).T,
        scales=scales,
        outcome=outcome,
        failed=None if failed is None else cells[-1].astype(np.int8),
        skipped=tuple(Skipped(f.name, skipped[f]) for f in sheet.fields if f in skipped),
        notes=(*sheet.notes, *reader.notes, *reader.unanswered(traits), *said, *students.notes),
        cautions=tuple(reader.cautions),
        headers=sheet.names,
    )


def _set_aside(
    sheet: ClassSheet, roster: Roster, target: Field | None, options: Options
) -> dict[Field, Message]:
    used = sheet.find_all(options.use, "use")
    identity = [field for field in roster.fields if field not in (*used, target)]
    ignored = dict.fromkeys(
        sheet.find_all(options.ignore, "ignore"), Message("reading.why_ignored")
    )
    return dict.fromkeys(identity, Message("reading.why_identity")) | ignored


def _merged(
    sheet: ClassSheet, traits: dict[Field, list[Held]]
) -> tuple[tuple[Trait, ...], list[NDArray[np.bool_]]]:
    """Every trait under a name of its own. An item of several lists is one trait."""
    found: dict[object, tuple[Trait, NDArray[np.bool_], str]] = {}
    for field, held in traits.items():
        for trait, has in held:
            key = trait.name.casefold() if trait.listed else (field, trait.name)
            if key in found:
                first, had, _ = found[key]
                trait = replace(first, difficulty=first.difficulty or trait.difficulty)
                has = had | has
            found[key] = trait, has, sheet.grid.letters[field.at]
    if not found:
        raise ReductaError(Message("reading.no_traits", file=sheet.grid.source), "use")
    require_shape(sheet.grid.source, sheet.grid.height, len(found), MAX_TEXT_CELLS)
    origins, columns, letters = zip(*found.values(), strict=True)
    names = distinct_names([trait.name for trait in origins], letters)
    return tuple(map(Trait.named, origins, names)), list(columns)


def _students(
    sheet: ClassSheet, roster: Roster, logged: Roster | None, columns: Sequence[NDArray[np.generic]]
) -> tuple[Students, list[NDArray[np.generic]]]:
    """Each student once, with their cells. In a log, a student has the traits of every entry."""
    series = [pl.Series(str(at), column) for at, column in enumerate(columns)]
    if logged is None:
        students = read_students(sheet.grid, roster, series)
        return students, [students.once(column).to_numpy() for column in series]
    ids, names = logged.read(sheet.grid)
    key = spelled_alike(ids).alias("key")
    entries = pl.DataFrame([key, ids, *series, *([] if names is None else [names])])
    merged = entries.group_by("key", maintain_order=True).max()
    note = Message("survey.log", entries=len(ids), count=merged.height)
    students = Students(merged["id"], None if names is None else merged["name"], (note,))
    return students, [merged[column.name].to_numpy() for column in series]
