"""Whether a table has a row per student or a row per submission, and which column says what."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import polars as pl

from reducta.errors import ReductaError
from reducta.files.grid import Grid
from reducta.files.scan import Scan
from reducta.files.words import row_kind, squeeze
from reducta.messages import Message
from reducta.school.gradebook import Options
from reducta.school.reading.fields import Field
from reducta.school.reading.roles import is_assessment
from reducta.school.reading.roster import NAME_LISTS
from reducta.school.reading.sheet import ClassSheet
from reducta.school.reading.vocabulary import is_a, place

_REPEATING = 1.2  # assessments a student, from which a second row is no slip
_MOST_MARK_COLUMNS = 5  # keys included, of a long table whose headers say nothing
_MOST_KEYS = 8  # columns that are tried in pairs
_FEW_STUDENTS, _MANY_STUDENTS = 5, 30  # from which a crossing is no chance: of labels, of numbers
_FIRST_ATTEMPTS, _CROSSING = 0.8, 1.5  # the share of rows with a new pair; assessments a student


@dataclass(frozen=True)
class LongForm:
    """The three columns of a table with a row per submission."""

    student: Field
    assessment: Field
    mark: Field


def headed(fields: Sequence[Field], *kinds: str) -> list[Field]:
    """The columns whose headers are in the lists of headers.toml, the likeliest first."""
    found = []
    for kind in kinds:
        places = {field: at for field in fields if (at := place(field.stem, kind)) is not None}
        found += sorted(places, key=places.__getitem__)
    return found


def maximum_column(fields: Sequence[Field]) -> Field | None:
    return next((field for field in fields if row_kind(field.header) == "maximum"), None)


def student_column(sheet: ClassSheet, chosen: str | None) -> Field | None:
    """A bare "id" comes last, as it may be the submission's."""
    if chosen is not None:
        return sheet.find(chosen, "id")
    fields = [field for field in sheet.fields if field.cells.count()]
    ids = sorted((f for f in fields if is_a(f.stem, "id")), key=lambda f: place(f.stem, "id") or 0)
    bare = [field for field in ids if field.stem == "id"]
    people = [f for kind in ("person", "name") for f in fields if is_a(f.stem, kind)]
    repeating = [field for field in bare if not field.is_distinct]
    ranked = [f for f in ids if f not in bare] + repeating + headed(fields, "user") + people
    return next(iter(ranked + bare), None)


def find_long_form(sheet: ClassSheet, rows: Grid | Scan, options: Options) -> LongForm | None:
    """The columns of a long table, or None for a wide one. `sheet` may be just the first `rows`."""
    ignored = sheet.matches_any(options.ignore)
    named = [field for field in sheet.fields if options.outcome and field.name == options.outcome]
    fields = [field for field in sheet.fields if field not in ignored + named]
    assessment = _column(sheet, fields, options.assessment, "assessment")
    mark = _column(sheet, fields, options.mark, "mark")
    if options.assessment or options.mark:
        return _required(sheet, student_column(sheet, options.id), assessment, mark)
    if assessment and mark and (student := student_column(sheet, options.id)):
        students, assessments, pairs, _ = _distinct(rows, student, assessment)
        alone = assessments == 1 and not assessment.has_marks and assessment.cells.count()
        if pairs >= _REPEATING * students or alone:
            return _required(sheet, student, assessment, mark)
    _refuse_unnamed(sheet, rows, fields, assessment)
    return None


def _column(sheet: ClassSheet, fields: list[Field], name: str | None, kind: str) -> Field | None:
    return sheet.find(name, kind) if name else next(iter(headed(fields, kind)), None)


def _required(
    sheet: ClassSheet, student: Field | None, assessment: Field | None, mark: Field | None
) -> LongForm:
    found = {"id": student, "assessment": assessment, "mark": mark}
    if student and assessment and mark and len({student, assessment, mark}) == 3:
        return LongForm(student, assessment, mark)
    setting = next((name for name, field in found.items() if field is None), "assessment")
    raise ReductaError(Message("scale.name_columns", file=sheet.grid.source), setting, sheet.names)


def _refuse_unnamed(
    sheet: ClassSheet, rows: Grid | Scan, fields: list[Field], assessment: Field | None
) -> None:
    """Under any headers, a table is long if two columns cross as students and assessments do."""
    unnamed = (field for field in reversed(fields) if not is_a(field.stem, *NAME_LISTS))
    marks = (field for field in unnamed if field.has_marks and not field.has_codes)
    if any(islice(marks, _MOST_MARK_COLUMNS, None)) and assessment is None:
        return
    keys = [field for field in fields if field is assessment or _may_be_key(field)][:_MOST_KEYS]
    # Classmates share given and family names, so these say who only if no other column does.
    halves = [field for field in keys if is_a(field.stem, "given_name", "family_name")]
    labels = [field for field in keys if not field.is_distinct and field not in halves]
    if student_column(sheet, None):
        keys = [field for field in keys if field not in halves]
    for who in keys:
        labelled = is_a(who.stem, "id", *NAME_LISTS) or who.has_codes
        if who.has_marks and not labelled and who.at > 0:
            continue
        for what in labels:
            fewest = _FEW_STUDENTS if labelled or not what.has_marks else _MANY_STUDENTS
            if what is not who and _cross(rows, who, what, fewest):
                values = {"file": sheet.grid.source, "people": who.name, "items": what.name}
                raise ReductaError(Message("scale.looks_long", **values), "assessment", sheet.names)


def _may_be_key(field: Field) -> bool:
    whole = bool((field.points % 1 == 0).all())
    numbered = squeeze(field.stem).endswith(("id", "no", "code", "number", "号"))
    return not field.has_marks or (whole and (numbered or not is_assessment(field)))


def _cross(rows: Grid | Scan, who: Field, what: Field, fewest: int) -> bool:
    """Whether most pairs of the two columns' values have a row, and few have a second."""
    students, assessments, pairs, height = _distinct(rows, who, what)
    enough = max(students * assessments / 2, _FIRST_ATTEMPTS * height, _CROSSING * students)
    return pairs >= enough and students >= max(fewest, assessments)


def _distinct(rows: Grid | Scan, first: Field, second: Field) -> tuple[int, ...]:
    """About how many values two columns have, each and as pairs, and the number of rows."""
    one, other = pl.nth(first.at).hash(1), pl.nth(second.at).hash(2)
    counts = [*(each.approx_n_unique() for each in (one, other, one ^ other)), pl.len()]
    named = {str(at): count for at, count in enumerate(counts)}
    if isinstance(rows, Scan):
        return rows.collect(rows.frame.select(**named)).row(0)
    return rows.body.select(**named).row(0)
