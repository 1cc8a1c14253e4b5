"""The risks that a model gives a class, without the reasons."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from reducta.messages import Message
from reducta.rough.scorecard.risk_model import FEWEST_ROWS
from reducta.school.counting.bins import Cells, average
from reducta.school.gradebook import MISSED, UNKNOWN, Gradebook
from reducta.school.matching import Pairing, pair_columns
from reducta.school.methods.features import Attributes
from reducta.school.methods.validation import reliability_warnings
from reducta.school.reading.streaming.stream import Stream
from reducta.school.shortlist import shortlist
from reducta.school.signs import SIGNS, activity_cautions, concern, labels, signs_of
from reducta.school.stages import Stage, Stages
from reducta.school.unmarked import Blanks, Gaps, Marking


def estimate(
    stages: Stages,
    book: Gradebook,
    match: Mapping[str, str],
    *,
    level: float | None,
    blanks: Blanks | None,
) -> tuple[Cells, NDArray[np.bool_], bool]:
    """A forecast without its words: the risks, who is listed, and whether that is reliable."""
    pairing = pair_columns(stages.columns, match, book)
    stages, compared, _ = of_the_day(stages, book)
    gaps, no_shows = survey(book, pairing)
    marking = Marking(gaps, stages.gaps, blanks, by_day=bool(compared))
    estimator = Estimator(stages, marking, blanks, no_shows >= FEWEST_ROWS)
    cells = estimator.known(book, pairing)[0]
    chosen = estimator.choose(cells)
    risk = estimator.risks(chosen, pairing, cells)
    mean = (100 * average(pairing.columns, cells)).round(9)
    order, count = shortlist(risk, estimator.concern(mean, book), level, None)
    listed = np.zeros(len(risk), np.bool_)
    listed[order[:count]] = True
    usual = np.bincount(chosen + 1)[1:]
    quality = stages.quality(stages.plan[int(usual.argmax()) if usual.any() else -1])
    doubts = reliability_warnings(stages.student_count, stages.failing_count, quality)
    return risk, listed, quality is not None and not doubts


def of_the_day(
    stages: Stages, book: Gradebook | Stream
) -> tuple[Stages, tuple[Message, ...], tuple[Message, ...]]:
    """The stages for the class's day of term if it has one, with a note and any cautions."""
    activity = None if isinstance(book, Stream) else book.activity
    ours = {stages.columns[place].name for place in stages.signs}
    theirs = {sign.name for sign in signs_of(book)} if isinstance(book, Gradebook) else set()
    cautions = activity_cautions(activity)
    if ours - theirs:
        cautions += (Message("activity.not_joined", names=labels(sorted(ours - theirs))),)
    if theirs - ours:
        cautions += (Message("activity.not_learned", names=labels(sorted(theirs - ours))),)
    if activity is None or not stages.days or (ours and not ours & theirs):
        return stages, (), cautions
    day, stages = stages.on(activity.day)
    return stages, (Message("activity.compared", day=day, count=stages.student_count),), cautions


def in_class(book: Gradebook) -> NDArray[np.bool_] | slice:
    """The rows that count. Those of staff, or of students who have left, move nobody's risk."""
    return slice(None) if book.apart is None else book.apart.is_null().to_numpy()


def survey(book: Gradebook, pairing: Pairing) -> tuple[Gaps, int]:
    """The gaps of some students, and how many of them have nothing but blanks."""
    cells = np.array(pairing.cells)[:, in_class(book)]
    no_shows = (cells == MISSED).any(axis=0) & ~(cells > MISSED).any(axis=0)
    return Gaps.of_cells(pairing.columns, list(cells)), int(no_shows.sum())


def by_stage(chosen: NDArray[np.intp]) -> Iterator[tuple[int, NDArray[np.intp]]]:
    for number in np.flatnonzero(np.bincount(chosen + 1)[1:]).tolist():
        yield number, np.flatnonzero(chosen == number)


@dataclass(frozen=True, eq=False)
class Estimator:
    """Given these fields, a student's risk rests on that student's row alone."""

    stages: Stages
    marking: Marking
    blanks: Blanks | None
    no_shows: bool  # whether this class has a whole group of students without any mark

    def known(self, book: Gradebook, pairing: Pairing) -> tuple[Cells, NDArray[np.bool_]]:
        """[columns, students]: the cells with all that is not known as such, and late joiners'."""
        marks, rows = pairing.marks, in_class(book)
        given = [column[rows] for column in pairing.cells]
        cells = np.full((len(given), len(book.ids)), UNKNOWN)
        cells[:, rows] = self.marking.known(given, pivoted=book.pivoted)
        joined_later = np.zeros(cells.shape, np.bool_)
        if self.blanks == "missed" or not marks:
            return cells, joined_later
        if not any(self.stages.gaps.blanks):
            # No earlier student had a blank, so those before a first mark tell of joining late.
            started = np.logical_or.accumulate(cells[marks] > MISSED)
            joined_later[marks] = (cells[marks] == MISSED) & ~started & started[-1]
            cells[joined_later] = UNKNOWN
        return cells, joined_later

    def choose(self, cells: Cells) -> NDArray[np.intp]:
        """Each student's stage, or -1 for one who can have no risk."""
        stages = self.stages
        chosen = stages.choose(~np.isnan(cells))
        chosen[np.isnan(cells).all(axis=0)] = -1
        if not self.no_shows and self.blanks != "missed":
            for row in np.flatnonzero((chosen >= 0) & ~(cells > MISSED).any(axis=0)):
                chosen[row] = chosen[row] if stages.stage(stages.plan[chosen[row]]).no_shows else -1
        return chosen

    def risks(self, chosen: NDArray[np.intp], pairing: Pairing, cells: Cells) -> Cells:
        """Of students at the `chosen` stages."""
        risk = np.full(len(chosen), UNKNOWN)
        for number, rows in by_stage(chosen):
            stage, matched = self.match(number, pairing, cells.take(rows, axis=1))
            risk[rows] = stage.risk(matched)
        return risk

    def if_unmarked(self, risk: Cells, pairing: Pairing, cells: Cells) -> Cells:
        """The risks, were the blanks of the latest assessment only papers still to be marked."""
        latest, risk = self.marking.latest, risk.copy()
        rows = np.flatnonzero((cells[latest] == MISSED) & ~np.isnan(risk))
        if len(rows) and latest >= 0 and self.blanks is None:
            cells = cells.take(rows, axis=1)
            cells[latest] = UNKNOWN
            risk[rows] = self.risks(self.choose(cells), pairing, cells)
        return risk

    def match(self, number: int, pairing: Pairing, cells: Cells) -> tuple[Stage, NDArray[np.bool_]]:
        """A stage, and which of its rules some students match."""
        places = self.stages.plan[number]
        stage, cells = self.stages.stage(places), cells[list(places)]
        columns = [pairing.columns[place] for place in places]
        # An unknown mark is neither good nor missed: it is taken to be like the student's others.
        share, estimated = average(columns, cells), cells.copy()
        for column, points, guess in zip(columns, cells, estimated, strict=True):
            if column.kind == "mark":
                np.copyto(guess, share * column.maximum, where=np.isnan(points))
            elif column.kind == "sign":
                np.copyto(guess, SIGNS[column.name].typical, where=np.isnan(points))
        return stage, Attributes.of_cells(columns, estimated).matches(stage.rules)

    def concern(self, mean: Cells, book: Gradebook) -> Cells:
        """What orders equal risks, given the averages in percent."""
        if self.stages.signs:
            return concern(mean, signs_of(book))
        return np.nan_to_num(-mean, nan=-np.inf)
