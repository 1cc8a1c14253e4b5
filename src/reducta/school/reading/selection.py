"""Which columns of a gradebook are used, in what order, and why. All evidence is weighed here."""

from collections.abc import Collection, Iterable, Mapping
from functools import cache
from math import inf

from reducta.errors import Question
from reducta.files.cells import column_number
from reducta.files.grid import Grid
from reducta.messages import Message
from reducta.school.gradebook import Column, Kind, Options
from reducta.school.reading import doubts, evidence, hindsight, roles
from reducta.school.reading.fields import Field
from reducta.school.reading.leakage import MOST_COLUMNS, Floats
from reducta.school.reading.roster import Roster
from reducta.school.reading.series import Series, find_series, in_order
from reducta.school.reading.sheet import ClassSheet
from reducta.school.reading.siblings import KnownMarks, Numbers
from reducta.school.reading.vocabulary import mentions

# What each clue of messages/reading.toml counts for. Any other clue rules a column out.
WEIGHTS = {
    "asked": inf,
    "in_model": inf,
    "item": 4,
    "assessment": 4,
    "stated": 3,
    "attendance": 3,
    "activity": 3,
    "about_work": 2,
    "series": 2,
    "same_scale": 2,
    "only_marks": 2,
    "score": 1,
    "same_maximum": 1,
    "related": 1,
    "beside_marks": 1,
    "background": -2,
    "about_total": -2,
    "quantity": -2,
    "unrelated": -2,
    "steps": -2,
    "other_scale": -2,
    "outside_marks": -3,
    "letters": -3,
    "named_total": -3,
    "label": -4,
}
ENOUGH = 2  # the sum from which a column is used
_OF_TOTALS = {f"reading.why_{it}" for it in ("total", "named_total", "about_total")}  # marks too
_AGAINST_RUN = {"reading.why_unrelated", "reading.why_outside_marks"}


def _weight(clue: Message) -> float:
    return WEIGHTS.get(clue.key.removeprefix("reading.why_"), -inf)


class Selection:
    """The clues about each column but the outcome, in the order of the term."""

    def __init__(self, sheet: ClassSheet, outcome: Field | None) -> None:
        self.sheet, self.outcome = sheet, outcome
        self.clues: dict[Field, list[Message]] = {f: [] for f in sheet.fields if f is not outcome}
        self.known: dict[Field, Kind] = {}  # where it takes more than the column to tell
        self.questions: list[Question] = []  # about columns that are left out meanwhile

    def add(self, field: Field, *clues: Message | None) -> None:
        """Note clues about a column."""
        self.clues[field] += filter(None, clues)

    def weight(self, field: Field) -> float:
        """The sum of the clues."""
        weights = [*map(_weight, self.clues[field])]
        return -inf if -inf in weights else sum(weights)

    def is_open(self, field: Field) -> bool:
        """Whether nothing has yet settled a column's role."""
        return abs(self.weight(field)) < inf

    def guess(self, found: Iterable[tuple[Field, Message]]) -> None:
        """Note clues, except about columns that are settled, as those that the teacher names."""
        for field, clue in found:
            if field in self.clues and self.is_open(field):
                self.add(field, clue)

    @property
    def used(self) -> list[Field]:
        """The columns with enough evidence."""
        return [field for field in self.clues if self.weight(field) >= ENOUGH]

    @property
    def kinds(self) -> dict[Field, Kind]:
        """How each used column is read."""
        return {field: self.known.get(field) or roles.kind_of(field) for field in self.used}

    def why(self, field: Field) -> Message:
        """The clues that let a column in, or the weightiest that keeps it out."""
        clues = self.clues[field]
        if self.weight(field) >= ENOUGH:
            reasons = sorted((it for it in clues if _weight(it) > 0), key=_weight, reverse=True)
            if _weight(reasons[0]) >= ENOUGH or len(reasons) == 1:
                return reasons[0]
            return Message("common.both", first=reasons[0], second=reasons[1])
        against = [clue for clue in clues if _weight(clue) < 0]
        return min(against, key=_weight, default=Message("reading.why_no_sign"))


