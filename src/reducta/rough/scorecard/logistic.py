"""Logistic regression with a normal prior on each weight, by Newton's method."""

from dataclasses import dataclass

import numpy as np

from reducta.rough.dominance.cones import Floats

_MOST_STEPS = 50
_LONGEST_STEP = 2.0  # in any weight: full Newton steps overshoot far from the optimum
_TOLERANCE = 0.05  # the error left after a step is about the square of its size


def logistic(log_odds: Floats) -> Floats:
    chances: Floats = 0.5 + 0.5 * np.tanh(log_odds / 2)  # tanh cannot overflow
    return chances


@dataclass(frozen=True, eq=False)
class Fit:
    """The likeliest weights for a design of [terms, rows]."""

    design: Floats
    precision: Floats  # of each weight's prior
    weights: Floats
    log_odds: Floats
    hessian: Floats  # of the negative log posterior

    def log_evidence(self, labels: Floats) -> float:
        """Laplace's approximation of the log marginal likelihood, by which models compare."""
        likelihood = labels @ self.log_odds - np.logaddexp(0, self.log_odds).sum()
        prior = np.log(self.precision).sum() - self.precision @ self.weights**2
        return float(likelihood + (prior - np.linalg.slogdet(self.hessian)[1]) / 2)

    def likeliest(self, precisions: Floats, besides: Floats) -> Floats:
        """The prior of highest marginal likelihood, taking the log likelihood as quadratic.

        `besides` is added to twice the logarithm of each one's.
        """
        unit = np.eye(len(self.weights))
        hessians = self.hessian + (precisions - self.precision)[:, None] * unit
        pull = self.hessian @ self.weights
        gain = np.linalg.solve(hessians, pull) @ pull
        evidence = gain + np.log(precisions).sum(axis=1) - np.linalg.slogdet(hessians)[1]
        best: Floats = precisions[(evidence + besides).argmax()]
        return best

    def chi_squares(self) -> Floats:
        """For each weight, the chi-square statistic of its departure from its prior mean."""
        unexplained = self.precision * np.linalg.inv(self.hessian).diagonal()
        scores: Floats = self.precision * self.weights**2 / np.maximum(1 - unexplained, 1e-9)
        return scores

    def score_test(self, terms: Floats, labels: Floats) -> tuple[Floats, Floats]:
        """The score of each of some further terms, and its variance: their Fisher information."""
        chances = logistic(self.log_odds)
        spread = chances * (1 - chances)
        shared = (self.design * spread) @ terms.T
        known = (shared * np.linalg.solve(self.hessian, shared)).sum(axis=0)
        information = np.einsum("ij,ij,j->i", terms, terms, spread) - known
        return terms @ (labels - chances), information


def fit(design: Floats, labels: Floats, precision: Floats, start: Floats | None = None) -> Fit:
    """Fit labels between 0 and 1. Weights that `start` lacks begin at zero."""
    weights = np.zeros(len(design))
    if start is not None:
        weights[: len(start)] = start
    for _ in range(_MOST_STEPS):
        chances = logistic(weights @ design)
        scaled = design * np.sqrt(chances * (1 - chances))
        hessian = scaled @ scaled.T + np.diag(precision)
        step = np.linalg.solve(hessian, design @ (labels - chances) - precision * weights)
        size = np.abs(step).max()
        weights += step / max(1, size / _LONGEST_STEP)
        if size < _TOLERANCE:
            break
    return Fit(design, precision, weights, weights @ design, hessian)
