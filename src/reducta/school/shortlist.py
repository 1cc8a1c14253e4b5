"""The order in which to see students, and how many of them are on the list."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from reducta.errors import ReductaError
from reducta.messages import Message

LIKELY = 0.5  # a student with this risk is on the default list, however long that makes it
_LONGEST = 1.7  # times the number expected to fail


def require_sound_limits(level: float | None, top: int | None) -> None:
    if level is not None and not 0 <= level <= 1:
        raise ReductaError(Message("model.bad_level", level=level), "level")
    if top is not None and (top < 1 or top % 1):
        raise ReductaError(Message("model.bad_top", top=top), "top")


def _length(risk: NDArray[np.float64], level: float | None, top: int | None) -> int:
    """Of the list, for risks in falling order.

    By default, the number expected to fail, or more where so few would hold under half of them.
    """
    if level is not None or top is not None:
        return min(int((risk >= (level or 0)).sum()), int(top or len(risk)))
    expected = float(risk.sum())
    holding_half = int(np.searchsorted(risk.cumsum(), expected / 2)) + 1
    usual = round(min(max(expected, holding_half), _LONGEST * expected))
    return max(usual, int((risk >= LIKELY).sum()))


def surely_unlisted(
    risk: NDArray[np.float64], level: float | None, top: int | None
) -> NDArray[np.bool_]:
    """Who is off the list, however equal risks are ordered."""
    falling = np.sort(risk[~np.isnan(risk)])[::-1]
    lowest = float(falling[: _length(falling, level, top)].min(initial=np.inf))
    return ~(risk >= lowest)


def shortlist(
    risk: NDArray[np.float64], concern: NDArray[np.float64], level: float | None, top: int | None
) -> tuple[NDArray[np.intp], int]:
    """The students who have a risk, in order, and how many of them are on the list."""
    keys = np.stack((-concern, -risk))  # the last leads
    order = np.lexsort(keys)[: np.count_nonzero(~np.isnan(risk))]
    count = _length(risk[order], level, top)
    if count and level is None and top is None:
        # Students who are alike in every key are all on the list, or all off it.
        alike = np.flatnonzero((keys == keys[:, order[count - 1], None]).all(axis=0)[order])
        whole = 2 * (count - alike[0]) >= len(alike) or risk[order[count - 1]] >= LIKELY
        count = alike[-1] + 1 if whole else alike[0]
    return order, count


def shortlisted(students: pl.DataFrame, level: float | None, top: int | None) -> pl.DataFrame:
    """Add `rank` and `at_risk`. A student without a risk has no rank, and is not at risk.

    Of equal risks, the higher `concern` comes first.
    """
    risk = students["risk"].to_numpy()
    order, count = shortlist(risk, students["concern"].to_numpy(), level, top)
    ranks = np.zeros(len(risk), np.int64)
    ranks[order] = np.arange(1, len(order) + 1)
    rank = pl.Series(ranks).replace(0, None)
    return students.with_columns(rank=rank, at_risk=(rank <= count).fill_null(False))
