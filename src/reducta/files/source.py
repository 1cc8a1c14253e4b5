"""What a user may hand over as input, and its bytes or text."""

import codecs
import io
import re
from dataclasses import dataclass, field
from itertools import islice
from os import PathLike, fspath
from pathlib import Path
from typing import Any, Protocol

from reducta.errors import LimitError, ReductaError
from reducta.messages import Message

MAX_BYTES = 2**30

# The candidates, with prior weights. Among all encodings, a few names are often misjudged: those
# in GBK may pass for Korean, and "Peña" for the Polish "Peńa".
_ENCODINGS = (
    dict.fromkeys(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"], 1.0)
    | {"gb18030": 1.0, "cp1252": 1.0}
    | {"big5hkscs": 0.8, "cp1254": 0.8, "cp949": 0.65, "cp1250": 0.3, "cp932": 0.5, "cp874": 0.45}
    | dict.fromkeys(["cp1251", "cp1253", "cp1255", "cp1256"], 0.35)
    | {"cp1257": 0.25}
)
# What programs write under these names, as the WHATWG Encoding Standard has it.
_SUPERSETS = {"big5": "cp950", "gb2312": "gb18030", "gbk": "gb18030", "euc_kr": "cp949"}
_BEYOND_ASCII = re.compile(rb"[ A-Za-z]{0,30}[\x80-\xff][ \x40-\xff]*")
_EVIDENCE = 2**14  # such cells, or bytes of UTF-16, from which the encoding is detected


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
        codec = codecs.lookup(encoding or _encoding(data)).name
        text = data.decode(_SUPERSETS.get(codec, codec))
    except (LookupError, ValueError) as error:
        message = Message("files.wrong_encoding", file=name, encoding=encoding)
        unnamed = Message("files.not_text", file=name)
        raise ReductaError(message if encoding else unnamed, "encoding") from error
    if "\0" in text:
        raise ReductaError(Message("files.not_text", file=name), "encoding")
    return text.removeprefix("\ufeff")


def _encoding(data: bytes) -> str:
    import chardet

    # The library expects prose, and a table's digits and repeated ticks would drown its words.
    lines = b"".join(islice((it for it in io.BytesIO(data) if not it.isascii()), _EVIDENCE))
    cells = dict.fromkeys(it[0] + b"\n" for it in islice(_BEYOND_ASCII.finditer(lines), _EVIDENCE))
    evidence = data[:_EVIDENCE] if b"\0" in data[:_EVIDENCE] else b"".join(cells)
    found = chardet.detect_all(evidence, True, include_encodings=_ENCODINGS, compat_names=False)
    best = max(found, key=lambda it: it["confidence"] * _ENCODINGS.get(it["encoding"] or "", 1))
    return best["encoding"] or "utf-8"


def _require_size(file: File, size: int) -> None:
    if size > MAX_BYTES:
        raise LimitError(Message("files.too_large", file=file_name(file), limit=MAX_BYTES >> 20))
