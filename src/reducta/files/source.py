"""What a user may hand over as input, and its bytes or text."""

import codecs
import io
import re
from dataclasses import dataclass, field
from itertools import islice
from os import PathLike, fspath
from pathlib import Path
from typing import Any, Protocol

from reducta.errors import LimitError, Question, ReductaError
from reducta.messages import Message

MAX_BYTES = 2**30

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
# The candidates, with prior weights. Among all encodings, a few names are often misjudged: those
# in GBK may pass for Korean, and "Peña" for the Polish "Peńa".
_ENCODINGS = (
    dict.fromkeys([*_UNICODE, "gb18030", "cp1252"], 1.0)
    | {"big5hkscs": 0.8, "cp1254": 0.8, "cp949": 0.65, "cp1250": 0.5, "cp932": 0.5, "cp874": 0.45}
    | dict.fromkeys(["cp1251", "cp1253", "cp1255", "cp1256"], 0.35)
    | {"cp1257": 0.25}
)
# What programs write under these names, as the WHATWG Encoding Standard has it.
_SUPERSETS = {"big5": "cp950", "gb2312": "gb18030", "gbk": "gb18030", "euc_kr": "cp949"}
_BLOCK, _BLOCKS = 2**14, 16  # bytes and pieces of the text beyond ASCII that the library sees
_LEAD = 1.5  # with n cells of evidence, the best reading must be 1 + this / n times as likely
_SHOWN = 40  # characters of a cell in a question
_BY_CHANCE = 8  # bytes of a code page that may happen to be valid UTF-8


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
    chosen = _encoding(name, _evidence(data), encoding)
    try:
        codec = codecs.lookup(chosen).name
        text = data.decode(_SUPERSETS.get(codec, codec))
    except (LookupError, ValueError) as error:
        message = Message("files.wrong_encoding", file=name, encoding=encoding)
        unnamed = Message("files.not_text", file=name)
        raise ReductaError(message if encoding else unnamed, "encoding") from error
    if "\0" in text:
        raise ReductaError(Message("files.not_text", file=name), "encoding")
    return text.removeprefix("\ufeff")


def _evidence(data: bytes) -> bytes:
    """The different cells beyond ASCII. A table's digits and repeated ticks would drown them."""
    if b"\0" in data[:_BLOCK] or data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data[:_BLOCK]
    stream = io.BytesIO(data)
    blocks = iter(lambda: stream.read(_BLOCK) + stream.readline(_BLOCK), b"")
    text = b"".join(islice((it for it in blocks if not it.isascii()), _BLOCKS))
    cells = re.findall(rb"[ A-Za-z]{0,30}[\x80-\xff][ \x40-\xff]*", text)
    ending = b"" if stream.read(1) else b"\n"  # the library excuses half a character at the end
    return b"\n".join(dict.fromkeys(cells)) + ending


def _encoding(file: str, evidence: bytes, named: str | None) -> str:
    """The library's likeliest encoding. If another is nearly as likely and differs, ask."""
    import chardet

    found = chardet.detect_all(evidence, True, include_encodings=_ENCODINGS, compat_names=False)
    scores = {it["encoding"] or "utf-8": it["confidence"] for it in found}
    scores = {name: score * _ENCODINGS[name] for name, score in scores.items()}
    best, *others = sorted(scores, key=scores.__getitem__, reverse=True)
    if named:  # it is named for all the files of a run, of which some may be in Unicode
        is_unicode = found[0]["encoding"] in _UNICODE and not others and len(evidence) > _BY_CHANCE
        return best if is_unicode and not named.lower().startswith("utf") else named
    lead = 1 + _LEAD / max(evidence.count(b"\n"), 1)
    # A rarer encoding is no rival, lest every Peña or 张伟 raise a question.
    commoner = [it for it in others if _ENCODINGS[it] >= _ENCODINGS[best]]
    rivals = [it for it in commoner if scores[it] * lead >= scores[best]]
    readings: dict[str, str] = {}
    for name in sorted((best, *rivals), key=lambda it: -_ENCODINGS[it]):
        readings.setdefault(evidence.decode(name, "replace"), name)
    if len(readings) == 1:
        return best
    cells = max(zip(*(it.split("\n") for it in readings), strict=False), key=lambda it: len({*it}))
    shown = [
        Message("files.reading_as", encoding=name, text=cell.strip()[:_SHOWN])
        for name, cell in zip(readings.values(), cells, strict=True)
    ]
    message = Message("files.which_encoding", file=file, readings=shown)
    choices = [*readings.values()]
    raise ReductaError.asking([Question("encoding", message, choices, choices[0])])


def _require_size(file: File, size: int) -> None:
    if size > MAX_BYTES:
        raise LimitError(Message("files.too_large", file=file_name(file), limit=MAX_BYTES >> 20))
