"""A few rules whose weights add up to a risk, learned so as to hold for unseen rows.

The shape is the papers': an approximate reduct, then rules over it. Every condition is a dominance
cone and every weight is positive, so a row that is no worse on any criterion is no riskier.
"""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from reducta.rough.data.relation import Flags
from reducta.rough.dominance.cones import Chains, Floats, Premise, overlaps
from reducta.rough.rules.rule import Z95
from reducta.rough.scorecard.blas import one_thread
from reducta.rough.scorecard.logistic import fit, logistic
from reducta.rough.scorecard.quality import auc
from reducta.rough.scorecard.risk_model import FEWEST_ROWS, Estimate, Features, estimate
from reducta.rough.scorecard.selection import LeastSquares

MOST_RULES = 8  # more would not be read
ALIKE = 0.88  # the Jaccard similarity of their rows above which two rules are near-duplicates

_WIDEST = 0.85  # a rule that covers more of the rows than this singles out nobody
_LEAST_GAIN = 0.15  # the chi-square that a rule must add to the fit
_LEAST_FIT = 0.75  # the share that any choice must keep of the best choice's explained variance
_LEAST_WEIGHT = 0.15  # in log-odds; a lighter rule is dropped
_WEIGHT_PRECISION = 0.05  # of the prior that keeps a certain rule's weight finite
_MARGIN = 0.03  # over the number of rows: the AUC that a rule must add to beat a tiebreak's step
_FOCUS = 1.5  # rows weigh p(1 - p) to this power: a ranking can only misplace the uncertain ones
_DECIMALS = 2  # weights are shown, and so also used, to this many places


@dataclass(frozen=True, eq=False)
class Scorecard:
    reduct: tuple[Hashable, ...]
    premises: tuple[Premise, ...]
    weights: Floats  # the log-odds of a row that matches no rule, then what each rule adds

    def log_odds(self, chains: Chains) -> Floats:
        log_odds: Floats = self.weights @ _design(chains, self.premises)
        return log_odds.round(_DECIMALS)  # equal sums of different weights must tie


@one_thread()
def learn_scorecard(features: Features) -> Scorecard:
    """Choose the rules that rank the rows most as the risk model does, and weigh them."""
    risk_model = estimate(features)
    premises = _choose(features, risk_model) if risk_model else []
    chances = logistic(risk_model.log_odds) if risk_model else features.labels
    while True:
        design = _design(features.chains, tuple(premises))
        weights = fit(design, chances, np.full(len(design), _WEIGHT_PRECISION)).weights.round(
            _DECIMALS
        )
        if not premises or weights[1:].min() >= _LEAST_WEIGHT:
            break
        del premises[weights[1:].argmin()]
    reduct = risk_model.reduct if risk_model and premises else ()
    named = {part.attribute for premise in premises for part in features.chains.spell(premise)}
    # What no rule names is not worth watching by itself, unless the rules name only summaries.
    key = tuple(attribute for attribute in reduct if attribute in named) or reduct
    return Scorecard(key, tuple(premises), weights)


def break_ties(log_odds: Floats, tiebreak: Floats) -> Floats:
    """One score that orders by both: the factor keeps a tiebreak under a rounded weight's step."""
    return log_odds + 1e-8 * tiebreak


def _design(chains: Chains, premises: tuple[Premise, ...]) -> Floats:
    return np.array([chains.covers(premise) for premise in ((), *premises)], np.float64)


def _choose(features: Features, risk_model: Estimate) -> list[Premise]:
    """Share the rules between steps of the tiebreak and the rest, in the way that ranks best.

    Ties are broken by the tiebreak anyway, so the rest are chosen for what they add to it.
    """
    premises, problem, preference = _candidates(features, risk_model)
    chains, chances = features.chains, logistic(risk_model.log_odds)
    steps = np.array([_is_on(features, premise, features.summaries[:1]) for premise in premises])
    options = [problem.choose([], MOST_RULES, preference, _LEAST_GAIN)]
    for count in range(MOST_RULES - 1 if steps.any() else 0):
        rest = problem.choose([len(premises) - 1], count, preference * ~steps, _LEAST_GAIN)
        if len(rest) < count:
            break
        options.append(
            rest + problem.choose(rest, MOST_RULES - count, preference * steps, _LEAST_GAIN)
        )

    # The tiebreak alone may rank well, but the risks have to come from the rules.
    least = _LEAST_FIT * problem.explained(options[0])
    options = [chosen for chosen in options if problem.explained(chosen) >= least]

    def expected_auc(chosen: list[int]) -> float:
        design = _design(chains, tuple(premises[place] for place in chosen))
        value = auc(chances, break_ties(problem.weights(chosen) @ design[1:], features.tiebreak))
        return value - _MARGIN * int((~steps[chosen]).sum()) / len(chances)

    return [premises[place] for place in max(options, key=expected_auc)]