def select(
    sheet: ClassSheet,
    options: Options,
    roster: Roster,
    outcome: Field | None,
    expected: Mapping[Field, Column],
    failed: Floats | None,
) -> Selection:
    """Gather the evidence on each column. `failed` is the outcome of the sampled students."""
    chosen = Selection(sheet, outcome)
    _settle(chosen, options, roster, expected)
    rest = [f for f in sheet.fields if f is outcome or chosen.weight(f) > -inf]
    marked = [field for field in rest if not roles.has_words(field) or field.has_ticks]
    series = find_series(field for field in marked if field.has_ticks)
    series |= find_series(field for field in marked if not field.has_ticks)
    for field in filter(chosen.is_open, chosen.clues):
        leak = hindsight.by_header(field, outcome, series) if outcome else None
        chosen.add(field, leak or evidence.why_no_marks(field, series))
        chosen.add(field, *evidence.from_header(field, series))
    # Words and flags have no say in what the other columns are.
    numbers = {
        field: Numbers(field)
        for field in rest
        if field is outcome or not evidence.why_no_marks(field, series)
        if field.has_marks
    }
    for field in filter(chosen.is_open, chosen.clues):
        if roles.is_assessment(field) or chosen.weight(field) >= ENOUGH or field not in numbers:
            chosen.add(field, roles.why_not_due(field, roles.kind_of(field)))
    unnamed = {field for field in numbers if field is not outcome and chosen.weight(field) < ENOUGH}
    _compare(chosen, numbers, series, failed, unnamed)
    for field in filter(chosen.is_open, chosen.used):
        chosen.add(field, roles.why_not_due(field, roles.kind_of(field)))
    _judge_asked(chosen, numbers, series)
    _look_for_leaks(chosen, numbers, series, failed)
    _arrange(chosen, options, series)
    marks = [numbers[f] for f, kind in chosen.kinds.items() if kind == "mark" and f in numbers]
    for field, signs, sure in doubts.unlike_marks(marks, unnamed):
        chosen.add(field, Message("reading.why_unlike", signs=signs))
        if not (sure or expected):  # a model does without a new column that is in doubt
            values = {"file": sheet.grid.source, "column": field.name, "signs": signs}
            message = Message("reading.mark_or_background", **values)
            chosen.questions.append(Question("ignore", message, proposal=[field.name]))
    return chosen


def _settle(
    chosen: Selection, options: Options, roster: Roster, expected: Mapping[Field, Column]
) -> None:
    """The columns that the teacher or the model names, and those that hold no one's work."""
    sheet = chosen.sheet
    ignored, used = sheet.find_all(options.ignore, "ignore"), sheet.find_all(options.use, "use")
    predicted = sheet.matches(options.outcome) if options.outcome is not None else []
    beside = _side_table(sheet.grid)
    for field in chosen.clues:
        if field in ignored:
            chosen.add(field, Message("reading.why_ignored"))
        elif field in predicted:
            chosen.add(field, Message("reading.why_outcome"))
        elif field in expected:
            kind = chosen.known[field] = expected[field].kind
            # In a batch with outcomes the term is over, so everything was due.
            late = None if chosen.outcome else roles.why_unmarked(field, kind)
            chosen.add(field, late or Message("reading.why_in_model"))
        elif field in used:
            filled = field.cells.count()
            chosen.add(field, Message("reading.why_asked" if filled else "reading.why_empty"))
        elif field in roster.fields:
            chosen.add(field, Message("reading.why_identity"))
        elif field.at in beside and not roles.is_scored(field):
            chosen.add(field, Message("reading.why_beside"))
        else:
            chosen.add(field, roles.why_not_work(field, sheet.fields))


