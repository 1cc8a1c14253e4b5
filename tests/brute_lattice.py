"""Concepts, covers and stability straight from their definitions, on Python's sets."""

from itertools import combinations

import numpy as np


def random_table(seed, height, width, density=None):
    """Crosses with twin, full and empty rows and columns thrown in."""
    rng = np.random.default_rng([seed, height, width])
    table = rng.random((height, width)) < (density or rng.uniform(0.1, 0.8))
    for view in (table, table.T):
        for value in (True, False, None):
            if len(view) and rng.random() < 0.3:
                view[rng.integers(len(view))] = rng.choice(view) if value is None else value
    return table


def concepts_of(table, min_support=0):
    """Each intent's extent. The intents are all intersections of rows."""
    rows = [frozenset(np.flatnonzero(row).tolist()) for row in table]
    intents = {frozenset(range(table.shape[1]))}
    for row in set(rows):
        intents |= {intent & row for intent in intents}
    extents = {
        intent: frozenset(i for i, row in enumerate(rows) if intent <= row) for intent in intents
    }
    return {intent: extent for intent, extent in extents.items() if len(extent) >= min_support}


def covers_of(intents):
    """The (lower, upper) pairs of intents with none between."""
    pairs = set()
    for upper in intents:
        least = []
        for lower in sorted((other for other in intents if other > upper), key=len):
            if not any(known < lower for known in least):
                least.append(lower)
        pairs |= {(lower, upper) for lower in least}
    return pairs


def stability_of(table, concept):
    extent = concept.extent
    subsets = [list(some) for k in range(len(extent) + 1) for some in combinations(extent, k)]
    kept = sum(table[some].all(axis=0).sum() == len(concept.intent) for some in subsets)
    return kept / len(subsets)


def as_pairs(concepts):
    """What `concepts_of` gives, after checking for repeats and wrong supports."""
    pairs = {frozenset(concept.intent): frozenset(concept.extent) for concept in concepts}
    assert [len(extent) for extent in pairs.values()] == [concept.support for concept in concepts]
    return pairs


def cover_pairs(lattice):
    """What `covers_of` gives, after checking for repeats."""
    intents = [frozenset(concept.intent) for concept in lattice]
    pairs = {(intents[lower], intents[upper]) for lower, upper in lattice.covers}
    assert len(pairs) == len(lattice.covers)
    return pairs


# Small, around the ends of words on either side, and wide. Densities keep the lattices small.
SHAPES = [
    *[(height, width, None) for height in (0, 1, 2, 9) for width in (0, 1, 2, 8)],
    *[(7, width, None) for width in (63, 64, 65, 129, 1000)],
    *[(height, 7, None) for height in (63, 64, 65, 129, 1000)],
    *[(140, width, 3 / width) for width in (63, 64, 65, 129)],
    (0, 70, None),
    (65, 200, 0.03),
    (330, 320, 0.006),
    (1000, 1000, 0.001),
]
