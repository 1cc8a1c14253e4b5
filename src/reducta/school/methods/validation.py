"""How the default method does on students that it has not seen. Each fold learns from scratch."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from math import ceil

import numpy as np
from numpy.typing import NDArray

from reducta import work
from reducta.messages import Message
from reducta.rough.dominance.cones import Floats, Rows
from reducta.rough.rules.rule import Condition
from reducta.rough.scorecard.quality import auc, auc_interval
from reducta.rough.scorecard.risk_model import estimate
from reducta.rough.scorecard.scorecard import break_ties, learn_scorecard
from reducta.school.counting.bins import pass_share
from reducta.school.counting.patterns import Patterns, Places
from reducta.school.findings import Quality, Validation
from reducta.school.methods.features import AVERAGE, Attributes, extract_features
from reducta.school.methods.fitted import FittedRules, for_each
from reducta.school.signs import centred

FOLDS = 5
RESAMPLES = 20  # of the bootstrap that measures stability
MOST_STUDENTS = 5_000  # enough to know an AUC to about 0.01
FEWEST_STUDENTS = 30  # for rules to be called reliable
RELIABLE_AUC = 0.6  # and what the AUC's whole interval must exceed

_EVERY_MARK = 16  # each of the first so many marks ends a stage
_GROWTH = 1.15  # and later stages grow by this factor, so that 300 marks make under 40
_MOST_POINTS = 20  # on the timeline
_AMPLE = 150  # students of each outcome, from which half a class teaches as much as all of it
_VALIDATING = Message("model.validating")


class CrossValidation:
    """Stratified folds of a class: each holds a like share of its failing students."""

    def __init__(self, patterns: Patterns, folds: int = FOLDS) -> None:
        self.attributes = Attributes.of_patterns(patterns.sample(MOST_STUDENTS))
        self.features = extract_features(self.attributes)
        self.failed = self.attributes.failed
        dealt = np.argsort(np.argsort(self.failed, kind="stable")) % folds
        self.folds = [dealt == fold for fold in range(folds)]

    def rules(self) -> Quality:
        log_odds = np.empty(len(self.failed))
        for fold in self.folds:
            work.report(_VALIDATING)
            card = learn_scorecard(self.features.take(np.flatnonzero(~fold)))
            log_odds[fold] = card.log_odds(self.features.chains.take(np.flatnonzero(fold)))
        return self.quality(log_odds >= 0, break_ties(log_odds, self.features.tiebreak))

    def average(self) -> Quality:
        pass_mark = 100 * float(np.mean([pass_share(mark) for mark in self.attributes.marks]))
        warned = self.attributes.meets(Condition(AVERAGE, "<", round(pass_mark, 6)))
        return self.quality(warned, centred(-self.attributes.values[AVERAGE]))

    def last(self) -> Quality:
        mark = self.attributes.marks[-1]
        pass_mark = round(pass_share(mark) * mark.maximum, 6)
        warned = self.attributes.meets(Condition(mark.name, "<", pass_mark))
        return self.quality(warned, warned.astype(float))

    def stability(self) -> dict[str, float]:
        """How often each column is key when the class is drawn again, with replacement."""
        random, chosen = np.random.default_rng(0), Counter[object]()
        draws = [random.integers(len(self.failed), size=len(self.failed)) for _ in range(RESAMPLES)]
        for key in for_each(self._key, draws, len(self.failed) * len(self.attributes.columns)):
            chosen.update(key)
        return {name: chosen[name] / RESAMPLES for name in self.attributes.columns}

    def _key(self, rows: Rows) -> tuple[Hashable, ...]:
        work.report(Message("model.resampling"))
        risk_model = estimate(self.features.take(rows))
        return risk_model.reduct if risk_model else ()

    def quality(self, warned: NDArray[np.bool_], score: Floats) -> Quality:
        # Each fold has its own rules, so only students of one fold can be compared.
        value = float(np.mean([auc(self.failed[fold], score[fold]) for fold in self.folds]))
        failing, found = int(self.failed.sum()), float(self.failed @ warned)
        interval = auc_interval(value, failing, len(self.failed) - failing)
        precision = found / int(warned.sum()) if warned.any() else None
        return Quality(value, interval, precision, found / failing)


def cross_validate(sample: Patterns, places: Places) -> Quality | None:
    """The quality of rules on some columns, or None if too few students failed or passed."""
    rarer = min(sample.failing_count, sample.student_count - sample.failing_count)
    if rarer < FOLDS:
        return None
    early = len(places) < len(sample.columns)
    return CrossValidation(sample.keep(places), 2 if early and rarer >= _AMPLE else FOLDS).rules()


def on_later(fitted: FittedRules, later: Patterns) -> Quality | None:
    """How rules do on a later class with the same columns, unless too few failed or passed."""
    if min(later.failing_count, later.student_count - later.failing_count) < FOLDS:
        return None
    test = CrossValidation(later, folds=1)
    log_odds = test.attributes.matches(fitted.rules) @ np.array(fitted.weights) + (fitted.base or 0)
    return test.quality(log_odds >= 0, break_ties(log_odds, test.features.tiebreak))


def validate(sample: Patterns, quality: Callable[[Places], Quality | None]) -> Validation | None:
    """The rules' quality beside their rivals', after each assessment, and under resampling."""
    columns = sample.columns
    marks = [place for place, column in enumerate(columns) if column.kind == "mark"]
    lengths = list(stage_lengths(len(marks)))[::-1]
    points = [marks[count - 1] for count in lengths[:: ceil(len(lengths) / _MOST_POINTS) or 1]][
        ::-1
    ]
    counts = sorted({len(columns), *(place + 1 for place in points)}, reverse=True)  # longest first
    found = for_each(quality, [tuple(range(n)) for n in counts], len(sample.codes) * len(columns))
    if (rules := found[0]) is None:
        return None
    after = dict(zip(counts, found, strict=True))
    timeline = tuple((columns[at].name, early) for at in points if (early := after[at + 1]))
    folded = CrossValidation(sample)
    average, last = (folded.average(), folded.last()) if marks else (None, None)
    reliable = not reliability_warnings(sample.student_count, sample.failing_count, rules)
    return Validation(rules, average, last, reliable, FOLDS, folded.stability(), timeline)


def stage_lengths(most: int) -> Iterator[int]:
    """The numbers of marks after which a model has rules."""
    count = 0
    while count < most:
        count = min(most, count + 1 if count < _EVERY_MARK else ceil(count * _GROWTH))
        yield count


def reliability_warnings(
    students: int, failing: int, quality: Quality | None
) -> tuple[Message, ...]:
    """Why the rules should not be relied on, if they should not."""
    if quality is None or students < FEWEST_STUDENTS:
        counts = {"students": students, "failing": failing}
        return (Message("model.too_small", **counts, fewest=FEWEST_STUDENTS, each=FOLDS),)
    if quality.interval[0] <= RELIABLE_AUC:
        low, high = quality.interval
        return (Message("model.predicts_little", auc=quality.auc, low=low, high=high),)
    return ()
