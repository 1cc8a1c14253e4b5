"""Each student's own difficulties, so that nobody is lost among the groups."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reducta import bits
from reducta.fca.context import Context
from reducta.school.reading.survey.traits import Trait

# A trait is rare if at most five students have it, or one in a hundred, but never over a fifth.
FEW, FEW_SHARE, MOST_SHARE = 5, 0.01, 0.2


class StudentTraits(NamedTuple):
    """A student's traits, the rarest first. Of a scale, only the tightest threshold."""

    id: str
    traits: tuple[str, ...]
    difficulties: tuple[str, ...]  # those of them that are known to be worrying


def holders(context: Context, traits: Iterable[str]) -> NDArray[np.intp]:
    """The rows that have all these traits."""
    return bits.members(context.having(context.positions(traits)))


def ranked(context: Context, origins: Sequence[Trait]) -> Iterator[StudentTraits]:
    """Every student, by their difficulties: how many, how severe, how sure. Then by the rest."""
    difficulty = np.array([bool(trait.difficulty) for trait in origins])
    unsettled = np.array([trait.difficulty is None for trait in origins])
    tighter = np.array([trait.level > 0 for trait in origins])
    known = difficulty & np.array([not trait.presumed for trait in origins])
    # The last key decides first.
    counted = [unsettled & tighter, unsettled & ~tighter, known & ~tighter]
    counted += [difficulty & tighter, difficulty & ~tighter]
    keys = [-bits.sizes(context.rows & bits.pack(each)) for each in counted]
    rarest = np.argsort(bits.sizes(context.columns), kind="stable")
    names = np.array([trait.name for trait in origins], dtype=object)[rarest]
    for row in np.lexsort(keys).tolist():
        has = bits.unpack(context.rows[row], len(origins))
        has[:-1] &= ~(has & tighter)[1:]  # A scale's thresholds stand side by side.
        traits, worrying = (tuple(names[it[rarest]]) for it in (has, has & difficulty))
        yield StudentTraits(str(context.objects[row]), traits, worrying)


def rare(context: Context, origins: Sequence[Trait]) -> dict[str, tuple[str, ...]]:
    """Who has each rare trait that may be a difficulty. A student stands once for each scale."""
    height, counts = context.shape[0], bits.sizes(context.columns)
    most = max(1, min(max(FEW, FEW_SHARE * height), MOST_SHARE * height))
    found = {}
    for at in np.argsort(counts, kind="stable").tolist():
        trait, columns = origins[at], context.columns
        # Agreeing strongly with what many agree with is no rare difficulty.
        emphasis = trait.emphasis and counts[at - trait.level] > most
        if 0 < counts[at] <= most and trait.difficulty is not False and not emphasis:
            tighter = at + 1 < len(origins) and origins[at + 1].level > 0
            rows = bits.members(columns[at] & ~columns[at + 1] if tighter else columns[at])
            found[trait.name] = tuple(str(context.objects[row]) for row in rows)
    return {name: ids for name, ids in found.items() if ids}
