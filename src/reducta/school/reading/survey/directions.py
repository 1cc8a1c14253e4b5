"""Which end of each scale is worrying: by its question, and else by how students answered."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from reducta.school.reading.readers import LARGEST
from reducta.school.reading.survey.answers import MIDDLE, order_in_words
from reducta.school.reading.survey.scales import Basis, Floats, Kind, Ladder
from reducta.school.reading.survey.wording import (
    complains,
    is_direct,
    is_plain,
    is_sentence,
    says,
    tone,
)

Signs = NDArray[np.int_]  # for each column, 1 if its top is worrying, -1 if its bottom, or 0

_LINKED, _AGAINST = 0.3, 0.2  # the least correlations that tell a direction, and put one in doubt
# The standard errors that a correlation must reach: as the highest of many, as the only evidence,
# to bear out a hint in the wording, and to put wording in doubt.
_OF_MANY, _ALONE, _HINTED, _DOUBTED = 3.5, 2.8, 2, 1.5
_SEVERAL = 3  # settled scales, whose sum tells more of another's end than its answers' skew does
_TOP_HEAVY = 0.65  # a mean answer so far up a scale shows its top to be the usual, calm end
_NEARLY_ALL = 0.75  # the share of yeses that does so
# "Mood (1 = poor, 5 = excellent)"
_LEGEND = re.compile(
    r"(?<![\d.])(\d\d?)分? ?(?:=|[-–:：] ?|being|means|表示|代表|为) ?([^\d,，;；()（）]+)"
)


def by_question(header: str, kind: Kind) -> tuple[int, Basis]:
    """1 if the question makes the top of its answers worrying, -1 if the bottom, and else 0.

    Wording that can be read both ways gives only an assumed direction.

    >>> by_question("Health (1 = poor, 5 = excellent)", "rating"), by_question("Sleep", "quantity")
    ((-1, 'question'), (-1, 'question'))
    >>> by_question("I do not give up", "words")
    (1, 'assumed')
    """
    ends = legend(header)
    asked = _LEGEND.sub("", header) if ends else header
    direction, plain = tone(asked), is_plain(asked)
    if kind == "quantity" and not direction and says(asked, "plenty"):
        return -1, "question"
    if direction and not plain:
        direction = 0
    elif kind != "quantity":
        direction = direction or int(complains(asked))
        plain &= is_direct(asked)
    labels = [label.removesuffix(" and").removesuffix(" to") for _, label in ends]
    if kind == "rating" and ends and (order := order_in_words(dict.fromkeys(labels, 2))):
        low, high = (order.places.get(it, MIDDLE) for it in (labels[0], labels[-1]))
        direction = (order.tone or direction) * (1 if low <= high else -1)
        plain |= bool(order.tone)
    return direction, "question" if plain else "assumed"


def legend(header: str) -> list[tuple[int, str]]:
    """The numbers of a rating that its question puts into words, rising, if two or more."""
    ends = sorted((int(value), label.strip()) for value, label in _LEGEND.findall(header))
    return ends if len(ends) > 1 else []


def directed(ladders: Sequence[Ladder], difficulties: Sequence[Floats]) -> list[Ladder]:
    """Check the questions' wording against how students answered, and settle others by that.

    What is still not settled has an assumed direction, which only chooses the answers to report.
    """
    if not ladders:
        return []
    correlations = _correlations([*(each.values for each in ladders), *difficulties])
    ticks, error = len(difficulties), 1 / np.sqrt(len(ladders[0].values))
    links = correlations * (np.abs(correlations) >= max(_LINKED, _OF_MANY * error))
    np.fill_diagonal(links, 0)
    hints = np.array([each.direction for each in ladders] + [1] * ticks)
    stated = hints * np.array([each.is_settled for each in ladders] + [True] * ticks)
    bounds = np.array([_doubted_from(each, error) for each in ladders] + [np.inf] * ticks)
    worded = _borne_out(correlations, stated, bounds)
    hints[worded != stated] = 0

    signs = worded.copy()
    ordinal = np.array([each.kind != "quantity" for each in ladders] + [False] * ticks)
    while True:
        sources = np.where(ordinal, signs, worded)
        totals, votes = _with_rest(correlations, sources), links**3 @ sources
        errors = np.select([hints * totals > 0, ordinal], [_HINTED, _ALONE], _OF_MANY)
        needed = np.maximum(_LINKED, errors * error)
        told = np.sign(np.sign(totals) * (np.abs(totals) >= needed) + np.sign(votes)) * (signs == 0)
        if not told.any():
            break
        signs += told.astype(int)

    # Showing the calm end would hide a student who gave the gravest answer, so any lead is taken.
    totals = _with_rest(correlations, signs) * ordinal
    graded = np.array([each.kind in ("words", "rating") for each in ladders] + [False] * ticks)
    guided = graded & (np.count_nonzero(signs * graded) >= _SEVERAL)
    leads = guided | (np.abs(totals) >= max(_AGAINST, _HINTED * error))
    faint = np.sign(totals * leads + hints * error)
    likely = _assumed(ladders, links * ordinal[:, None], np.where(signs, signs, faint).astype(int))
    bases: list[Basis] = ["others" if it else "assumed" for it in signs]
    return [
        each if worded[at] else replace(each, direction=int(likely[at]), basis=bases[at])
        for at, each in enumerate(ladders)
    ]


def _borne_out(correlations: Floats, stated: Signs, bounds: Floats) -> Signs:
    """Without the columns whose answers run against the others', by their bound or more.

    The worst goes first, so that a few misread questions do not bring the rest into doubt.
    """
    signs = stated.copy()
    while (against := -signs * _with_rest(correlations, signs) / bounds).max() >= 1:
        signs[against.argmax()] = 0
    return signs


def _assumed(ladders: Sequence[Ladder], links: Floats, signs: Signs) -> Signs:
    """Fill in the missing signs, alike for columns that are linked to each other.

    A quantity gets none, and nor does a lone question to which yes and no are both common.
    """
    for seed, ladder in enumerate(ladders):
        if not signs[seed] and ladder.kind != "quantity":
            signs[seed] = 1
            cluster = [seed, *_spread(links, signs, seed)]
            leaning = sum(signs[at] * _leaning(ladders[at]) for at in cluster)
            signs[cluster] *= 1 if leaning >= 0 else -1
            if len(cluster) == 1 and ladder.kind == "yes_no" and leaning >= 0:
                signs[seed] = 0
    return signs


def _doubted_from(ladder: Ladder, error: float) -> float:
    """How strongly answers must run against the others for their question's wording to give way."""
    if ladder.basis != "question":
        return np.inf
    if is_sentence(ladder.column):  # which has more ways to mean the opposite of one of its words
        return max(_AGAINST, _DOUBTED * error)
    return max(_LINKED, _ALONE * error)


