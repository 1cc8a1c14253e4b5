"""What a user may hand over as input, and its bytes or text."""

from dataclasses import dataclass, field
from math import inf
from os import PathLike, fspath
from pathlib import Path
from typing import Any, Protocol

from reducta.errors import LimitError, ReductaError
from reducta.files.words import entries, own_words
from reducta.messages import Message

MAX_BYTES = 2**30

# Among all encodings, a short file with a few Chinese names is misjudged half of the time.
_OTHER_ENCODINGS = ["utf_16", "utf_16_le", "utf_16_be", "utf_32", "gb18030", "big5", "cp1252"]


@dataclass(frozen=True)
class Upload:
    """A file that exists only in memory."""

    name: str
    data: bytes = field(repr=False)


class Frame(Protocol):
    """A pandas, Polars or Arrow table."""

    @property
    def columns(self) -> Any: ...


File = str | PathLike[str] | Upload
Source = File | Frame


def file_name(file: File) -> str:
    """What messages call the file: its name without the folders."""
    return file.name if isinstance(file, Upload) else Path(file).name or fspath(file)


def read_bytes(file: File) -> bytes:
    """The whole file, unless it is larger than `MAX_BYTES`."""
    if isinstance(file, Upload):
        _require_size(file, len(file.data))
        return file.data
    path = Path(file)
    try:
        size = path.stat().st_size
        _require_size(file, size)
        with path.open("rb") as stream:
            data = stream.read(size or MAX_BYTES + 1)  # a pipe has no size, and may have no end
    except FileNotFoundError as error:
        raise ReductaError(Message("files.missing", path=fspath(file))) from error
    except OSError as error:
        message = Message("files.unreadable", path=fspath(file), reason=error.strerror)
        raise ReductaError(message) from error
    _require_size(file, len(data))
    return data


def read_text(file: File, encoding: str | None = None) -> str:
    """The file's text, without a byte-order mark. Line ends stay as they are."""
    data, name = read_bytes(file), file_name(file)
    try:
        text = data.decode(encoding or "utf-8")
    except (LookupError, ValueError) as error:
        if encoding:
            message = Message("files.wrong_encoding", file=name, encoding=encoding)
            raise ReductaError(message, "encoding") from error
        text = None
    # Valid UTF-8 is never put to the vote, which a sheet of √ and × would lose.
    if not encoding and (text is None or "\0" in text):
        text = _decode_other(data)
    if text is None or "\0" in text:
        raise ReductaError(Message("files.not_text", file=name), "encoding")
    return text.removeprefix("\ufeff")


def _decode_other(data: bytes) -> str | None:
    from charset_normalizer import from_bytes

    # The library takes ticks for mess, so its limit on mess is lifted and familiar words decide.
    readings = map(str, from_bytes(data, cp_isolation=_OTHER_ENCODINGS, threshold=inf))
    familiar = entries(own_words()["familiar"])
    return max(readings, key=lambda text: sum(w in text[:9999] for w in familiar), default=None)


def _require_size(file: File, size: int) -> None:
    if size > MAX_BYTES:
        raise LimitError(Message("files.too_large", file=file_name(file), limit=MAX_BYTES >> 20))