def _side_table(grid: Grid) -> range:
    """The last columns, if they are a key or the like: a short table beyond an empty column."""
    width = len(grid.columns)
    for at in reversed(range(1, width)):
        if grid.columns[at].slice(grid.height // 2).count():
            break
        if column_number(grid.letters[at]) > column_number(grid.letters[at - 1]) + 1:
            return range(at, width)
    return range(0)


def _compare(
    chosen: Selection,
    numbers: Mapping[Field, Numbers],
    series: Series,
    failed: Floats | None,
    unnamed: Collection[Field],
) -> None:
    """Hold each column against the marks that the headers show, and against its neighbours."""
    outcome = chosen.outcome
    row = [it for f, it in numbers.items() if f is outcome or chosen.weight(f) > -inf]
    marks = [
        field
        for field, kind in chosen.kinds.items()
        if kind == "mark" and field in numbers and (chosen.is_open(field) or field in chosen.known)
    ]
    plain = [it for it in row if it.field is not outcome and 0 <= chosen.weight(it.field) < ENOUGH]
    # The more the headers have shown, the longer a run must be to count without them.
    fewest = 1 + bool(chosen.used) + (not all(map(roles.is_attendance, marks)))
    likeliest = evidence.likeliest_marks(plain, failed, fewest)
    marks += [*likeliest, *([outcome] if outcome and outcome in numbers else [])]
    marks = [field for field in marks if not field.has_ticks]
    known, seeds = set(marks), set(likeliest)
    every = KnownMarks([numbers[field] for field in marks])

    @cache
    def apart_from(first: Field) -> KnownMarks:
        """A column is no evidence for itself, nor is its series."""
        fellows = set(series.get(first, [first]))
        if not any(mark.field in fellows for mark in every.marks):
            return every
        return KnownMarks([numbers[field] for field in marks if field not in fellows])

    # What the headers settle beyond doubt needs no comparison, which spares wide sheets.
    doubtful = {
        column: apart_from(series.get(column.field, [column.field])[0])
        for column in row
        if column.field is not outcome and chosen.weight(column.field) <= WEIGHTS["assessment"]
    }
    placed = evidence.from_places(row, doubtful, known, unnamed, outcome)
    for column, others in doubtful.items():
        clues = [*evidence.from_cells(column, others, series), placed.get(column)]
        if column.field in seeds and not _AGAINST_RUN.intersection(it.key for it in clues if it):
            clues.insert(0, Message("reading.why_only_marks"))
        chosen.add(column.field, *clues)


def _judge_asked(chosen: Selection, numbers: Mapping[Field, Numbers], series: Series) -> None:
    """A column that the teacher brings in counts as a mark only if something shows it to be one."""
    asked = [f for f in chosen.used if not chosen.is_open(f) and f not in chosen.known]
    marks = KnownMarks([numbers[f] for f in chosen.used if f in numbers and f not in asked])
    for field in asked:
        column = Numbers(field)
        clues = [*evidence.from_header(field, series), *evidence.from_cells(column, marks, series)]
        against = {clue.key for clue in clues if _weight(clue) < 0} - _OF_TOTALS
        plausible = sum(map(_weight, clues)) >= ENOUGH or not (against or field.has_ticks)
        if roles.kind_of(field) == "mark" and not plausible:
            chosen.known[field] = "category" if column.are_grades else "number"


def _look_for_leaks(
    chosen: Selection,
    numbers: Mapping[Field, Numbers],
    series: Series,
    failed: Floats | None,
) -> None:
    """Rule out unlabelled totals, and whatever is known only with the outcome."""
    outcome = chosen.outcome
    suspects = [field for field in numbers if field is not outcome and chosen.is_open(field)]
    totals = hindsight.sums(numbers, suspects, outcome, series)
    chosen.guess(hindsight.computed(totals, outcome, series))
    if outcome is None or failed is None:
        return
    ruled_out = [field for field in chosen.clues if chosen.weight(field) < ENOUGH]
    summed = [Numbers(f) for f in ruled_out if f in totals or (roles.is_total(f) and f.has_marks)]
    rest = [numbers[field] for field in suspects if chosen.is_open(field)]
    chosen.guess(hindsight.by_numbers(rest, Numbers(outcome), failed, summed, series))
    marks = [field for field, kind in chosen.kinds.items() if kind == "mark"]
    summands = {field: it for field, it in numbers.items() if field not in totals}
    terms = hindsight.sums(summands, [outcome], outcome, series).get(outcome, [])
    overall = hindsight.is_overall(outcome, terms, marks)
    if overall:
        chosen.guess(
            hindsight.closing_exam([numbers[it] for it in terms], Numbers(outcome), series)
        )
    else:
        chosen.guess(hindsight.parts(outcome, terms))
    if outcome in numbers and not overall and len(marks) <= MOST_COLUMNS:
        left = [numbers[f] for f in marks if f in numbers and chosen.weight(f) >= ENOUGH]
        chosen.guess(hindsight.blends(left, numbers[outcome], series))
    # A course that gains an assessment often gains it at the end of the sheet.
    placed = [f for f in chosen.used if not (chosen.known and _is_appended(f, outcome))]
    chosen.guess(hindsight.by_place(placed, outcome, series, overall))


def _is_appended(field: Field, outcome: Field) -> bool:
    return field.at > outcome.at and roles.is_assessment(field) and not mentions(field.stem, "exam")


def _arrange(chosen: Selection, options: Options, series: Series) -> None:
    """Put the columns named by `order` first and each series in order, and end at `until`."""
    sheet = chosen.sheet
    rest = sheet.fields if sheet.is_ordered else in_order(sheet.fields, series)
    term = list(dict.fromkeys([*sheet.find_all(options.order, "order"), *rest]))
    chosen.clues = {field: chosen.clues[field] for field in term if field in chosen.clues}
    if options.until is not None:
        last = sheet.find(options.until, "until")
        for field in set(term[term.index(last) + 1 :]).intersection(chosen.used):
            chosen.add(field, Message("reading.why_later", column=last.name))
