import errno

import pytest
from numba.core import caching

from reducta.jit import kernel


def double(number):
    return 2 * number


def no_room(*_):
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(caching.config, "CACHE_DIR", str(tmp_path))


def test_a_kernel_is_compiled_once():
    first, second = kernel(double), kernel(double)
    assert first(2) == second(2) == 4
    assert (len(first.stats.cache_hits), len(second.stats.cache_hits)) == (0, 1)


def test_a_kernel_runs_on_a_full_disk(monkeypatch):
    monkeypatch.setattr(caching.IndexDataCacheFile, "save", no_room)
    assert kernel(double)(2) == 4


def test_a_kernel_runs_where_no_folder_is_writable(monkeypatch):
    monkeypatch.setattr(caching._CacheLocator, "ensure_cache_path", no_room)
    compiled = kernel(double)
    assert compiled(2) == 4 and compiled.stats.cache_path is None
