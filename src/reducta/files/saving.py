"""Write a file whole or not at all."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from reducta.errors import ReductaError
from reducta.messages import Message


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A stream whose bytes replace `path` once they are all on disk.

    The file is readable by its owner only, as what reducta writes is mostly about students.
    """
    target = Path(path).resolve()
    try:
        handle, draft = tempfile.mkstemp(dir=target.parent, prefix=".reducta-")
        try:
            with os.fdopen(handle, "wb") as stream:
                yield stream
                stream.flush()
                os.fsync(handle)
            Path(draft).replace(target)
        finally:
            Path(draft).unlink(missing_ok=True)
    except OSError as error:
        message = Message("common.cannot_write", path=path, reason=error.strerror)
        raise ReductaError(message) from error


def save(path: str | os.PathLike[str], data: bytes) -> None:
    """Replace `path` by `data`."""
    with replacing(path) as stream:
        stream.write(data)
