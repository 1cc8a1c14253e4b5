"""How well a ranking puts the positive rows first."""

import numpy as np

from reducta.rough.cones import Floats
from reducta.rough.rule import Z95


def auc(labels: Floats, score: Floats, tiebreak: Floats | None = None) -> float:
    """The chance that a positive row outranks a negative one. Labels may be probabilities.

    >>> auc(np.array([0.0, 1, 0, 1]), np.array([1.0, 2, 2, 3]))
    0.875
    """
    order = np.lexsort((score,) if tiebreak is None else (tiebreak, score))
    differs = np.diff(score[order]) != 0
    if tiebreak is not None:
        differs |= np.diff(tiebreak[order]) != 0
    ties = np.concatenate(([0], differs.cumsum()))
    positive = np.bincount(ties, labels[order])
    negative = np.bincount(ties) - positive
    return float(positive @ (negative.cumsum() - negative / 2) / positive.sum() / negative.sum())


def auc_interval(value: float, positives: int, negatives: int) -> tuple[float, float]:
    """The 95% interval of Newcombe (2006), which unlike DeLong's keeps a width at an AUC of 1."""
    true = np.linspace(0, 1, 2001)
    half = (positives + negatives) / 2 - 1
    spread = 1 + half * ((1 - true) / (2 - true) + true / (1 + true))
    variance = true * (1 - true) * spread / (positives * negatives)
    plausible = np.append(true[(value - true) ** 2 <= Z95**2 * variance], value)
    return float(plausible.min()), float(plausible.max())
