"""The covering relation: which concepts lie directly below which."""

import numpy as np
from numpy.typing import NDArray

from reducta import bits
from reducta.bits import Words
from reducta.errors import LimitError
from reducta.fca import packed
from reducta.fca.concepts import Concepts
from reducta.fca.lookup import Lookup
from reducta.fca.neighbours import lower_neighbours
from reducta.fca.search import is_wide
from reducta.messages import Message

Covers = NDArray[np.int32]


def find_covers(concepts: Concepts, limit: int) -> Covers:
    """The (lower, upper) positions among concepts that include all above any of them."""
    context = concepts.context
    height, width = context.shape
    dual = is_wide(context)
    if dual:
        rows, width = context.columns, height
        closed = packed.derive(concepts.intents, rows) & bits.full(height)
    else:
        rows, closed = context.rows, concepts.intents
    lookup = Lookup(closed)

    def link(owners: NDArray[np.int32], neighbours: Words) -> Covers:
        found = lookup.find(neighbours)
        pairs = np.column_stack((owners, found) if dual else (found, owners))
        return pairs if found.min(initial=0) >= 0 else pairs[found >= 0]

    parts, number = {}, 0
    for place, pairs in lower_neighbours(rows, width, closed, link):
        parts[place] = pairs
        number += sum(map(len, pairs))
        if number > limit:
            raise LimitError(Message("concepts.too_many_covers", limit=limit), "min_support")
    ordered = [pairs for place in sorted(parts) for pairs in parts[place]]
    return np.concatenate([np.empty((0, 2), np.int32), *ordered])


def covers_among(concepts: Concepts) -> Covers:
    """The covers of the order among any few concepts, which takes cubic time."""
    below = np.array([is_below(concepts, intent) for intent in concepts.intents], np.float32)
    below = below.reshape(len(concepts), len(concepts)).T
    np.fill_diagonal(below, 0)
    return np.argwhere((below > 0) & (below @ below == 0)).astype(np.int32)


def is_below(concepts: Concepts, intent: Words) -> NDArray[np.bool_]:
    """Which concepts have all of this intent."""
    return np.asarray((concepts.intents & intent == intent).all(axis=1))
