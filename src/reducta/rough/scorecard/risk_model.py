"""A regularised logistic model of each row's risk, and the few attributes that carry it.

Rules fitted straight to noisy labels memorise them. Fitted to this model's estimates instead,
which is known as distillation, they generalise. benchmarks/tuning.py searches the constants.
"""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from itertools import compress, islice

import numpy as np

from reducta.rough.dominance.cones import Chains, Floats, Premise, Rows
from reducta.rough.scorecard.blas import one_thread
from reducta.rough.scorecard.logistic import Fit, fit, logistic
from reducta.rough.scorecard.selection import LeastSquares

MOST_CONDITIONS = 3  # in a rule, for it to be read at a glance
FEWEST_ROWS = 5  # that a rule must cover
NATURAL = 1.1  # the preference of a condition fixed in advance, such as a pass mark

_MOST_PATTERNS = 4  # steps and interactions added to the linear terms
_RESTARTS = 3  # of the greedy search for one, each from another first condition
_MOST_KEYS = 8  # attributes in the reduct, besides the patterns'
_MOST_FREE = 20  # attributes whose weights may depart from the trend
_KEPT = 0.95  # the share of the estimate's variance that an approximate reduct keeps
_NOISE = 3.0  # and the chi-square that it may lose to the summaries

# Precisions (one over the variance) of the normal priors on weights.
_INTERCEPT_PRECISION = 0.01
_TREND_PRECISION = 0.1
_PATTERN_PRECISION = 0.5
# Empirical Bayes picks one of these factors for the precisions of all the terms.
_USUAL_SHRINKAGE, _STRONG_SHRINKAGE, _WEAK_SHRINKAGE = 2, 12, 0.3

# Chi-square thresholds for a pattern, and for each of its conditions. A cut-off that was picked
# from many had more chances to look good than a natural one.
_PATTERN_THRESHOLD, _NATURAL_THRESHOLD, _PICKED_THRESHOLD = 3, 2, 7
_USUAL_CHAINS = 8  # with more to pick from, a correction for multiple testing is added
# Chi-square threshold, corrected for multiple testing, above which a term is not shrunk.
_OUTLIER_THRESHOLD = 6
_TREND_THRESHOLD = 4  # the log Bayes factor by which a trend must beat the first


@dataclass(frozen=True, eq=False)
class Features:
    """Labelled rows, as conditions for the rules and as terms for the estimate."""

    chains: Chains
    preference: Floats  # [chains, places]: near 1, and higher for a condition that reads better
    summaries: tuple[Hashable, ...]  # derived attributes, in no reduct; the first is `tiebreak`'s
    terms: Floats  # [terms, rows]
    owners: tuple[Hashable, ...]  # each term's attribute
    precision: Floats  # of the prior on each term's weight, whose mean is its share of the trend
    # [trends, terms]: rival proportions in which terms may matter, `tiebreak`'s first
    trends: Floats
    tiebreak: Floats  # orders rows of equal risk, the riskier higher
    labels: Floats  # 1 for the decision sought, else 0

    def take(self, rows: Rows) -> "Features":
        return replace(
            self,
            chains=self.chains.take(rows),
            terms=self.terms.take(rows, axis=1),
            tiebreak=self.tiebreak[rows],
            labels=self.labels[rows],
        )


@dataclass(frozen=True, eq=False)
class Estimate:
    log_odds: Floats
    patterns: tuple[Premise, ...]  # steps and interactions that the terms alone miss
    reduct: tuple[Hashable, ...]


@dataclass(frozen=True, eq=False)
class _Linear:
    """The trend, and the terms whose weights may depart from it."""

    trend: int
    values: Floats  # of the trend, for each row
    free: Rows
    owners: list[Hashable]  # of the free terms
    evidence: Floats  # what the other terms say for each shrinkage, as in `Fit.likeliest`


