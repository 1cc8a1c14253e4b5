"""Tables as they are printed for people: in Markdown, with ruled lines, or by conexp-clj."""

import csv
import io
import re
from itertools import pairwise

from reducta.errors import ReductaError
from reducta.files.source import Upload, read_text
from reducta.messages import Message

_SEARCHED = 2**12  # bytes in which a fence or a ruled line must begin
# A few lines may introduce a block. After a quote it would be in a cell, and after a zero byte in
# a workbook.
_FENCE = re.compile(
    rb'(?:\xef\xbb\xbf)?(?:[^"\0\n`]*+\n\s*+){0,3}+```[\w-]*+[ \t]*+\r?\n(?=\s*+\S)'
)
_RULE = r"^[ \t]*+(?=[-=: ]*+[|+])(?=[^\n]*?(?:--|==))[-=:|+ ]++\r?$"
_COUNT = r"^\(\d+ rows?\)\r?$"  # under a table that psql printed
# conexp-clj has one bar in each line, after the object, and lines the columns up with spaces.
_ALIGNED = re.compile(rb"\s*+\|[^|\n]*+\n-++\+-*+ *+\r?\n")


def opening_unfenced(opening: bytes) -> bytes:
    """What follows the line that opens a Markdown code block, if there is one."""
    fence = _FENCE.match(opening[:_SEARCHED])
    return opening[fence.end() :] if fence else opening


def unfenced(file: Upload) -> Upload:
    """The content of a file's Markdown code block, or the file itself if it has none."""
    if (inner := opening_unfenced(file.data)) is file.data:
        return file
    block, *after = re.split(rb"(?m)^```", inner, maxsplit=2)
    if len(after) > 1:
        raise ReductaError(Message("context.several_blocks", file=file.name))
    return Upload(file.name, block)


def unruled(file: Upload, encoding: str | None) -> tuple[Upload, str | None]:
    """A table without its ruled lines, as delimited text, and the encoding of that text."""
    opening = file.data[:_SEARCHED].removeprefix(b"\xef\xbb\xbf")
    rule = b"|" in opening and re.search(_RULE.encode(), opening, re.MULTILINE)
    # The first rule stands above or below the header. Further down, "--|+|-" is a row of values.
    if not rule or len(re.findall(rb"\|.*", opening[: rule.start()])) > 1:
        return file, encoding
    text = re.sub(f"{_RULE}|{_COUNT}", "", read_text(file, encoding), flags=re.MULTILINE)
    return Upload(file.name, (_as_csv(text) if _ALIGNED.match(opening) else text).encode()), "utf-8"


def _as_csv(text: str) -> str:
    """A name may hold spaces, so a column begins only where the header and the next row both do."""
    parted = [line.rpartition("|") for line in text.splitlines()]
    header, *rows = (cells for _, bar, cells in parted if bar)
    beginnings = ({word.start() for word in re.finditer(r"\S+", it)} for it in (header, *rows[:1]))
    spans = list(pairwise([*sorted(set.intersection(*beginnings) | {0}), None]))
    stream = io.StringIO()
    for name, bar, cells in parted:
        row = [name.strip(), *(cells[start:end].strip() for start, end in spans)]
        csv.writer(stream, quoting=csv.QUOTE_ALL).writerow(row if bar else [])
    return stream.getvalue()
