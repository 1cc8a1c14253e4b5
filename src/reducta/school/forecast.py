"""This term's students, each judged by the rules of the stage that their own marks have reached."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import polars as pl
from numpy.typing import NDArray

from reducta import work
from reducta.messages import Message
from reducta.rough.scorecard.risk_model import FEWEST_ROWS
from reducta.school.advice import (
    APART,
    CASE,
    Cases,
    advise,
    distinct_cases,
    find_cases,
    note_missing_marks,
)
from reducta.school.counting.bins import Cells, average
from reducta.school.findings import Finding, Forecast
from reducta.school.gradebook import MISSED, UNKNOWN, Gradebook, Outcome
from reducta.school.matching import Pairing, pair_columns
from reducta.school.methods.features import Attributes
from reducta.school.methods.validation import reliability_warnings
from reducta.school.reading.streaming.stream import Stream, fold
from reducta.school.risks import Estimator, by_stage, in_class, of_the_day, survey
from reducta.school.shortlist import shortlisted, surely_unlisted
from reducta.school.signs import signs_by
from reducta.school.stages import Stages
from reducta.school.summary import is_adjustment, worded
from reducta.school.unmarked import Blanks, Flags, Gaps, Marking
from reducta.school.wording import Wording


@dataclass(frozen=True, eq=False)
class _Predicted:
    """Some students, whose `advice` is a place among the cases."""

    students: pl.DataFrame
    cases: Cases
    unmarked: NDArray[np.int64]  # per column: the blanks and zeros that were taken as unmarked
    missed: NDArray[np.int64]  # and the blanks that were taken as missed


def make_forecast(
    stages: Stages,
    outcome: Outcome,
    book: Gradebook | Stream,
    match: Mapping[str, str],
    tested: bool,
    *,
    level: float | None,
    top: int | None,
    blanks: Blanks | None,
) -> Forecast:
    """It takes two passes: to see how far the class is marked, and to predict."""
    stages, compared, lacking = of_the_day(stages, book)
    pair = partial(pair_columns, stages.columns, match)
    with work.threads() as pool, work.using(pool):
        outline, surveys = fold(book, lambda part: survey(part, pair(part)), list)
        pairing = pair(outline)
        gaps, no_shows = Gaps.total(it[0] for it in surveys), sum(it[1] for it in surveys)
        marking = Marking(gaps, stages.gaps, blanks, by_day=bool(compared))
        predictor = _Predictor(stages, marking, blanks, no_shows >= FEWEST_ROWS)
        _, found = fold(book, lambda part: predictor.predict(part, pair(part)), _together)

    students, cases, signs = shortlisted(found.students, level, top), found.cases, None
    for_blank = _listed_for_a_blank(students, level, top)
    if compared and stages.signs and (activity := outline.activity):
        signs, cases = signs_by(activity, activity.day), cases[students["advice"]]
        cases["listed"], cases["for_blank"] = students["at_risk"], for_blank
        students = students.with_columns(advice=np.arange(len(cases)))
    else:
        # A student who is on the list without matching a rule needs another reason.
        unexplained = students["at_risk"].to_numpy() & (cases["matched"] == 0)[students["advice"]]
        students, cases = _noting("listed", unexplained, students, cases)
        students, cases = _noting("for_blank", for_blank, students, cases)
    chosen = cases["stage"][students["advice"]]
    sizes = np.bincount(chosen[chosen >= 0])
    used = [number for number in np.argsort(-sizes, kind="stable").tolist() if sizes[number]]
    rules, numbers = _rules(stages, used, pairing, outcome, found.missed)
    quality = stages.quality(stages.plan[used[0] if used else -1])
    cautions: tuple[Message, ...] = (Message("model.exact_only"),)
    if tested:
        cautions = reliability_warnings(stages.student_count, stages.failing_count, quality)
    unfinished = [pairing.shown[place].name for place in np.flatnonzero(found.unmarked)]
    being_marked = Message("model.being_marked", names=unfinished)
    return Forecast(
        students=students.select(
            "id", "name", "rank", "risk", "at_risk", "average", "advice", *outline.carried
        ),
        advice=advise(cases, rules, numbers, pairing.shown, signs),
        marks=pairing.in_points(predictor.known(outline, pairing)[0])
        if len(outline.ids)
        else pl.DataFrame(),
        columns=tuple(pairing.shown[place] for place in pairing.places),
        rules=rules,
        outcome=outcome,
        level=level,
        top=top,
        base_rate=stages.failing_count / stages.student_count,
        quality=quality,
        reliable=not cautions,
        cautions=cautions + lacking + (being_marked,) * bool(unfinished),
        marking=_taken_as_missed(pairing, found),
        notes=outline.notes + compared + pairing.notes + _estimated(stages, used, pairing),
        skipped=outline.skipped + pairing.spare,
        activity=outline.activity,
        numbered=outline.numbered,
    )


@dataclass(frozen=True, eq=False)
class _Predictor(Estimator):
    """Gives the parts of a class their risks, and the cases from which the reasons are worded."""

    def predict(self, book: Gradebook, pairing: Pairing) -> _Predicted:
        cells, joined_later = self.known(book, pairing)
        risk, cases = np.full(len(book.ids), UNKNOWN), np.zeros(len(book.ids), CASE)
        chosen = self.choose(cells)
        for number, rows in by_stage(chosen):
            risk[rows], cases[rows] = self._at_stage(number, pairing, cells.take(rows, axis=1))
        cases["stage"] = chosen
        if book.apart is not None:
            codes = {why: -1 - place for place, why in enumerate(APART)}
            apart = book.apart.replace_strict(codes, default=0, return_dtype=pl.Int16).to_numpy()
            cases["stage"] = np.where(apart, apart, chosen)
        missed = (cells == MISSED) & (chosen >= 0)
        note_missing_marks(cases, missed | joined_later)
        cases, shared = distinct_cases(cases)
        mean = 100 * average(pairing.columns, cells)
        students = {
            "id": book.ids.cast(pl.String),
            "name": None if book.names is None else book.names,
            "risk": pl.Series(risk, nan_to_null=True),
            "if_unmarked": self.if_unmarked(risk, pairing, cells),
            # Rounded, so that equal averages of different marks tie.
            "average": pl.Series(np.where(chosen < 0, UNKNOWN, mean.round(9)), nan_to_null=True),
            "advice": shared,
            **book.carried,
            "concern": self.concern(mean.round(9), book),
        }
        unmarked = np.isnan(cells) & ~np.isnan(pairing.cells) & ~joined_later
        frame = pl.DataFrame(students, schema_overrides={"name": pl.String})
        return _Predicted(frame, cases, unmarked[:, in_class(book)].sum(axis=1), missed.sum(axis=1))

    def _at_stage(self, number: int, pairing: Pairing, cells: Cells) -> tuple[Cells, Cases]:
        stage, matched = self.match(number, pairing, cells)
        places = self.stages.plan[number]
        columns, cells = [pairing.columns[place] for place in places], cells[list(places)]
        rows = zip(places, columns, cells, strict=True)
        marks = {place: (column, points) for place, column, points in rows if column.kind == "mark"}
        handed_in = np.where(cells == MISSED, UNKNOWN, cells)
        told = Attributes.of_cells(columns, handed_in).matches(stage.rules)
        risk = stage.risk(matched)
        worrying = risk > self.stages.failing_count / self.stages.student_count
        return risk, find_cases(stage, matched, told, marks, worrying)


def _together(parts: Iterable[_Predicted]) -> _Predicted:
    frames, cases, counts = [], np.zeros(0, CASE), []
    for part in parts:
        cases, places = distinct_cases(np.concatenate((cases, part.cases)))
        advice = places[-len(part.cases) :][part.students["advice"]]
        frames.append(part.students.with_columns(advice=advice))
        counts.append((part.unmarked, part.missed))
    return _Predicted(pl.concat(frames), cases, *np.sum(counts, axis=0))


def _listed_for_a_blank(students: pl.DataFrame, level: float | None, top: int | None) -> Flags:
    """Who is on the list only as long as a blank in the latest assessment is missed work."""
    risk, otherwise = students["risk"].to_numpy(), students["if_unmarked"].to_numpy()
    raised: Flags = students["at_risk"].to_numpy() & ~(otherwise >= risk)
    return raised & surely_unlisted(otherwise, level, top) if raised.any() else raised


def _noting(
    flag: str, rows: Flags, students: pl.DataFrame, cases: Cases
) -> tuple[pl.DataFrame, Cases]:
    """Give some students cases of their own, in which a flag is set."""
    advice = students["advice"].to_numpy(writable=True)
    needed, advice[rows] = np.unique(advice[rows], return_inverse=True)
    advice[rows] += len(cases)
    flagged = cases[needed]
    flagged[flag] = True
    return students.with_columns(advice=advice), np.concatenate((cases, flagged))


def _rules(
    stages: Stages, used: Sequence[int], pairing: Pairing, outcome: Outcome, missed: Iterable[int]
) -> tuple[list[Finding], dict[int, list[int]]]:
    """The rules of the stages used, in this term's points, and each stage's places among them."""
    missable = [then or now for then, now in zip(stages.gaps.blanks, missed, strict=True)]
    wording = Wording(outcome, pairing.shown, missable)
    absent = {c.name for at, c in enumerate(stages.columns) if at not in pairing.places}
    findings: list[Finding] = []
    numbers: dict[int, list[int]] = {number: [] for number in used}
    for number in used:
        stage = stages.stage(stages.plan[number])
        marks = [place for place in stages.plan[number] if place in pairing.marks]
        until = pairing.shown[marks[-1]].name if marks else None
        rules = replace(
            stage.rules, conditions=tuple(map(pairing.restated, stage.rules.conditions))
        )
        for rule, finding in zip(stage.rules, worded(rules, wording, stage.weights), strict=True):
            shown = not any(condition.attribute in absent for condition in rule.conditions)
            shown = shown and not is_adjustment(finding)
            numbers[number].append(len(findings) if shown else -1)
            findings += [replace(finding, until=until)] * shown
    return findings, numbers


def _taken_as_missed(pairing: Pairing, found: _Predicted) -> tuple[Message, ...]:
    """Blanks in the latest assessment could be either, so say how they were taken."""
    for place in reversed(pairing.marks):
        if count := int(found.missed[place]):
            name = pairing.shown[place].name
            if found.unmarked[place]:
                return (Message("model.missed_among_marked", name=name, count=count),)
            return (Message("model.taken_as_missed", name=name, count=count),)
        if not found.unmarked[place]:
            break
    return ()


def _estimated(stages: Stages, used: Sequence[int], pairing: Pairing) -> tuple[Message, ...]:
    places = stages.plan[used[0]] if used else ()
    absent = [stages.columns[place] for place in places if place not in pairing.places]
    names = [column.name for column in absent if column.kind == "mark"]
    return (Message("model.estimated", names=names),) * bool(names)
