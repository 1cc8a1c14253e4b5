"""The handful of groups that matter, out of the many that a sheet forms."""

from collections.abc import Hashable, Iterable

import numpy as np

from reducta import bits
from reducta.bits import Words
from reducta.fca.concepts import Concepts

MOST = 6
CANDIDATES = 500
SURPRISING = np.log(CANDIDATES)  # the log-likelihood ratio that the luckiest candidate might reach
NEAR_COPY = 2 / 3  # of the students in either group, the share that is in both


def choose_highlights(largest: Concepts, reduct: Iterable[Hashable]) -> list[int]:
    """Positions among the concepts, which come largest first.

    The largest group always stands. Then come traits that go together far more often than chance
    would have it. The rest are taken by their margin, the fewest students who would have to leave
    for the others to share a further trait, which bounds stability (Buzmakov, Kuznetsov and
    Napoli, 2014).
    """
    context = largest.context
    students = context.shape[0]
    columns = context.columns[context.positions(reduct)]
    shares = bits.sizes(columns) / max(1, students)
    extents: dict[int, Words] = {}
    margins, surprises = {}, {}
    for at, concept in enumerate(largest[:CANDIDATES]):
        if not 2 <= (size := concept.support) < students:
            continue
        extents[at] = concept.packed_extent
        staying = bits.sizes(columns & extents[at])
        shared = staying == size
        margins[at] = (size - staying[~shared].max(initial=0)) * np.count_nonzero(shared)
        expected = max(students * shares[shared].prod(), 1.0)
        surprises[at] = size * np.log(size / expected) - size + expected if size > expected else 0

    chosen = list(extents)[:1]
    clusters = {at: surprise for at, surprise in surprises.items() if surprise > SURPRISING}
    for merits in (clusters, margins):
        for at in sorted(merits, key=merits.__getitem__, reverse=True):
            if len(chosen) < MOST and not any(_alike(extents[at], extents[c]) for c in chosen):
                chosen.append(at)
    return sorted(chosen)


def _alike(first: Words, second: Words) -> bool:
    return bool(bits.sizes(first & second) > NEAR_COPY * bits.sizes(first | second))