@one_thread()
def estimate(features: Features) -> Estimate | None:
    """The estimate, or None if the attributes explain the labels no better than chance does."""
    labels = features.labels
    if not 0 < labels.sum() < len(labels) or not len(features.terms):
        return None
    patterns: list[Premise] = []
    linear = _screened(features, *_likeliest_trend(features))
    model = _shrunken_fit(features, linear, patterns)
    while len(patterns) < _MOST_PATTERNS and (pattern := _next_pattern(features, linear, model)):
        patterns.append(pattern)
        model = _shrunken_fit(features, linear, patterns, model.weights)
    chance = fit(model.design[:1], labels, model.precision[:1])
    if model.log_evidence(labels) <= chance.log_evidence(labels):
        return None
    return Estimate(model.log_odds, tuple(patterns), _reduct(features, linear, model, patterns))


def _likeliest_trend(features: Features) -> tuple[int, Fit]:
    """The first trend, unless another by itself explains the labels plainly better."""
    labels, precision = features.labels, np.array([_INTERCEPT_PRECISION, _TREND_PRECISION])
    rivals = features.trends[: 1 if (features.trends == features.trends[0]).all() else None]
    designs = (np.vstack((np.ones(len(labels)), row @ features.terms)) for row in rivals)
    fits = [fit(design, labels, precision) for design in designs]
    evidence = [each.log_evidence(labels) for each in fits]
    trend = int(np.argmax(evidence)) if max(evidence) > evidence[0] + _TREND_THRESHOLD else 0
    return trend, fits[trend]


def _screened(features: Features, trend: int, model: Fit) -> _Linear:
    """Free only the attributes that weigh most in the trend's `model`, or depart most from it.

    This is sure independence screening (Fan and Lv 2008), and keeps the time linear in the terms.
    The rest still count in choosing the shrinkage, or the luck of the chosen would weaken it.
    """
    if len(set(features.owners)) <= _MOST_FREE:
        every, no_evidence = np.arange(len(features.owners)), np.zeros(len(_shrinkages()))
        return _Linear(trend, model.design[1], every, list(features.owners), no_evidence)
    scores, information = model.score_test(features.terms, features.labels)
    priors = np.outer(_shrinkages(), features.precision)
    gains = scores**2 / (information + priors)
    merit = gains[0] + information * (model.weights[1] * features.trends[trend]) ** 2
    ranked = dict.fromkeys(features.owners[term] for term in np.argsort(-merit).tolist())
    chosen = set(islice(ranked, _MOST_FREE))
    free = np.array([owner in chosen for owner in features.owners])
    evidence = (gains - np.log1p(information / priors)) @ ~free
    owners = list(compress(features.owners, free))
    return _Linear(trend, model.design[1], np.flatnonzero(free), owners, evidence)


def _shrinkages() -> tuple[float, ...]:
    return _USUAL_SHRINKAGE, _STRONG_SHRINKAGE, _WEAK_SHRINKAGE


def _shrunken_fit(
    features: Features, linear: _Linear, patterns: list[Premise], start: Floats | None = None
) -> Fit:
    """Weights drawn towards the trend, as firmly as the marginal likelihood asks."""
    labels, precision = features.labels, features.precision[linear.free]
    covered = map(features.chains.covers, patterns)
    design = np.vstack((np.ones(len(labels)), linear.values, features.terms[linear.free], *covered))
    loose = np.full(len(patterns), _PATTERN_PRECISION)
    fixed = [_INTERCEPT_PRECISION, _TREND_PRECISION]
    priors = np.array([np.concatenate((fixed, by * precision, loose)) for by in _shrinkages()])
    model = fit(design, labels, priors[0], start)
    # Among many terms, a few that matter far more than the rest must not be held to the trend.
    by_chance = _OUTLIER_THRESHOLD + 2 * np.log(len(features.terms))
    outlying = set(compress(linear.owners, model.chi_squares()[2:] > by_chance))
    freed = [2 + place for place, owner in enumerate(linear.owners) if owner in outlying]
    priors[:, freed] = _PATTERN_PRECISION
    best = model.likeliest(priors, linear.evidence)
    return model if (best == model.precision).all() else fit(design, labels, best, model.weights)


