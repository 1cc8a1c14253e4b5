"""Find the ids that stand twice, without holding all the ids in memory."""

from tempfile import SpooledTemporaryFile

import numpy as np
import polars as pl
from numpy.typing import NDArray

from reducta import work
from reducta.errors import ReductaError
from reducta.messages import Message

Hashes = NDArray[np.uint64]

_AT_ONCE = 1 << 22  # hashes in memory


def hashes_of(ids: pl.Series) -> Hashes:
    """A part's contribution to a register."""
    return np.sort(ids.drop_nulls().hash().to_numpy())


class Register:
    """Sorted runs of hashes in a temporary file, compared one range of values at a time."""

    def __init__(self, height: int) -> None:
        ranges = 1 + height // _AT_ONCE
        self._store = SpooledTemporaryFile(8 * _AT_ONCE)  # noqa: SIM115
        self._floors = np.arange(ranges, dtype=np.uint64) * np.uint64((2**64 - 1) // ranges)
        self._offsets: list[NDArray[np.intp]] = []  # per run: where each range starts, and the end

    def add(self, run: Hashes) -> None:
        bounds = np.append(run.searchsorted(self._floors), len(run))
        self._offsets.append(self._store.tell() + run.itemsize * bounds)
        try:
            self._store.write(run.data)
        except OSError as error:
            raise ReductaError(Message("scale.no_room", reason=error.strerror)) from error

    def repeated(self) -> Hashes:
        """The hashes that were added more than once."""
        found = []
        for at in range(len(self._floors)):
            work.report(Message("scale.checking_ids"), at / len(self._floors))
            runs = (self._read(*offsets[at : at + 2]) for offsets in self._offsets)
            hashes = np.sort(np.frombuffer(b"".join(runs), np.uint64))
            found.append(hashes[1:][hashes[1:] == hashes[:-1]])
        return np.concatenate(found)

    def close(self) -> None:
        self._store.close()

    def _read(self, start: int, stop: int) -> bytes:
        self._store.seek(start)
        return self._store.read(stop - start)
