"""Stability (Kuznetsov, On Stability of a Formal Concept, 2007).

It is the chance that a concept keeps its intent when each object stays on the toss of a coin.
That happens exactly when, for each lower neighbour, one of the objects that it lacks stays.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reducta import bits, work
from reducta.bits import Words
from reducta.fca import packed
from reducta.fca.concepts import Concepts
from reducta.fca.covers import Covers, is_below, lower_neighbours
from reducta.fca.search import is_wide
from reducta.messages import Message

EXACT_LIMIT = 5000  # concepts, as the exact value takes quadratic time

_WORDS_AT_ONCE = 2**20
_LINKS_AT_ONCE = 2**22


class Bounds(NamedTuple):
    """For each concept, two values between which its stability lies."""

    low: NDArray[np.float64]
    high: NDArray[np.float64]


def stability_bounds(concepts: Concepts, covers: Covers, *, whole: bool) -> Bounds:
    """Equal bounds for a small lattice that is `whole`, and else those that neighbours give.

    Each neighbour alone sets an upper bound. Their events only favour each other (Harris's
    inequality), so the product of their chances is a lower bound.
    """
    if whole and len(concepts) <= EXACT_LIMIT:
        exact = _exact(concepts)
        return Bounds(exact, exact)
    supports = concepts.supports
    bounds = Bounds(np.ones(len(concepts)), np.ones(len(concepts)))

    def narrow(uppers: NDArray[np.int32], lower_supports: NDArray[np.int64]) -> None:
        chances = 1 - np.exp2(lower_supports - supports[uppers])
        np.multiply.at(bounds.low, uppers, chances)
        np.minimum.at(bounds.high, uppers, chances)

    if whole:
        for start in range(0, len(covers), _LINKS_AT_ONCE):
            work.report(Message("concepts.finding_stability"), start / len(covers))
            lowers, uppers = covers[start : start + _LINKS_AT_ONCE].T
            narrow(uppers, supports[lowers])
        return bounds
    # The neighbours that were cut off count too, so all are found afresh.
    context = concepts.context
    step = 1 + _WORDS_AT_ONCE // context.columns.shape[1]
    slices = lower_neighbours(context.rows, context.shape[1], concepts.intents, 1, _copies)
    for uppers, intents in (batch for _, batches in slices for batch in batches):
        for start in range(0, len(uppers), step):
            extents = packed.derive(intents[start : start + step], context.columns)
            narrow(uppers[start : start + step], bits.sizes(extents))
    return bounds


def _copies(uppers: NDArray[np.int32], intents: Words) -> tuple[NDArray[np.int32], Words]:
    return uppers.copy(), intents.copy()


def _exact(concepts: Concepts) -> NDArray[np.float64]:
    """Every subset of an extent gives the intent of just one concept at or below it."""
    values, supports = np.zeros(len(concepts)), concepts.supports
    # What extents lack is ordered as intents are, and may be much shorter.
    sets = ~concepts.extents() if is_wide(concepts.context) else concepts.intents
    for done, at in enumerate(np.argsort(supports)):
        if done % 256 == 255:
            work.report(Message("concepts.finding_stability"), done / len(concepts))
        below = is_below(sets, sets[at])
        values[at] = 1 - values[below] @ np.exp2(supports[below] - supports[at])
    return values.clip(0, 1)
