import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from reducta import work


def take_three(numbers, _seconds):
    return list(numbers[:3]), numbers[3:] or None


def halve(numbers):
    return [half for half in (numbers[: len(numbers) // 2], numbers[len(numbers) // 2 :]) if half]


@pytest.mark.parametrize("width", [1, 2, 7])
def test_explored_places_sort_as_a_walk_goes(width):
    with ThreadPoolExecutor(width) as pool, work.using(work.Workers(pool, width)):
        results = sorted(work.explore(take_three, range(200), halve))
    walked = [n for part in work.walk(take_three, range(200)) for n in part]
    assert [n for _, part in results for n in part] == walked == list(range(200))


def test_a_small_job_stays_in_the_calling_thread():
    def job(_task, _seconds):
        return threading.current_thread(), None

    assert list(work.explore(job, "task", halve)) == [((0,), threading.current_thread())]


def test_a_failing_slice_raises_in_the_caller_and_leaves_no_thread():
    def job(numbers, seconds):
        if 150 in numbers[:3]:
            raise KeyError
        return take_three(numbers, seconds)

    before = threading.active_count()
    with pytest.raises(KeyError):
        list(work.explore(job, range(200), halve))
    assert threading.active_count() <= before


def test_spread_keeps_order():
    assert list(work.spread(abs, range(0, -50, -1))) == list(range(50))


@pytest.mark.parametrize("size", [0, 3, 4, 9])
def test_slices_cover_each_place_once(size):
    visits = np.zeros(size)

    def job(part):
        visits[part] += 1

    work.in_slices(job, size, 4)
    assert visits.tolist() == [1] * size
