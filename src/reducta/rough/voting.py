"""How the rules that a row meets decide its class.

1. If it meets certain rules, they alone vote, each with the weight of the rows behind it.
2. Otherwise its possible rules vote. Each gives its decision the weight of the rows that bear it
   out, and shares the weight of the rest among the other classes, by their sizes.
3. If it meets no rule, the votes are the default: the weights of the rows that met none.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from reducta.rough.matching import Matcher
from reducta.rough.rulelist import RuleList


class Ballot:
    """The votes of a list of rules."""

    def __init__(self, rules: RuleList, default: Sequence[float]) -> None:
        self._certain, self._possible = rules.take(rules.certain), rules.take(~rules.certain)
        self._sizes = np.array(rules.class_sizes, float)[:, None]
        self._default = np.array(default, float)[:, None]

    def count(self, matcher: Matcher) -> NDArray[np.float64]:
        """[classes, rows] of votes, with some in every column."""
        votes = self._tally(matcher, self._certain, self._certain.correct)
        undecided = votes.sum(axis=0) == 0
        if len(self._possible) and undecided.any():
            votes[:, undecided] = self._doubtful(matcher)[:, undecided]
            undecided = votes.sum(axis=0) == 0
        votes[:, np.flatnonzero(undecided)] = self._default
        return votes

    def _doubtful(self, matcher: Matcher) -> NDArray[np.float64]:
        rules = self._possible
        against = self._tally(matcher, rules, rules.covered - rules.correct)
        others = self._sizes.sum() - self._sizes
        against /= np.where(others > 0, others, np.inf)
        shared: NDArray[np.float64] = self._sizes * (against.sum(axis=0) - against)
        return self._tally(matcher, rules, rules.correct) + shared

    def _tally(
        self, matcher: Matcher, rules: RuleList, amounts: NDArray[np.float64]
    ) -> NDArray[np.float64]:
        amounts = amounts.astype(np.float64)
        return matcher.tally(rules.premises, rules.decisions, amounts, len(self._sizes))
