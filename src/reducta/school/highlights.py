"""The handful of groups that matter, out of the many that a sheet forms."""

from collections.abc import Hashable, Iterable

import numpy as np

from reducta import bits
from reducta.bits import Words
from reducta.fca.concepts import Concepts

MOST = 6
CANDIDATES = 500
NEAR_COPY = 2 / 3  # of the students in either group, the share that is in both


def choose_highlights(largest: Concepts, reduct: Iterable[Hashable]) -> list[int]:
    """Positions among the concepts, which come largest first.

    The largest group always stands. The others are taken by their margin, which is the fewest
    students who would have to leave for the rest to share a further trait, times the number of
    their traits in the reduct. The margin bounds stability (Buzmakov, Kuznetsov and Napoli, 2014).
    """
    context = largest.context
    needed = context.positions(reduct)
    columns = context.columns[needed]
    extents: dict[int, Words] = {}
    merits = {}
    for at, concept in enumerate(largest[:CANDIDATES]):
        if not 2 <= concept.support < context.shape[0]:
            continue
        extents[at] = concept.packed_extent
        staying = bits.sizes(columns & extents[at])
        shared = staying == concept.support
        merits[at] = (concept.support - staying[~shared].max(initial=0)) * np.count_nonzero(shared)

    chosen = list(merits)[:1]
    for at in sorted(merits, key=lambda at: -merits[at]):
        if len(chosen) < MOST and not any(_alike(extents[at], extents[other]) for other in chosen):
            chosen.append(at)
    return sorted(chosen)


def _alike(first: Words, second: Words) -> bool:
    return bool(bits.sizes(first & second) > NEAR_COPY * bits.sizes(first | second))