def _next_pattern(features: Features, linear: _Linear, model: Fit) -> Premise | None:
    """The premise that most clearly holds more positive rows than the model expects, if any."""
    searched = features.chains.on({*linear.owners, *features.summaries})
    chains, labels = features.chains.only(searched), features.labels
    chances = logistic(model.log_odds)
    values = np.stack((labels - chances, chances * (1 - chances)))
    preference = features.preference[searched, : chains.width]
    allowed = preference.copy()

    def merit(sums: Floats) -> Floats:
        excess, variance, size = sums
        score: Floats = (size >= FEWEST_ROWS) * excess / np.sqrt(variance + _PATTERN_PRECISION)
        return score * (preference if premise else allowed)

    candidates: list[Premise] = []
    for _ in range(_RESTARTS):  # the best first condition need not start the best conjunction
        premise: Premise = ()
        rows = np.arange(len(labels))
        while len(premise) < MOST_CONDITIONS:
            cone, inside = chains.narrow(rows, values, merit)
            if not FEWEST_ROWS <= len(inside) < len(rows):
                break
            rows = inside
            premise = (*(other for other in premise if other[0] != cone[0]), cone)
            candidates.append(premise)
            allowed[premise[0][0]] = 0
    if not candidates:
        return None
    covered = np.array([chains.covers(premise) for premise in candidates], np.float64)
    excess, information = model.score_test(covered, labels)
    scores = excess.clip(0) ** 2 / (information + _PATTERN_PRECISION)
    limits = np.where(preference >= NATURAL, _NATURAL_THRESHOLD, _PICKED_THRESHOLD)
    limits = limits + 2 * np.log(max(1, len(features.preference) / _USUAL_CHAINS))
    scores -= [_PATTERN_THRESHOLD + sum(limits[cone] for cone in premise) for premise in candidates]
    best = tuple((searched[chain], place) for chain, place in candidates[scores.argmax()])
    return best if scores.max() > 0 else None


def _reduct(
    features: Features, linear: _Linear, model: Fit, patterns: list[Premise]
) -> tuple[Hashable, ...]:
    """The patterns' attributes, and as few others as nearly reproduce the estimate."""
    every, attributes = dict.fromkeys(features.owners), list(dict.fromkeys(linear.owners))
    shares = features.trends[linear.trend, linear.free]
    terms = model.design[2 : 2 + len(shares)]
    weights = model.weights[2 : 2 + len(shares)] + model.weights[1] * shares
    # Each attribute's part of the estimate, each pattern's, and that of all the other terms.
    parts = np.zeros((len(attributes) + len(patterns) + 1, len(features.labels)))
    parts[len(attributes) : -1] = model.design[2 + len(shares) :]
    parts[-1] = model.weights[1] * (linear.values - shares @ terms)
    part_of = dict(zip(attributes, parts, strict=False))
    for owner, weight, term in zip(linear.owners, weights, terms, strict=True):
        part_of[owner] += weight * term
    chances = logistic(model.log_odds)
    spread = chances * (1 - chances)
    parts -= parts @ spread[:, None] / spread.sum()
    parts *= np.sqrt(spread)
    gram = parts @ parts.T  # with its own transpose, NumPy does half the work
    problem = LeastSquares(gram, gram.sum(axis=1), np.eye(len(parts), dtype=np.bool_))
    given, offered = list(range(len(attributes), len(parts) - 1)), np.ones(len(parts))
    offered[-1] = 0
    chosen: list[int] = []
    # Rules on the summaries make up for what the reduct leaves out only under the first trend.
    enough = min(_KEPT * gram.sum(), gram.sum() - (0 if linear.trend else _NOISE))
    # About the greatest chi-square among so many irrelevant attributes, after shrinkage.
    by_chance = max(0.0, 2 * np.log(len(every)) - 2)
    for count in range(0 if given else 1, _MOST_KEYS + 1):
        floor = by_chance if given or count > 1 else 0.0
        chosen = problem.choose(given, count, offered, floor) or chosen
        if len(chosen) < count or problem.explained(given + chosen) >= enough:
            break
    key = {attributes[place] for place in chosen}
    key |= {part.attribute for premise in patterns for part in features.chains.spell(premise)}
    return tuple(name for name in every if name in key)
