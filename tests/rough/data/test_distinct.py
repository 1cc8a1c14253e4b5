from collections import Counter

import numpy as np
import pytest

from reducta import DecisionTable, work
from reducta.rough.data import distinct


@pytest.mark.parametrize(
    "shape", [(0, 3), (5, 0), (1, 1), (127, 2), (128, 9), (5000, 7), (300, 25)]
)
def test_merging_agrees_with_a_counter(shape):
    random = np.random.default_rng(0)
    codes = random.choice(np.array([0, 1, 255], np.uint8), shape)
    weights = random.integers(1, 9, len(codes))
    for given, repeats in (None, 1), (weights, weights), (weights.astype(float), weights):
        expected = Counter(map(tuple, codes.repeat(repeats, axis=0).tolist()))
        rows, sums = distinct.merge_rows(np.asfortranarray(codes), given)
        assert list(zip(map(tuple, rows.tolist()), sums, strict=True)) == list(expected.items())


def test_slices_report_progress_and_change_nothing(monkeypatch):
    cells = np.random.default_rng(0).integers(0, 3, (3000, 9))
    whole, shares = DecisionTable(cells, -1), []
    expected = set(whole.reducts())
    monkeypatch.setattr(distinct, "SLICE", 1000)
    with work.observing(lambda _doing, share: shares.append(share)):
        sliced = DecisionTable(cells, -1)
    assert len(shares) > 5 and all(0 < share < 1 for share in shares)
    assert np.array_equal(sliced.row_map, whole.row_map) and set(sliced.reducts()) == expected