def _with_rest(correlations: Floats, signs: Signs) -> Floats:
    """Each column's correlation with the signed sum of the others (the item-rest correlation)."""
    sums = correlations @ signs
    variances = signs @ sums - 2 * signs * sums + signs**2
    return np.asarray((sums - signs * correlations.diagonal()) / np.sqrt(np.maximum(variances, 1)))


def _leaning(ladder: Ladder) -> float:
    """Above 0 for a worrying top, which is assumed unless most students are there."""
    values, places = zip(*((step.value, step.place) for step in ladder.steps), strict=True)
    usual = _NEARLY_ALL if ladder.kind == "yes_no" else _TOP_HEAVY
    # In a sheet kept by hand, the cell of a student who gives no worry is left empty.
    return usual - float(np.nan_to_num(np.interp(ladder.values, values, places)).mean())


def _spread(links: Floats, signs: Signs, seed: int) -> list[int]:
    """Fill in `signs` outwards from one column, the surest first.

    A vote weighs the cube of the correlation, or the many faint ones that come of agreeing with
    everything would win.
    """
    weights = links**3
    votes = weights[:, seed] * signs[seed]
    reached = []
    while (sureness := np.abs(votes) * (signs == 0)).any():
        at = int(sureness.argmax())
        signs[at] = np.sign(votes[at])
        reached.append(at)
        votes += weights[:, at] * signs[at]
    return reached


def _correlations(columns: Sequence[Floats]) -> Floats:
    """With a missing answer taken as the average one."""
    cells = np.array(columns).clip(-LARGEST, LARGEST)  # so that squares cannot overflow
    known = ~np.isnan(cells)
    means = np.nansum(cells, axis=1) / np.maximum(known.sum(axis=1), 1)
    cells = np.where(known, cells - means[:, None], 0)
    cells /= np.maximum(np.linalg.norm(cells, axis=1), 1e-12)[:, None]
    return np.asarray(cells @ cells.T)
