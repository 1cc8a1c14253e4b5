import numpy as np
import pytest

from reducta import bits


@pytest.mark.parametrize("size", [0, 1, 63, 64, 65, 129])
def test_packing_keeps_the_members_and_zeroes_the_rest(size):
    flags = np.random.default_rng(size).random((3, size)) < 0.5
    words = bits.pack(flags)
    assert np.array_equal(bits.unpack(words, size), flags)
    assert bits.sizes(words).tolist() == flags.sum(axis=1).tolist()
    assert bits.members(words[0]).tolist() == np.flatnonzero(flags[0]).tolist()
    assert bits.members(bits.full(size)).tolist() == list(range(size))
    assert len(bits.loop_over(words)) == bits.word_count(size)
