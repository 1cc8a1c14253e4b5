"""Stability (Kuznetsov, On Stability of a Formal Concept, 2007).

It is the chance that a concept keeps its intent when each object stays on the toss of a coin.
That happens exactly when, for each lower neighbour, one of the objects that it lacks stays.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reducta import work
from reducta.fca import packed
from reducta.fca.concepts import Concepts
from reducta.fca.covers import Covers, Neighbours, is_below, lower_neighbours
from reducta.fca.search import is_wide
from reducta.messages import Message

EXACT_LIMIT = 5000  # concepts, as the exact value takes quadratic time

_REACH = 64  # objects; a neighbour that lacks more has a chance that rounds to 1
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
    rows, weights = packed.distinct(context.rows)  # Sorted rows make short extents.
    rows, width = rows.repeat(weights, axis=0), context.shape[1]
    for _, batches in lower_neighbours(rows, width, concepts.intents, _copies, reach=_REACH):
        for uppers, lower_supports in batches:
            narrow(uppers, lower_supports)
    return bounds


def _copies(found: Neighbours) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
    return found.owners.copy(), found.sizes.astype(np.int64)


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
