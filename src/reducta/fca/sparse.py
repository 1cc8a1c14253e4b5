"""The first step of the search in a sparse context with long rows.

The objects of one attribute have few other attributes often enough to matter, so with those
renumbered their rows become short. Up to 64 such *projections* make one small context, in which
each has a tag of its own. Its attributes are, in order: a spare, those lower than the projection's
root, the tags, and the higher ones. The usual search of that context tries just the tags.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reducta import bits
from reducta.bits import Words, lowest_bit, pointer
from reducta.jit import kernel

Numbers = NDArray[np.int64]
Members = NDArray[np.int32]

_ONE = np.uint64(1)
_TAGS, _ROWS = 64, 2**14  # the most in one small context, but for one root with more rows
_COPIED = 16  # crosses at a time, so that the length of a row is no branch to guess


class Lists(NamedTuple):
    """A context as lists, with its attributes by rank. `order` has the original of each rank."""

    crosses: Members  # each row's attributes, and then one past the last rank to end the row
    spans: Members  # for each attribute in turn, where its rows start and stop in `crosses`
    starts: Numbers  # where each attribute starts in `spans`
    order: Numbers


class Projections(NamedTuple):
    """For each tag, the original attribute at each place from `first_tag` on."""

    first_tag: int
    originals: Members

    def into(self, sets: Words, restored: Words) -> None:
        """Write closed sets of the small context in the original attributes."""
        restored.fill(0)
        _restore(sets, self.first_tag, self.originals, restored)


def to_lists(rows: Words, order: Numbers, counts: Numbers) -> Lists:
    """The lists of the attributes in `order`, which so many objects have."""
    ranks = np.full(64 * rows.shape[1], -1)
    ranks[order] = np.arange(len(order))
    starts = np.concatenate(([0], counts.cumsum()))
    crosses = np.empty(starts[-1] + len(rows) + _COPIED, np.int32)
    spans = np.empty((starts[-1], 2), np.int32)
    ends, keys = np.zeros(len(rows) + 1, np.int64), np.empty(len(rows), np.uint64)
    _list_rows(rows, ranks, len(order), ends, crosses, keys)
    _list_columns(ends, crosses, np.argsort(keys), starts.copy(), spans)
    return Lists(crosses, spans, starts, order)


def project(
    lists: Lists, roots: range, min_support: int
) -> tuple[Words, Words, Projections, range]:
    """The small context of the highest roots: its rows, its first sets, and the roots left."""
    crosses, spans, starts, order = lists
    low = int(starts.searchsorted(starts[roots.stop] - _ROWS))
    low = min(max(low, roots.start, roots.stop - _TAGS), roots.stop - 1)
    tags, own_spans = roots.stop - low, spans[starts[low] : starts[roots.stop]]
    copied = np.empty((own_spans[:, 1] - own_spans[:, 0]).sum() + _COPIED, np.int32)
    kept, shapes = np.empty((tags, len(order)), np.int32), np.empty((tags, 3), np.int64)
    counts = np.zeros(len(order) + 1, np.int32)
    marks = np.zeros(bits.word_count(len(counts)), np.uint64)
    _survey(crosses, spans, starts, low, min_support, counts, marks, copied, kept, shapes)

    lower, higher, _ = shapes.max(axis=0).tolist()
    words = bits.word_count(1 + lower + tags + higher)
    rows = np.zeros((len(own_spans), words), np.uint64)
    projections = Projections(1 + lower, np.empty((tags, tags + higher), np.int32))
    _fill(copied, order, low, kept, shapes, *projections, np.zeros_like(counts), rows)
    rows[:, 0] &= ~_ONE
    sets = np.zeros((3, 64 * words), np.bool_)
    sets[1, 1 + lower :] = sets[2, 1 + lower : 1 + lower + tags] = True
    return rows, bits.pack(sets), projections, range(roots.start, low)


@kernel
def _list_rows(
    rows: Words, ranks: Numbers, width: int, ends: Numbers, crosses: Members, keys: Words
) -> None:
    """Also give each row a key to sort by, which is the word of its 64 highest ranks."""
    end, listed = 0, pointer(crosses, 0)
    for i in range(len(rows)):
        key, row = np.uint64(0), pointer(rows, i * rows.shape[1])
        for w in range(rows.shape[1]):
            left = row[w]
            while left:
                listed[end] = rank = ranks[64 * w + lowest_bit(left)]
                left &= left - _ONE
                end += rank >= 0
                key |= np.uint64(rank >= max(0, width - 64)) << np.uint64(rank - width & 63)
        listed[end] = width
        end += 1
        ends[i + 1], keys[i] = end, key


@kernel
def _list_columns(
    ends: Numbers, crosses: Members, ordered: Numbers, places: Numbers, spans: Members
) -> None:
    for row in ordered:
        for at in range(ends[row], ends[row + 1] - 1):
            span = pointer(spans, 2 * places[crosses[at]])
            span[0], span[1] = ends[row], ends[row + 1]
            places[crosses[at]] += 1


@kernel
def _survey(
    crosses: Members,
    spans: Members,
    starts: Numbers,
    low: int,
    min_support: int,
    counts: Members,
    marks: Words,
    copied: Members,
    kept: Members,
    shapes: Numbers,
) -> None:
    """Copy each root's rows, and list in `kept` what is frequent among them, ascending.

    A root's shape is how many of those are lower, how many are higher, and where its rows end.
    """
    count, copy, end = pointer(counts, 0), pointer(copied, 0), 0
    for tag in range(len(kept)):
        root, begin = low + tag, end
        for i in range(starts[root], starts[root + 1]):
            start, length = spans[i, 0], spans[i, 1] - spans[i, 0]
            for done in range(0, length, _COPIED):
                source, target = pointer(crosses, start + done), pointer(copy, end + done)
                for k in range(_COPIED):
                    target[k] = source[k]
            end += length
        # Counts run on from `zero`, which no earlier root reached, so they need no clearing.
        zero = starts[root] - starts[low]
        for at in range(begin, end):
            count[copy[at]] = reached = max(count[copy[at]], zero) + 1
            if reached == zero + min_support:
                marks[copy[at] >> 6] |= _ONE << np.uint64(copy[at] & 63)
        number = lower = 0
        for w in range(len(marks)):
            left, marks[w] = marks[w], 0
            while left:
                other = 64 * w + lowest_bit(left)
                left &= left - _ONE
                if other != root and other < kept.shape[1]:
                    kept[tag, number] = other
                    number, lower = number + 1, lower + (other < root)
        shapes[tag, 0], shapes[tag, 1], shapes[tag, 2] = lower, number - lower, end


@kernel
def _fill(
    copied: Members,
    order: Numbers,
    low: int,
    kept: Members,
    shapes: Numbers,
    first_tag: int,
    originals: Members,
    places: Members,
    rows: Words,
) -> None:
    """Write the small context. What is not kept goes to the spare place, 0."""
    copy, place, row = pointer(copied, 0), pointer(places, 0), pointer(rows, 0)
    tags, begin = len(kept), 0
    for tag in range(tags):
        root, lower, higher, end = low + tag, shapes[tag, 0], shapes[tag, 1], shapes[tag, 2]
        place[root], originals[tag, tag] = first_tag + tag, order[root]
        for i in range(lower):
            place[kept[tag, i]] = 1 + i
        for i in range(higher):
            other = kept[tag, lower + i]
            place[other], originals[tag, tags + i] = first_tag + tags + i, order[other]
        for at in range(begin, end):
            row[place[copy[at]] >> 6] |= _ONE << np.uint64(place[copy[at]] & 63)
            row = pointer(row, rows.shape[1] * (copy[at] == len(order)))
        place[root], begin = 0, end
        for i in range(lower + higher):
            place[kept[tag, i]] = 0


@kernel
def _restore(sets: Words, first_tag: int, originals: Members, restored: Words) -> None:
    for i in range(len(sets)):
        tag, target = -1, pointer(restored, i * restored.shape[1])
        for w in range(first_tag >> 6, sets.shape[1]):
            left = sets[i, w]
            while left:
                place = 64 * w + lowest_bit(left) - first_tag
                left &= left - _ONE
                tag = place if tag < 0 else tag
                original = originals[tag, place]
                target[original >> 6] |= _ONE << np.uint64(original & 63)
