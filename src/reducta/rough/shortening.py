"""Rules as rows with wildcards: making them shorter, and making them from rows that have none."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from reducta import work
from reducta.messages import Message
from reducta.rough.census import Census
from reducta.rough.coding import Codes
from reducta.rough.distinct import number_rows
from reducta.rough.rulelist import WILD, Premises

_SHORTENING = Message("rules.shortening")


def first_of_each(premises: Premises) -> NDArray[np.int32]:
    """The position of the first of each set of equal rows."""
    if not premises.shape[1]:
        return np.arange(min(1, len(premises)), dtype=np.int32)
    # Whole words hash fastest, and tables have already compiled the kernel for them.
    padded = np.zeros((len(premises), premises.shape[1] + premises.shape[1] % 2), np.int32)
    padded[:, : premises.shape[1]] = premises
    return number_rows(padded.view(np.uint64))[1]


def shorten(premises: Premises, census: Census, droppable: NDArray[np.bool_]) -> Premises:
    """Drop, last first, each droppable condition whose loss does not lower the confidence.

    A rule keeps at least one condition. Rules that become equal are listed once.
    """
    premises, droppable = premises.copy(), np.append(droppable, False)
    covered, correct = census.count(premises)
    lengths = (premises != WILD).sum(axis=1)
    for place in reversed(range(premises.shape[1])):
        work.report(_SHORTENING, 1 - (place + 1) / premises.shape[1])
        tried = np.flatnonzero(droppable.take(premises[:, place]) & (lengths > 1))
        trials = premises.take(tried, axis=0)
        trials[:, place] = WILD
        wider, right = census.count(trials)
        no_worse = right * covered[tried].astype(float) >= correct[tried].astype(float) * wider
        dropped = tried[no_worse]
        premises[dropped, place] = WILD
        covered[dropped], correct[dropped] = wider[no_worse], right[no_worse]
        lengths[dropped] -= 1
    return premises[first_of_each(premises)]


def shortest_starts(premises: Premises, census: Census) -> Premises:
    """Cut each certain rule at the first point where it is certain, as a tree would have."""
    finished = []
    for place in reversed(range(premises.shape[1])):
        premises = premises[first_of_each(premises)]
        trials = premises.copy()
        trials[:, place] = WILD
        enough = census.certain(trials) & (trials != WILD).any(axis=1)
        finished.append(premises[~enough])
        premises = trials[enough]
    return np.concatenate([premises, *reversed(finished)])


def needed_attributes(
    rows: Codes, census: Census, key: Sequence[int], spare: Sequence[int]
) -> list[int]:
    """The spare attributes that some rows need, beside the key ones, to give certain rules.

    As in finding a reduct, the spare ones are tried from left to right.
    """
    if not spare:
        return []
    premises = census.lexicon.describe(rows, [*key, *spare])
    needy = premises[~census.certain(premises[:, : len(key)])]
    needy = needy[census.certain(needy)]
    needed = []
    for place, attribute in enumerate(spare, len(key)):
        conditions = needy[:, place].copy()
        needy[:, place] = WILD
        if not census.certain(needy).all():
            needy[:, place] = conditions
            needed.append(attribute)
    return needed
