"""The default method on a gradebook: a few weighted rules that hold for next term's students."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from reducta.messages import Message
from reducta.rough.rules.rule import Condition, Rule
from reducta.rough.rules.rulelist import RuleList
from reducta.rough.scorecard.scorecard import learn_scorecard
from reducta.school.counting.bins import Points
from reducta.school.counting.patterns import Patterns, Places
from reducta.school.findings import Quality, Validation
from reducta.school.methods import validation
from reducta.school.methods.features import Attributes, extract_features
from reducta.school.methods.fitted import FAIL, FittedRules, require, strongest_first

MOST_STUDENTS = 50_000  # eight rules gain nothing from more; their counts are still of everyone


class ValidatedRules(FittedRules):
    theory = Message("story.method_validated")
    binning, tested = Points(), True

    @classmethod
    def learn(cls, patterns: Patterns) -> Self:
        drawn = patterns.sample(MOST_STUDENTS)
        features = extract_features(Attributes.of_patterns(drawn))
        card = learn_scorecard(features)
        premises = [features.chains.spell(premise) for premise in card.premises]
        key = [str(name) for name in card.reduct]
        base, *weights = card.weights.tolist()
        fitted = cls.counted(patterns, key, premises, weights, base)
        vars(fitted)["_drawn"] = drawn  # spares validation a pass over all the patterns
        return fitted

    @classmethod
    def counted(
        cls,
        patterns: Patterns,
        key: Sequence[str],
        premises: Sequence[tuple[Condition, ...]],
        weights: Sequence[float],
        base: float,
    ) -> Self:
        """The rules with these premises, with the students behind each."""

        def count(part: Patterns) -> NDArray[np.int64]:
            attributes = Attributes.of_patterns(part)
            students = np.array((part.counts, part.counts * part.failed), np.float64)
            met = [students @ attributes.meets(*premise) for premise in premises]
            return np.array(met, np.int64).reshape(-1, 2)

        counts = patterns.summed(count)
        sizes = patterns.failing_count, patterns.student_count
        rules = RuleList.of(
            Rule(premise, FAIL, covered, correct, *sizes)
            for premise, (covered, correct) in zip(premises, counts.tolist(), strict=True)
        )
        order = strongest_first(rules)
        rules = RuleList.of(list(rules.take(order)))
        return cls(patterns, key, rules, [weights[place] for place in order], base)

    def checked(self) -> Self:
        require(self.base is not None and len(self.weights) == len(self.learned))
        premises = [rule.conditions for rule in self.learned]
        recounted = self.counted(self.patterns, self.key, premises, self.weights, self.base or 0.0)
        require(bool(recounted.rules.covered.all()))
        return recounted

    def cross_validate(self, places: Places) -> Quality | None:
        return validation.cross_validate(self._sample, places)

    def validate(self, quality: Callable[[Places], Quality | None]) -> Validation | None:
        return validation.validate(self._sample, quality)

    @cached_property
    def _sample(self) -> Patterns:
        return self._drawn.sample(validation.MOST_STUDENTS)

    @cached_property
    def _drawn(self) -> Patterns:
        return self.patterns.sample(MOST_STUDENTS)