def _candidates(
    features: Features, risk_model: Estimate
) -> tuple[list[Premise], LeastSquares, Floats]:
    """Each cone of the reduct and summaries, each pattern, and last, the tiebreak itself."""
    chains, width = features.chains, features.chains.width
    used = chains.on({*risk_model.reduct, *features.summaries})
    joint = [pattern for pattern in risk_model.patterns if len(pattern) > 1]
    premises: list[Premise] = [((c, p),) for c in used for p in range(len(chains.conditions[c]))]
    preference = np.array(
        [*(features.preference[cone] for (cone,) in premises), *[1.0] * len(joint), 0]
    )
    # A pattern is a chain of one condition, and so is "the label is 1".
    extra = [*(~chains.covers(pattern) for pattern in joint), features.labels == 0]
    levels = np.vstack((chains.levels[used], *extra))
    places = np.array(
        [used.index(chain) * width + place for ((chain, place),) in premises]
        + [chain * width for chain in range(len(used), len(levels))]
    )
    premises += [*joint, ()]
    chances = logistic(risk_model.log_odds)
    spread = 2 * (chances * (1 - chances)) ** _FOCUS
    shared, weight = (part[places][:, places] for part in overlaps(levels, width, spread))

    def covariances(values: Floats) -> Floats:
        centred = spread * (values - spread @ values / spread.sum())
        sums = np.array([np.bincount(chain, centred, width) for chain in levels]).cumsum(axis=1)
        return np.append(sums.ravel()[places[:-1]], centred @ features.tiebreak)

    gram = weight - np.outer(weight.diagonal(), weight.diagonal()) / spread.sum()
    gram[-1] = gram[:, -1] = covariances(features.tiebreak)
    sizes, rows = shared.diagonal(), len(chances)
    rate = sizes[-1] / rows
    # A reader checks a rule alone, so its own counts must be beyond chance.
    by_chance = np.sqrt(sizes * (1 - sizes / rows) * rate * (1 - rate))
    riskier = shared[-1] - sizes * rate > Z95 * by_chance
    preference *= riskier & (sizes >= FEWEST_ROWS) & (sizes <= _WIDEST * rows)
    # Where a summary says exactly what one attribute does, the attribute is the more useful.
    same = (shared == sizes) & (shared == sizes[:, None])
    derived = np.array([_is_on(features, premise, features.summaries) for premise in premises])
    preference[derived & same[preference * ~derived > 0].any(axis=0)] = 0
    problem = LeastSquares(gram, covariances(risk_model.log_odds), _near_duplicates(shared, places))
    return premises, problem, preference


def _is_on(features: Features, premise: Premise, attributes: tuple[Hashable, ...]) -> bool:
    """Whether a premise is one condition on one of these attributes."""
    return len(premise) == 1 and features.chains.spell(premise)[0].attribute in attributes


def _near_duplicates(shared: Floats, places: Floats) -> Flags:
    """Pairs that cover much the same rows, or are neighbours in one chain.

    A rule within another also says nothing new unless its own rows are more often positive.
    """
    sizes = shared.diagonal()
    alike: Flags = shared > ALIKE * (sizes + sizes[:, None] - shared)
    alike |= np.abs(places - places[:, None]) <= 1
    rates = shared[-1] / np.maximum(sizes, 1)
    redundant = (shared == sizes) & (rates <= rates[:, None])
    alike |= redundant | redundant.T
    alike[-1] = alike[:, -1] = False
    return alike
